-- Time in each label, over the intervals that began in a period while their target was
-- open. A running interval counts with its length so far.
CREATE OR REPLACE FUNCTION label_times(repo text, since timestamptz DEFAULT '-infinity', until timestamptz DEFAULT 'infinity',
                                       public_only boolean DEFAULT false)
RETURNS TABLE (label_name varchar, color text, intervals bigint, running bigint, estimated bigint,
               median_seconds double precision, p90_seconds double precision)
LANGUAGE sql STABLE AS $$
    SELECT i.label_name, max(i.color), count(*), count(*) FILTER (WHERE i.running), count(*) FILTER (WHERE i.estimated),
           percentile_cont(0.5) WITHIN GROUP (ORDER BY i.seconds), percentile_cont(0.9) WITHIN GROUP (ORDER BY i.seconds)
    FROM label_intervals i
    WHERE i.repo_full_name = repo AND NOT (i.confidential AND public_only)
      AND i.started_at BETWEEN since AND until AND i.started_at <= coalesce(i.target_closed_at, 'infinity')
      AND (i.target_closed_at IS NULL OR i.target_closed_at >= since) -- implied, but spares replaying those targets
    GROUP BY i.label_name
$$;

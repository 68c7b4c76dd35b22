-- Time in each label as it stood at a moment, over the intervals of lt_clocks that began in a period.
CREATE OR REPLACE FUNCTION label_times_at(repo text, moment timestamptz, since timestamptz DEFAULT '-infinity', until timestamptz DEFAULT 'infinity',
                                          public_only boolean DEFAULT false)
RETURNS TABLE (label_name varchar, color text, intervals bigint, running bigint, estimated bigint,
               median_seconds double precision, p90_seconds double precision,
               finished bigint, finished_median_seconds double precision, finished_p90_seconds double precision)
LANGUAGE sql STABLE PARALLEL SAFE BEGIN ATOMIC
    SELECT i.label_name, max(i.color), count(*), count(*) FILTER (WHERE i.running), count(*) - count(i.seconds),
           percentile_cont(0.5) WITHIN GROUP (ORDER BY i.seconds), percentile_cont(0.9) WITHIN GROUP (ORDER BY i.seconds),
           count(*) FILTER (WHERE NOT i.running),
           percentile_cont(0.5) WITHIN GROUP (ORDER BY i.seconds) FILTER (WHERE NOT i.running),
           percentile_cont(0.9) WITHIN GROUP (ORDER BY i.seconds) FILTER (WHERE NOT i.running)
    FROM (SELECT c.label_name, c.color, c.running, c.seconds FROM lt_clocks(moment) c
          WHERE c.repo_full_name = repo AND NOT (c.confidential AND public_only) AND c.started_at BETWEEN since AND until OFFSET 0) i
    GROUP BY i.label_name;
END;

-- The same today. A replica of format 1 cannot take a null median, and is told so with 503.
CREATE OR REPLACE FUNCTION label_times(repo text, since timestamptz DEFAULT '-infinity', until timestamptz DEFAULT 'infinity',
                                       public_only boolean DEFAULT false)
RETURNS TABLE (label_name varchar, color text, intervals bigint, running bigint, estimated bigint,
               median_seconds double precision, p90_seconds double precision)
LANGUAGE sql STABLE BEGIN ATOMIC
    SELECT t.label_name, t.color, t.intervals, t.running, t.estimated,
           coalesce(t.median_seconds, CASE WHEN current_setting('application_name') = 'labeltrail' AND current_setting('labeltrail.format', true) IS NULL
                                           THEN lt_refuse_outdated() END), t.p90_seconds
    FROM label_times_at(repo, now(), since, until, public_only) t;
END;

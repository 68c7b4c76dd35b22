-- Time in each label as it stood at a moment, over the intervals that began in a period and
-- while their target was open, or ran once it reopened. A running one counts with its length so far.
-- One whose length is a guess is counted, and left out of the percentiles.
CREATE OR REPLACE FUNCTION label_times_at(repo text, moment timestamptz, since timestamptz DEFAULT '-infinity', until timestamptz DEFAULT 'infinity',
                                          public_only boolean DEFAULT false)
RETURNS TABLE (label_name varchar, color text, intervals bigint, running bigint, estimated bigint,
               median_seconds double precision, p90_seconds double precision,
               finished bigint, finished_median_seconds double precision, finished_p90_seconds double precision)
LANGUAGE sql STABLE PARALLEL SAFE BEGIN ATOMIC
    SELECT i.label_name, max(i.color), count(*), count(*) FILTER (WHERE i.running), count(*) FILTER (WHERE i.estimated),
           percentile_cont(0.5) WITHIN GROUP (ORDER BY i.seconds) FILTER (WHERE NOT i.estimated),
           percentile_cont(0.9) WITHIN GROUP (ORDER BY i.seconds) FILTER (WHERE NOT i.estimated),
           count(*) FILTER (WHERE NOT i.running),
           percentile_cont(0.5) WITHIN GROUP (ORDER BY i.seconds) FILTER (WHERE NOT i.estimated AND NOT i.running),
           percentile_cont(0.9) WITHIN GROUP (ORDER BY i.seconds) FILTER (WHERE NOT i.estimated AND NOT i.running)
    FROM (
        SELECT i.label_name, i.color, lt_open_seconds(i.target_closed_during, i.started_at, least(i.ended_at, moment)) AS seconds,
               (i.ended_at <= moment OR i.target_closed_during @> moment) IS NOT TRUE AS running,
               i.earliest_start IS NOT NULL OR (i.earliest_end < moment) IS TRUE AS estimated,
               (i.target_closed_during @> i.started_at AND i.target_closed_during @> (i.started_at - interval '1 microsecond')) IS TRUE AS began_closed
        FROM label_intervals i
        WHERE i.repo_full_name = repo AND NOT (i.confidential AND public_only) AND i.started_at BETWEEN since AND least(until, moment)
        OFFSET 0) i
    WHERE NOT i.began_closed OR i.seconds > 0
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

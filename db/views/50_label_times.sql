-- Time in each label as it stood at a moment, over the intervals of lt_clocks that began in a period.
CREATE OR REPLACE FUNCTION label_times_at(repo text, moment timestamptz, since timestamptz DEFAULT '-infinity', until timestamptz DEFAULT 'infinity',
                                          public_only boolean DEFAULT false)
RETURNS TABLE (label_name varchar, color text, intervals bigint, running bigint, estimated bigint,
               median_seconds double precision, p90_seconds double precision,
               finished bigint, finished_median_seconds double precision, finished_p90_seconds double precision)
LANGUAGE sql STABLE PARALLEL SAFE BEGIN ATOMIC
    SELECT l.label_name, l.color, f.*
    FROM (SELECT c.label_name, max(c.color) AS color, array_agg(c.seconds) AS seconds, array_agg(c.running) AS running
          FROM lt_clocks(moment) c
          WHERE c.repo_full_name = repo AND NOT (c.confidential AND public_only) AND c.started_at BETWEEN since AND until GROUP BY c.label_name) l,
         lt_clock_figures(l.seconds, l.running) f;
END;

-- The same today.
CREATE OR REPLACE FUNCTION label_times(repo text, since timestamptz DEFAULT '-infinity', until timestamptz DEFAULT 'infinity',
                                       public_only boolean DEFAULT false)
RETURNS TABLE (label_name varchar, color text, intervals bigint, running bigint, estimated bigint,
               median_seconds double precision, p90_seconds double precision)
LANGUAGE sql STABLE BEGIN ATOMIC
    SELECT t.label_name, t.color, t.intervals, t.running, t.estimated, t.median_seconds, t.p90_seconds
    FROM label_times_at(repo, now(), since, until, public_only) t;
END;

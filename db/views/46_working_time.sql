-- When a pull request was a draft: in each stretch that ended with its being made ready, and since
-- its last change if it is one now. Opening as a draft leaves no event, so the first has no start.
CREATE OR REPLACE FUNCTION lt_draft_periods(target bigint) RETURNS tstzmultirange
LANGUAGE sql STABLE PARALLEL SAFE
RETURN (
    SELECT coalesce(range_agg(tstzrange(s.since, s.until)) FILTER (WHERE s.draft), '{}')
    FROM (
        SELECT lag(c.at) OVER (ORDER BY c.seq) AS since, c.at AS until, c.draft
        FROM (SELECT seq, at, action = 'ready' AS draft FROM lt_state_changes
              WHERE target_id = target AND action IN ('drafted', 'ready') AND state <> 'unconfirmed'
              UNION ALL
              SELECT NULL, NULL, derived_draft FROM lt_targets WHERE id = target) c) s);

-- The working time before a moment. starts has the beginning of each stretch of work, in order,
-- and sums the seconds worked before each, and then their total. So a length costs two binary
-- searches, however many days it spans.
CREATE OR REPLACE FUNCTION lt_worked(moment timestamptz, starts timestamptz[], sums double precision[]) RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN least(sums[width_bucket(moment, starts)] + date_part('epoch', moment - starts[width_bucket(moment, starts)]),
             sums[width_bucket(moment, starts) + 1]);

CREATE OR REPLACE FUNCTION lt_total_worked(periods tstzmultirange, starts timestamptz[], sums double precision[]) RETURNS double precision
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (SELECT coalesce(sum(lt_worked(upper(p), starts, sums) - lt_worked(lower(p), starts, sums)), 0) FROM unnest(periods) p);

-- lt_open_seconds in working time.
CREATE OR REPLACE FUNCTION lt_working_seconds(paused tstzmultirange, start timestamptz, stop timestamptz, starts timestamptz[], sums double precision[])
RETURNS double precision LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN stop <= start THEN 0
            WHEN paused IS NULL OR stop <= lower(paused) THEN lt_worked(stop, starts, sums) - lt_worked(start, starts, sums)
            WHEN paused @> tstzrange(lower(paused), stop) THEN greatest(lt_worked(lower(paused), starts, sums) - lt_worked(start, starts, sums), 0)
            ELSE lt_total_worked(lt_open_periods(paused, start, stop), starts, sums) END;


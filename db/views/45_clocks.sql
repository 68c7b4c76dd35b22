-- Whether an interval counts towards time in label: it began while its target was open, or ran once that reopened.
-- It is STABLE, as subtracting an interval is; declared IMMUTABLE it would not be inlined.
CREATE OR REPLACE FUNCTION lt_is_clocked(closed_during tstzmultirange, started_at timestamptz, stop timestamptz) RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE
RETURN (closed_during @> started_at AND closed_during @> tstzrange(started_at - interval '1 microsecond', started_at)) IS NOT TRUE
    OR lt_open_seconds(closed_during, started_at, stop) > 0;

-- Each such interval as it stood at a moment. A running one has its length so far. A length
-- that is a guess is null, which leaves it out of percentiles.
CREATE OR REPLACE FUNCTION lt_clocks(moment timestamptz)
RETURNS TABLE (repo_full_name varchar, target_type varchar, target_number integer, target_id bigint, confidential boolean,
               label_name varchar, color text, started_at timestamptz, running boolean, seconds double precision,
               closed_during tstzmultirange, stop timestamptz, sure boolean)
LANGUAGE sql STABLE PARALLEL SAFE BEGIN ATOMIC
    SELECT i.repo_full_name, i.target_type, i.target_number, i.target_id, i.confidential, i.label_name, i.color, i.started_at,
           (i.ended_at <= moment OR i.target_closed_during @> moment) IS NOT TRUE,
           CASE WHEN c.sure THEN lt_open_seconds(i.target_closed_during, i.started_at, c.stop) END, i.target_closed_during, c.stop, c.sure
    FROM label_intervals i
    CROSS JOIN LATERAL (SELECT least(i.ended_at, moment) AS stop, i.earliest_start IS NULL AND (i.earliest_end < moment) IS NOT TRUE AS sure) c
    WHERE i.started_at <= moment AND lt_is_clocked(i.target_closed_during, i.started_at, c.stop);
END;

-- The figures for some rows of lt_clocks.
CREATE OR REPLACE FUNCTION lt_clock_figures(all_seconds double precision[], all_running boolean[])
RETURNS TABLE (intervals bigint, running bigint, estimated bigint, median_seconds double precision, p90_seconds double precision,
               finished bigint, finished_median_seconds double precision, finished_p90_seconds double precision)
LANGUAGE sql IMMUTABLE PARALLEL SAFE BEGIN ATOMIC
    SELECT count(*), count(*) FILTER (WHERE c.running), count(*) - count(c.seconds),
           percentile_cont(0.5) WITHIN GROUP (ORDER BY c.seconds), percentile_cont(0.9) WITHIN GROUP (ORDER BY c.seconds),
           count(*) FILTER (WHERE NOT c.running),
           percentile_cont(0.5) WITHIN GROUP (ORDER BY c.seconds) FILTER (WHERE NOT c.running),
           percentile_cont(0.9) WITHIN GROUP (ORDER BY c.seconds) FILTER (WHERE NOT c.running)
    FROM (SELECT unnest(all_seconds) AS seconds, unnest(all_running) AS running) c;
END;

-- The day, in a time zone, on which each open target began (1) and ceased (-1) to have a label. What
-- happened before first_day is put on that day.
CREATE OR REPLACE FUNCTION lt_day_changes(first_day date, last_day date, zone text)
RETURNS TABLE (repo_full_name varchar, target_type varchar, target_number integer, target_id bigint, confidential boolean,
               label_name varchar, color text, day date, change integer, estimated boolean)
LANGUAGE sql STABLE PARALLEL SAFE BEGIN ATOMIC
    SELECT i.repo_full_name, i.target_type, i.target_number, i.target_id, i.confidential, i.label_name, i.color, d.day, d.change, i.guess
    FROM (
        -- Most intervals are one sure stretch on an open target. The rest are cut into such, and guesses.
        SELECT i.repo_full_name, i.target_type, i.target_number, i.target_id, i.confidential, i.label_name, i.color,
               unnest(CASE WHEN i.estimated THEN ARRAY[false, true, true] ELSE ARRAY[false] END) AS guess,
               unnest(CASE WHEN i.estimated THEN ARRAY[
                   lt_open_periods(i.target_closed_during, i.started_at, greatest(i.started_at, coalesce(i.earliest_end, i.ended_at, 'infinity'))),
                   lt_open_periods(i.target_closed_during, coalesce(i.earliest_start, i.started_at), i.started_at),
                   lt_open_periods(i.target_closed_during, coalesce(i.earliest_end, i.ended_at, 'infinity'), coalesce(i.ended_at, 'infinity'))]
               ELSE ARRAY[lt_open_periods(i.target_closed_during, i.started_at, i.ended_at)] END) AS periods
        FROM label_intervals i
        WHERE (i.ended_at < first_day::timestamp AT TIME ZONE zone) IS NOT TRUE
          AND (i.target_closed_at < first_day::timestamp AT TIME ZONE zone - interval '1 day') IS NOT TRUE) i
    CROSS JOIN LATERAL (SELECT unnest(i.periods) AS period) p
    CROSS JOIN LATERAL (VALUES (greatest((lower(p.period) AT TIME ZONE zone)::date, first_day), 1),
                               (greatest((coalesce(upper(p.period), 'infinity') AT TIME ZONE zone)::date, first_day), -1)) d (day, change)
    WHERE d.day <= last_day;
END;

-- The counts that one label's rows of lt_day_changes add up to, each with the number of days for
-- which it holds. Counts of zero are left out.
CREATE OR REPLACE FUNCTION lt_day_counts(days date[], changes integer[], guesses boolean[], last_day date)
RETURNS TABLE (day date, days_held integer, open_targets bigint, estimated bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE BEGIN ATOMIC
    SELECT * FROM (
        SELECT c.day, lead(c.day, 1, last_day + 1) OVER w - c.day, (sum(sum(c.change)) OVER w)::bigint AS total,
               (sum(sum(c.change * c.guess::integer)) OVER w)::bigint
        FROM (SELECT unnest(days) AS day, unnest(changes) AS change, unnest(guesses) AS guess) c
        GROUP BY c.day WINDOW w AS (ORDER BY c.day)) c
    WHERE c.total > 0;
END;


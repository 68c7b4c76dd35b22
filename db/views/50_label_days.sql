-- How many open targets had, or may have had, each label at the end of each day, in UTC, and for
-- how many of them that is a guess. Days with none are left out.
CREATE OR REPLACE FUNCTION label_days(repo text, first_day date, last_day date, public_only boolean DEFAULT false)
RETURNS TABLE (day date, label_name varchar, color text, open_targets bigint, estimated bigint)
LANGUAGE sql STABLE PARALLEL SAFE BEGIN ATOMIC
    SELECT c.day + later, c.label_name, c.color, c.total::bigint, c.estimated::bigint
    FROM (
        SELECT d.day, i.label_name, max(max(i.color)) OVER (PARTITION BY i.label_name) AS color,
               sum(sum(d.change)) OVER w AS total, sum(sum(d.change * i.guess::integer)) OVER w AS estimated,
               lead(d.day, 1, last_day + 1) OVER w AS next_day
        FROM (
            -- Most intervals are one sure stretch on an open target. The rest are cut into such, and guesses.
            SELECT i.label_name, i.color, unnest(CASE WHEN i.estimated THEN ARRAY[false, true, true] ELSE ARRAY[false] END) AS guess,
                   unnest(CASE WHEN i.estimated THEN ARRAY[
                       lt_open_periods(i.target_closed_during, i.started_at, greatest(i.started_at, coalesce(i.earliest_end, i.ended_at, 'infinity'))),
                       lt_open_periods(i.target_closed_during, coalesce(i.earliest_start, i.started_at), i.started_at),
                       lt_open_periods(i.target_closed_during, coalesce(i.earliest_end, i.ended_at, 'infinity'), coalesce(i.ended_at, 'infinity'))]
                   ELSE ARRAY[lt_open_periods(i.target_closed_during, i.started_at, i.ended_at)] END) AS periods
            FROM label_intervals i
            WHERE i.repo_full_name = repo AND NOT (i.confidential AND public_only)
              AND (i.ended_at < first_day::timestamp AT TIME ZONE 'UTC') IS NOT TRUE
              AND (i.target_closed_at < first_day::timestamp AT TIME ZONE 'UTC' - interval '1 day') IS NOT TRUE) i
        CROSS JOIN LATERAL (SELECT unnest(i.periods) AS period) p
        CROSS JOIN LATERAL (VALUES (greatest((lower(p.period) AT TIME ZONE 'UTC')::date, first_day), 1),
                                   (greatest((coalesce(upper(p.period), 'infinity') AT TIME ZONE 'UTC')::date, first_day), -1)) d (day, change)
        WHERE d.day <= last_day
        GROUP BY i.label_name, d.day
        WINDOW w AS (PARTITION BY i.label_name ORDER BY d.day)) c
    CROSS JOIN LATERAL generate_series(0, c.next_day - c.day - 1) later
    WHERE c.total > 0;
END;

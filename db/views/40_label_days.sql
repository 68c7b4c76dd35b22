-- How many open targets had each label at the end of each day, in UTC. Days with none
-- are left out.
CREATE OR REPLACE FUNCTION label_days(repo text, first_day date, last_day date, public_only boolean DEFAULT false)
RETURNS TABLE (day date, label_name varchar, color text, open_targets bigint)
LANGUAGE sql STABLE AS $$
    SELECT c.day + later, c.label_name, c.color, c.total::bigint
    FROM (
        SELECT d.day, i.label_name, max(max(i.color)) OVER (PARTITION BY i.label_name) AS color,
               sum(sum(d.change)) OVER w AS total, lead(d.day, 1, last_day + 1) OVER w AS next_day
        FROM label_intervals i
        CROSS JOIN LATERAL (VALUES (greatest((i.started_at AT TIME ZONE 'UTC')::date, first_day), 1),
                                   (greatest((coalesce(i.stopped_at, 'infinity') AT TIME ZONE 'UTC')::date, first_day), -1)) d (day, change)
        WHERE i.repo_full_name = repo AND NOT (i.confidential AND public_only) AND d.day <= last_day
          AND (i.target_closed_at IS NULL OR i.target_closed_at >= first_day::timestamp AT TIME ZONE 'UTC')
        GROUP BY i.label_name, d.day
        WINDOW w AS (PARTITION BY i.label_name ORDER BY d.day)) c
    CROSS JOIN LATERAL generate_series(0, c.next_day - c.day - 1) later
    WHERE c.total > 0
$$;

-- How many open targets had, or may have had, each label at the end of each day, in UTC, and for
-- how many of them that is a guess. Days with none are left out.
CREATE OR REPLACE FUNCTION label_days(repo text, first_day date, last_day date, public_only boolean DEFAULT false)
RETURNS TABLE (day date, label_name varchar, color text, open_targets bigint, estimated bigint)
LANGUAGE sql STABLE PARALLEL SAFE BEGIN ATOMIC
    SELECT c.day + later, c.label_name, c.color, c.total::bigint, c.estimated::bigint
    FROM (
        SELECT d.day, d.label_name, max(max(d.color)) OVER (PARTITION BY d.label_name) AS color,
               sum(sum(d.change)) OVER w AS total, sum(sum(d.change * d.estimated::integer)) OVER w AS estimated,
               lead(d.day, 1, last_day + 1) OVER w AS next_day
        FROM lt_day_changes(first_day, last_day) d
        WHERE d.repo_full_name = repo AND NOT (d.confidential AND public_only)
        GROUP BY d.label_name, d.day
        WINDOW w AS (PARTITION BY d.label_name ORDER BY d.day)) c
    CROSS JOIN LATERAL generate_series(0, c.next_day - c.day - 1) later
    WHERE c.total > 0;
END;

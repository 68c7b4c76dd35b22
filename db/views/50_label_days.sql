-- How many open targets had, or may have had, each label at the end of each day, in UTC, and for
-- how many of them that is a guess. Days with none are left out.
CREATE OR REPLACE FUNCTION label_days(repo text, first_day date, last_day date, public_only boolean DEFAULT false)
RETURNS TABLE (day date, label_name varchar, color text, open_targets bigint, estimated bigint)
LANGUAGE sql STABLE PARALLEL SAFE BEGIN ATOMIC
    SELECT c.day + later, l.label_name, l.color, c.open_targets, c.estimated
    FROM (SELECT d.label_name, max(d.color) AS color, array_agg(d.day) AS days, array_agg(d.change) AS changes, array_agg(d.estimated) AS guesses
          FROM lt_day_changes(first_day, last_day, 'UTC') d
          WHERE d.repo_full_name = repo AND NOT (d.confidential AND public_only) GROUP BY d.label_name) l,
         lt_day_counts(l.days, l.changes, l.guesses, last_day) c, generate_series(0, c.days_held - 1) later;
END;

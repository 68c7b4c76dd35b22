-- Each of a mirror's rows that has left label_events or been altered, as the mirror
-- wrote it. merged_into is the id of the row that stands for it now.
CREATE OR REPLACE VIEW label_events_archive AS
SELECT i.id, i.repo_full_name, lt_target_number(i.target_id) AS target_number, lt_target_type(i.target_id) AS target_type,
       i.label_name, i.action, i.actor_github_id, i.actor_login, i.at AS "timestamp",
       CASE WHEN i.row_id IS NULL THEN 'made_up' WHEN i.row_id = i.id THEN 'altered' ELSE 'merged' END AS fate,
       i.row_id AS merged_into, i.imported_at, i.extra
FROM lt_imports i
WHERE NOT EXISTS (
    SELECT FROM label_events e
    WHERE e.id = i.id AND (e.repo_full_name, e.label_name, e.action, e.actor_github_id, e.actor_login, e."timestamp")
        IS NOT DISTINCT FROM (i.repo_full_name, i.label_name, i.action, i.actor_github_id, i.actor_login, i.at));

-- Whether the rows that another writer files under a name are taken in as they come.
CREATE OR REPLACE FUNCTION lt_is_taken_in(repo_name text) RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE
RETURN coalesce(
    (SELECT bool_and(i.enabled) FROM lt_intake i LEFT JOIN lt_repo_names n ON n.name = i.repo
     WHERE i.repo = lower(repo_name) OR n.repo_id = (SELECT repo_id FROM lt_repo_names WHERE name = lower(repo_name))),
    (SELECT enabled FROM lt_intake WHERE repo = ''), false);

-- Each name under which another writer's rows wait, and the stored repository that has or had
-- that name. It walks the index one step a name.
CREATE OR REPLACE VIEW lt_waiting_repos AS
WITH RECURSIVE names (name) AS (
    SELECT min(repo_full_name) FROM label_events WHERE target_id IS NULL
    UNION ALL
    SELECT (SELECT min(repo_full_name) FROM label_events WHERE target_id IS NULL AND repo_full_name > name) FROM names WHERE name IS NOT NULL)
SELECT name, (SELECT repo_id FROM lt_repo_names n WHERE n.name = lower(names.name)) AS repo_id
FROM names WHERE name IS NOT NULL;


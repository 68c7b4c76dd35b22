-- The present labels, also under each other name that a mirror has for their repository: it
-- follows no rename, and asks in its own letter case.
CREATE OR REPLACE VIEW lt_mirror_labels AS
SELECT repo_full_name, target_type, target_number, label_name, actor_github_id, actor_association,
       state, actor_login, applied_at, platform, actor_role, actor_role_basis, with_opening
FROM present_labels
UNION ALL
SELECT m.name, l.*
FROM lt_mirror_names m
JOIN lt_repo_names n ON n.name = lower(m.name)
JOIN lt_repos r ON r.id = n.repo_id AND r.full_name <> m.name
-- DISTINCT has the name passed into the union, which a plain join would read whole.
CROSS JOIN LATERAL (
    SELECT DISTINCT target_type, target_number, label_name, actor_github_id, actor_association,
           state, actor_login, applied_at, platform, actor_role, actor_role_basis, with_opening
    FROM present_labels WHERE repo_full_name = r.full_name) l
-- Rows that dedup has not reached yet still have that name, and have answered above.
WHERE NOT EXISTS (SELECT FROM label_events e WHERE e.target_id IS NULL
                  AND (e.repo_full_name, e.target_number, e.target_type, e.label_name) = (m.name, l.target_number, l.target_type, l.label_name));


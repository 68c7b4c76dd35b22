-- The labels now on every target, and who applied them.
CREATE OR REPLACE VIEW present_labels AS
SELECT repo_full_name::varchar(255), target_type::varchar(5), target_number, label_name::varchar(255), actor_github_id::varchar(255),
       actor_association, state, actor_login::varchar(255), applied_at,
       CASE WHEN NOT external THEN label_id END AS label_id, CASE WHEN external THEN '' ELSE color END AS color, platform, confidential,
       actor_role, actor_role_basis, with_opening, repo_id, target_id
FROM lt_spans WHERE listed_until IS NULL
UNION ALL
-- A mirror's own views show its adds that name no target.
SELECT repo_full_name, target_type, target_number, label_name, actor_github_id,
       (SELECT m.association FROM maintainers m WHERE m.repo_full_name = lower(e.repo_full_name) AND m.github_id = e.actor_github_id),
       state, actor_login, "timestamp", NULL, '', platform, false, NULL, NULL, false, NULL, NULL
FROM label_events e WHERE target_id IS NULL AND target_number IS NULL AND action = 'labeled';

-- Another writer's row has no target_id until it is taken in. Meanwhile it decides whether its
-- label is on if it is the newest row of that name on its target. Ours win a tie.
CREATE OR REPLACE VIEW lt_deciding_rows AS
SELECT repo_full_name, target_type, target_number, label_name, action, actor_github_id, actor_login, "timestamp", state, platform, id
FROM label_events e
WHERE target_id IS NULL AND NOT EXISTS (
    SELECT FROM label_events n
    WHERE (n.repo_full_name, n.target_number, n.target_type, n.label_name) = (e.repo_full_name, e.target_number, e.target_type, e.label_name)
      AND n."timestamp" >= e."timestamp" AND (n."timestamp" > e."timestamp" OR n.target_id IS NOT NULL OR n.id > e.id));

-- The labels now on every target, and who applied them.
CREATE OR REPLACE VIEW present_labels AS
SELECT repo_full_name::varchar(255), target_type::varchar(5), target_number, label_name::varchar(255), actor_github_id::varchar(255),
       actor_association, state, actor_login::varchar(255), applied_at, label_id, color, platform, confidential,
       actor_role, actor_role_basis, with_opening, repo_id, target_id,
       pushed_since, label_name_then::varchar, CASE WHEN state <> 'unconfirmed' THEN row_id END AS row_id
FROM lt_spans s
WHERE listed_until IS NULL AND NOT EXISTS (
    SELECT FROM lt_deciding_rows d
    WHERE (d.repo_full_name, d.target_number, d.target_type, d.label_name) = (s.repo_full_name, s.target_number, s.target_type, s.label_name))
UNION ALL
SELECT d.repo_full_name, d.target_type, d.target_number, d.label_name, d.actor_github_id,
       m.association, d.state, d.actor_login, d."timestamp", NULL, '', coalesce(r.platform, d.platform), coalesce(t.confidential, false),
       known.role,
       lt_role_basis(known.role, p.changing, r.roles_first_listed_at, r.roles_listed_at, d."timestamp"), false, r.id, t.id,
       NULL, d.label_name, d.id
FROM lt_deciding_rows d
LEFT JOIN lt_repos r ON r.full_name = d.repo_full_name
LEFT JOIN lt_targets t ON t.id = lt_target_id(r.id, d.target_type, d.target_number)
LEFT JOIN maintainers m ON m.repo_full_name = lower(d.repo_full_name) AND m.github_id = d.actor_github_id
LEFT JOIN lt_roles p ON lt_is_role_of(p, r.id, d.actor_github_id, d."timestamp")
CROSS JOIN LATERAL (SELECT lt_role(p.role, d.actor_github_id, r.roles_first_listed_at, r.roles_partial_during, d."timestamp") AS role) known
WHERE d.action = 'labeled';


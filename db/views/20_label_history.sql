-- label_events with what is known about each row's label, target and actor. Its order is
-- ("timestamp", seq, id).
CREATE OR REPLACE VIEW label_history AS
SELECT e.id, e.repo_full_name, e.target_type, e.target_number,
       coalesce(l.name, e.label_name) AS label_name, e.action, e.actor_github_id, e.actor_login, e."timestamp",
       e.state, e.platform, e.github_node_id, e.label_id,
       -- A webhook carries the name of the time. A timeline may carry a later one.
       coalesce(CASE WHEN e.sighting_id IS NULL AND l.renamed THEN
                    (SELECT (array_agg(n.value ORDER BY n.valid_from))[1] FROM lt_periods n
                     WHERE (n.repo_id, n.fact, n.subject) = (e.repo_id, 'label_name', e.label_id) AND n.valid_until > e."timestamp" HAVING bool_or(n.value = e.seen_name)) END,
                e.seen_name, e.label_name) AS label_name_then,
       l.deleted_at IS NOT NULL OR coalesce(e.label_id = 0, false) AS label_deleted,
       t.gone AS target_gone, coalesce(t.confidential, false) AS confidential,
       e.seq, e.repo_id, e.target_id, coalesce(l.color, '') AS color,
       known.role AS actor_role,
       lt_role_basis(known.role, p.changing, r.roles_first_listed_at, r.roles_listed_at, e."timestamp") AS actor_role_basis
FROM label_events e
LEFT JOIN lt_known_labels l ON l.repo_id = e.repo_id AND l.id = e.label_id
LEFT JOIN lt_repos r ON r.id = coalesce(e.repo_id, (SELECT id FROM lt_repos WHERE full_name = e.repo_full_name LIMIT 1))
LEFT JOIN lt_targets t ON t.id = coalesce(e.target_id, lt_target_id(r.id, e.target_type, e.target_number))
LEFT JOIN lt_roles p ON lt_is_role_of(p, r.id, e.actor_github_id, e."timestamp")
CROSS JOIN LATERAL (SELECT lt_role(p.role, e.actor_github_id, r.roles_first_listed_at, r.roles_partial_during, e."timestamp") AS role) known;


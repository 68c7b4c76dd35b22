-- Each sign that roles do not decide, and each add, which is a sign unless its actor's role allows it.
CREATE OR REPLACE VIEW lt_sign_candidates AS
SELECT r.full_name AS repo_full_name, t.type AS target_type, t.number AS target_number, s.sign,
       coalesce(l.name, '(deleted label)')::varchar(255) AS label_name, s.actor_id::varchar(255) AS actor_github_id, s.actor_login::varchar(255),
       s.at AS "timestamp", array_remove(ARRAY[s.earlier_row_id, s.removal_row_id, s.row_id], NULL) AS row_ids, s.row_id,
       t.confidential, r.id AS repo_id, t.id AS target_id, r.roles_first_listed_at, r.roles_listed_at, r.roles_partial_during, s.with_opening, NULL::bigint AS label_change_id
FROM lt_repos r
JOIN lt_targets t ON t.repo_id = r.id
JOIN lt_signs s ON s.target_id = t.id AND s.repo_id = r.id
LEFT JOIN lt_labels l ON l.repo_id = r.id AND l.id = s.label_id
UNION ALL
SELECT repo_full_name, target_type, target_number, 'not_maintainer', label_name, actor_github_id, actor_login, started_at, ARRAY[row_id], row_id,
       confidential, repo_id, target_id, roles_first_listed_at, roles_listed_at, roles_partial_during, with_opening, NULL
FROM lt_stored_spans WHERE row_id IS NOT NULL AND actor_github_id IS NOT NULL
UNION ALL
-- A rename, once for each target that had the label then. A change of case fools nobody.
SELECT s.repo_full_name, s.target_type, s.target_number, 'renamed', s.label_name, c.actor_id::varchar(255), c.actor_login::varchar(255), c.at,
       ARRAY[s.row_id], s.row_id, s.confidential, s.repo_id, s.target_id, s.roles_first_listed_at, s.roles_listed_at, s.roles_partial_during, false, c.id
FROM lt_label_changes c
JOIN lt_stored_spans s ON s.repo_id = c.repo_id AND s.label_id = c.label_id
WHERE c.kind = 'renamed' AND lower(c.old_name) <> lower(c.new_name)
  AND s.row_id IS NOT NULL AND s.state <> 'unconfirmed' AND s.started_at < c.at AND (coalesce(s.credit_until, s.ended_at) < c.at) IS NOT TRUE
  -- Its webhook already had the new name: we were only late to learn of the rename.
  AND NOT (s.by_webhook AND s.seen_name = c.new_name);

CREATE OR REPLACE VIEW lt_readable_signs AS
SELECT s.*, known.role AS actor_role,
       lt_role_basis(known.role, p.changing, s.roles_first_listed_at, s.roles_listed_at, s."timestamp") AS actor_role_basis
FROM lt_sign_candidates s
LEFT JOIN lt_roles p ON lt_is_role_of(p, s.repo_id, s.actor_github_id, s."timestamp")
CROSS JOIN LATERAL (SELECT lt_role(p.role, s.actor_github_id, s.roles_first_listed_at, s.roles_partial_during, s."timestamp") AS role) known
WHERE lt_may_read('label_history') AND CASE
    WHEN s.sign <> 'not_maintainer' THEN true
    WHEN s.roles_first_listed_at IS NOT NULL THEN known.role IN ('none', 'read')
    -- Until roles are listed it goes by today's maintainers, and with none known there is no sign.
    ELSE EXISTS (SELECT FROM maintainers m WHERE m.repo_full_name = lower(s.repo_full_name))
        AND NOT EXISTS (SELECT FROM maintainers m WHERE m.repo_full_name = lower(s.repo_full_name) AND m.github_id = s.actor_github_id) END;
GRANT SELECT ON lt_readable_signs TO PUBLIC;

-- Leads worth a look, none of them proof. row_ids are the rows behind each, oldest first.
-- What a trusted account did is left out.
CREATE OR REPLACE FUNCTION label_signs(trusted text[] DEFAULT '{}')
RETURNS TABLE (repo_full_name varchar, target_type varchar, target_number integer, sign text, label_name varchar,
               actor_github_id varchar, actor_login varchar, "timestamp" timestamptz, row_ids bigint[], row_id bigint,
               label_change_id bigint, confidential boolean, repo_id integer, target_id bigint,
               actor_role text, actor_role_basis text, with_opening boolean)
LANGUAGE sql STABLE PARALLEL SAFE BEGIN ATOMIC
    SELECT s.repo_full_name, s.target_type, s.target_number, s.sign, s.label_name, s.actor_github_id, s.actor_login, s."timestamp",
           s.row_ids, s.row_id, s.label_change_id, s.confidential, s.repo_id, s.target_id, s.actor_role, s.actor_role_basis, s.with_opening
    FROM lt_readable_signs s WHERE NOT lt_is_one_of(s.actor_github_id, s.actor_login, trusted);
END;

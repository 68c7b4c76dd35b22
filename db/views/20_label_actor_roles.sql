-- Each run of listings that gave an account one role in a repository.
CREATE OR REPLACE VIEW label_actor_roles AS
SELECT r.full_name AS repo_full_name, p.actor_id::varchar(255) AS actor_github_id, p.actor_login::varchar(255), nullif(p.role, 'unknown') AS role,
       greatest(p.valid_from, r.roles_first_listed_at) AS first_seen_at, least(p.valid_until, r.roles_listed_at) AS last_seen_at,
       p.valid_until = 'infinity' AS current, r.id AS repo_id
FROM lt_repos r
JOIN lt_roles p ON p.repo_id = r.id
WHERE NOT p.changing;

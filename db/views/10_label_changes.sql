-- Renames and deletions of labels. Neither is an action on a target, and the
-- providers give neither a time: noticed_at is when we learnt of it.
CREATE OR REPLACE VIEW label_changes AS
SELECT c.id, r.full_name AS repo_full_name, c.label_id, c.kind, c.old_name,
       CASE WHEN c.kind = 'renamed' THEN c.new_name END AS new_name,
       c.actor_id::varchar(255) AS actor_github_id, c.actor_login, c.at AS noticed_at, c.source, c.repo_id
FROM lt_label_changes c
JOIN lt_repos r ON r.id = c.repo_id;

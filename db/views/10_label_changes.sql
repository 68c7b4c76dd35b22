-- Renames and deletions of labels, and their leaving the list in a move. None is an action on
-- a target, and the providers give none a time: noticed_at is when we learnt of it.
CREATE OR REPLACE VIEW label_changes AS
SELECT c.id, r.full_name AS repo_full_name, c.label_id, CASE WHEN c.kind = 'deleted' AND l.moved THEN 'moved' ELSE c.kind END AS kind, c.old_name,
       CASE WHEN c.kind = 'renamed' THEN c.new_name END AS new_name,
       c.actor_id::varchar(255) AS actor_github_id, c.actor_login, c.at AS noticed_at, c.source, c.repo_id
FROM lt_label_changes c
JOIN lt_repos r ON r.id = c.repo_id
LEFT JOIN lt_labels l ON l.repo_id = c.repo_id AND l.id = c.label_id;

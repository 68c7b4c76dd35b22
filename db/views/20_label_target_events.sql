-- Each pull request that closed an issue, or is linked to it. Where its repository is stored
-- it has that one's id and name; one that is not stored counts as private.
CREATE OR REPLACE VIEW lt_closing_pulls AS
SELECT c.target_id, c.repo_number, c.number::integer, c.close_id IS NOT NULL AS named_by_close, c.merged_at, c.base_branch,
       c.author_id, c.author_login, c.merged_by_id, c.merged_by_login,
       p.id AS repo_id, coalesce(p.full_name, c.repo_name) AS repo_full_name, coalesce(p.private, true) AS private
FROM lt_closers c
LEFT JOIN lt_repos p ON p.provider_id = c.repo_number AND p.host = (SELECT host FROM lt_repos WHERE id = lt_target_repo(c.target_id));

-- Each close, reopening, merge and draft change. A target's are in the order of seq.
-- history_seq places it among the rows of label_history that have its timestamp, where that is known.
CREATE OR REPLACE VIEW label_target_events AS
SELECT r.full_name AS repo_full_name, t.type AS target_type, t.number AS target_number, s.action AS event,
       s.actor_id::varchar(255) AS actor_github_id, s.actor_login::varchar(255), s.at AS "timestamp", s.state,
       s.seq, t.confidential, r.id AS repo_id, t.id AS target_id,
       s.latest_at IS NOT NULL AS estimated, s.earliest_at, s.latest_at, s.ord AS history_seq,
       s.reason AS close_reason, c.repo_full_name AS closed_by_repo, c.number AS closed_by_number
FROM lt_repos r
JOIN lt_targets t ON t.repo_id = r.id
JOIN lt_state_changes s ON s.target_id = t.id
LEFT JOIN lt_closing_pulls c ON (c.target_id, c.repo_number, c.number) = (s.target_id, s.closer_repo_number, s.closer_number);

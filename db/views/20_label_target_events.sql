-- Each close, reopening, merge and draft change. A target's are in the order of seq.
-- history_seq places it among the rows of label_history that have its timestamp, where that is known.
CREATE OR REPLACE VIEW label_target_events AS
SELECT r.full_name AS repo_full_name, t.type AS target_type, t.number AS target_number, s.action AS event,
       s.actor_id::varchar(255) AS actor_github_id, s.actor_login::varchar(255), s.at AS "timestamp", s.state,
       s.seq, t.confidential, r.id AS repo_id, t.id AS target_id,
       s.latest_at IS NOT NULL AS estimated, s.earliest_at, s.latest_at, s.ord AS history_seq
FROM lt_repos r
JOIN lt_targets t ON t.repo_id = r.id
JOIN lt_state_changes s ON s.target_id = t.id;

-- Each stretch for which a label was on a target. It begins with the add that found the
-- label off, and ends with the first step that takes it off. Its clock stops sooner if
-- the target closes.
CREATE OR REPLACE VIEW label_intervals AS
SELECT t.repo_full_name, t.target_type, t.target_number, i.label_name,
       i.at AS started_at, i.actor_github_id AS started_by_github_id, i.actor_login AS started_by_login,
       i.ended_at, i.ended_by_github_id, i.ended_by_login, i.end_reason,
       c.stopped_at IS NULL AS running,
       greatest(extract(epoch FROM coalesce(c.stopped_at, now())) - extract(epoch FROM i.at), 0)::double precision AS seconds,
       c.stopped_at, t.closed_at AS target_closed_at,
       CASE WHEN i.end_state = 'provisional' THEN i.end_state ELSE i.state END AS state,
       i.row_id IS NULL OR coalesce(i.end_reason <> 'unlabeled', false) AS estimated,
       i.row_id AS start_row_id, i.end_row_id, i.label_id, i.color, t.platform, t.confidential
FROM lt_subjects t
CROSS JOIN LATERAL (
    SELECT *, lead(at) OVER w AS ended_at, lead(actor_github_id) OVER w AS ended_by_github_id, lead(actor_login) OVER w AS ended_by_login,
           lead(cause) OVER w AS end_reason, lead(state) OVER w AS end_state, lead(row_id) OVER w AS end_row_id
    FROM (SELECT *, lag(is_on, 1, false) OVER (PARTITION BY label_id, label_name ORDER BY n) AS was_on
          FROM lt_label_steps(t.repo_id, t.target_id, t.repo_full_name, t.target_type, t.target_number, t.gone_at)) s
    WHERE is_on <> was_on
    WINDOW w AS (PARTITION BY label_id, label_name ORDER BY n)) i
CROSS JOIN LATERAL (SELECT CASE WHEN t.closed_at < i.at THEN i.at ELSE least(i.ended_at, t.closed_at) END AS stopped_at) c
WHERE i.is_on;

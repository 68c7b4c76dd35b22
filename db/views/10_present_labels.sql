-- The labels now on every target, and who applied them. Rows from another writer
-- (no target_id) count by the mirror's rule: a label's newest row decides.
CREATE OR REPLACE VIEW present_labels AS
SELECT p.repo_full_name, p.target_type, p.target_number, p.label_name, p.actor_github_id,
       (SELECT m.association FROM maintainers m
        WHERE m.repo_full_name = lower(p.repo_full_name) AND m.github_id = p.actor_github_id) AS actor_association,
       p.state, p.actor_login, p.applied_at, p.label_id, p.color, p.platform, p.confidential
FROM (
    SELECT r.full_name AS repo_full_name, t.type AS target_type, t.number AS target_number,
           l.name AS label_name, s.actor_id::varchar(255) AS actor_github_id, s.state,
           s.actor_login::varchar(255), s.since AS applied_at, l.id AS label_id, l.color, r.platform, t.confidential
    FROM lt_repos r
    JOIN lt_targets t ON t.repo_id = r.id
    JOIN lt_label_states s ON s.target_id = t.id
    JOIN lt_labels l ON l.repo_id = r.id AND l.id = s.label_id
    WHERE s.present AND t.gone IS NULL AND l.deleted_at IS NULL
      AND NOT EXISTS (
          SELECT FROM label_events n
          WHERE n.target_id IS NULL AND n.repo_full_name = r.full_name AND n.target_number = t.number
            AND n.target_type = t.type AND n.label_name = l.name AND n."timestamp" > coalesce(s.since, '-infinity'))
    UNION ALL
    SELECT e.repo_full_name, e.target_type, e.target_number, e.label_name, e.actor_github_id, e.state,
           e.actor_login, e."timestamp", NULL::bigint, ''::text, e.platform, false
    FROM label_events e
    WHERE e.target_id IS NULL AND e.action = 'labeled'
      AND NOT EXISTS (
          SELECT FROM label_events n
          WHERE n.repo_full_name = e.repo_full_name AND n.target_number = e.target_number
            AND n.target_type = e.target_type AND n.label_name = e.label_name AND n."timestamp" >= e."timestamp"
            AND (n."timestamp" > e."timestamp" OR n.id > e.id OR n.target_id IS NOT NULL)
            AND (n.state <> 'unconfirmed' OR EXISTS (
                SELECT FROM lt_label_states s WHERE s.target_id = n.target_id AND s.label_id = n.label_id AND s.since = n."timestamp")))
) p;

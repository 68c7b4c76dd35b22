-- Every issue and pull request that has rows or has been read, with those that only
-- another writer's rows name. closed_at is null again once a target is reopened.
CREATE OR REPLACE VIEW lt_subjects AS
SELECT r.full_name AS repo_full_name, t.type AS target_type, t.number AS target_number, r.platform, t.confidential,
       CASE WHEN t.status <> 'open' THEN coalesce(t.closed_at, t.merged_at) END AS closed_at, t.merged_at,
       CASE WHEN t.gone IS NOT NULL THEN t.gone_at END AS gone_at, r.id AS repo_id, t.id AS target_id
FROM lt_repos r
JOIN lt_targets t ON t.repo_id = r.id
UNION ALL
SELECT e.repo_full_name, e.target_type, e.target_number, coalesce(r.platform, 'github'), false, NULL, NULL, NULL, r.id, NULL
FROM (SELECT DISTINCT repo_full_name, target_number, target_type FROM label_events
      WHERE target_id IS NULL AND target_number IS NOT NULL) e
LEFT JOIN lt_repos r ON r.full_name = e.repo_full_name
WHERE NOT EXISTS (SELECT FROM lt_targets t WHERE t.repo_id = r.id AND t.number = e.target_number AND t.type = e.target_type);

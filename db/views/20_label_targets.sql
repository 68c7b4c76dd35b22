-- Every issue and pull request, with those that only another writer's rows name.
CREATE OR REPLACE VIEW label_targets AS
SELECT r.full_name AS repo_full_name, t.type AS target_type, t.number AS target_number, t.title,
       t.author_id::varchar(255) AS author_github_id, t.author_login::varchar(255), t.derived_status AS status, t.derived_draft AS draft,
       t.created_at, t.derived_closed_at AS closed_at, t.derived_merged_at AS merged_at, t.gone, t.moved_to, t.confidential,
       t.gone_at, t.moved_in_at, r.platform, r.id AS repo_id, t.id AS target_id
FROM lt_repos r
JOIN lt_targets t ON t.repo_id = r.id
UNION ALL
SELECT e.repo_full_name, e.target_type, e.target_number, NULL, NULL::varchar(255), NULL::varchar(255), NULL, false,
       NULL, NULL, NULL, NULL, NULL, false, NULL, NULL, coalesce(r.platform, 'github'), r.id, NULL
FROM (SELECT DISTINCT repo_full_name, target_number, target_type FROM label_events
      WHERE target_id IS NULL AND target_number IS NOT NULL) e
LEFT JOIN lt_repos r ON r.full_name = e.repo_full_name
WHERE NOT EXISTS (SELECT FROM lt_targets t WHERE t.repo_id = r.id AND t.number = e.target_number AND t.type = e.target_type);

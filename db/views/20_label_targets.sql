-- Every issue and pull request.
CREATE OR REPLACE VIEW label_targets AS
SELECT r.full_name AS repo_full_name, t.type AS target_type, t.number AS target_number, t.title,
       t.author_id::varchar(255) AS author_github_id, t.author_login::varchar(255), t.derived_status AS status, t.derived_draft AS draft,
       t.created_at, t.derived_closed_at AS closed_at, t.derived_merged_at AS merged_at, t.gone, t.moved_to, t.confidential,
       t.gone_at, t.moved_in_at, r.platform, r.id AS repo_id, t.id AS target_id,
       t.base_branch, t.derived_merged_by_id::varchar(255) AS merged_by_github_id, t.derived_merged_by_login::varchar(255) AS merged_by_login
FROM lt_repos r
JOIN lt_targets t ON t.repo_id = r.id;


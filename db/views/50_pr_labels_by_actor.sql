-- The labels now on pull and merge requests. The first five columns are the mirror's.
CREATE OR REPLACE VIEW pr_labels_by_actor AS
SELECT repo_full_name, target_number AS pr_number, label_name, actor_github_id, actor_association,
       state, actor_login, applied_at, platform, actor_role, actor_role_basis, with_opening
FROM lt_mirror_labels
WHERE target_type = 'pr';

-- Each label that is on an open target: for how long this time, and over all its stretches there.
CREATE OR REPLACE VIEW label_waiting AS
SELECT repo_full_name, target_type, target_number, label_name, started_at, started_by_github_id, started_by_login,
       seconds, estimated, stretches, total_seconds, total_estimated, state, color, confidential, repo_id, target_id
FROM (
    SELECT *, count(*) OVER label AS stretches, sum(seconds) OVER label AS total_seconds, bool_or(estimated) OVER label AS total_estimated
    FROM label_intervals WHERE target_closed_at IS NULL
    WINDOW label AS (PARTITION BY repo_full_name, target_number, target_type, label_name)) i
WHERE running;

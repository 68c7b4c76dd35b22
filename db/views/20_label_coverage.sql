-- How far each repository has been read, and why an answer about it may lack something.
-- trouble is null, 'untracked', 'failing', 'unread', or 'partial' if some targets could not be read.
CREATE OR REPLACE VIEW label_coverage AS
SELECT r.full_name AS repo_full_name,
       CASE WHEN y.watermark IS NULL OR y.gaps <> '{}' OR put_off.never_read THEN NULL
            WHEN s.at_rest THEN now()
            -- A provider's API may take a minute to show an action (timeline.Lag).
            ELSE least(y.watermark, put_off.read_at) - interval '1 minute' END AS read_through,
       CASE WHEN r.tracking <> 'tracked' THEN 'untracked'
            -- A read that got all but some targets also leaves an error, but no failed step.
            WHEN y.last_error IS NOT NULL AND (y.failures > 0 OR NOT s.partial) THEN 'failing'
            WHEN y.watermark IS NULL THEN 'unread'
            WHEN s.partial THEN 'partial' END AS trouble,
       CASE WHEN s.at_rest THEN now() ELSE y.last_read_at END AS current_at, -- by our clock, which read_through need not be
       r.id AS repo_id
FROM lt_repos r
JOIN lt_syncs y ON y.repo_id = r.id
CROSS JOIN LATERAL (
    SELECT count(*) AS targets, min(t.read_began_at) AS read_at, bool_or(t.read_began_at IS NULL) AS never_read
    FROM lt_targets t WHERE t.repo_id = r.id AND t.read_due_at IS NOT NULL AND t.read_failures > 2) put_off
CROSS JOIN LATERAL (
    SELECT y.gaps <> '{}' OR put_off.targets > 0 AS partial,
           -- Nobody can change an archived repository, so it is read only once a week.
           y.archived AND r.tracking = 'tracked' AND y.last_error IS NULL
               AND y.last_read_at > greatest(y.archived_since, now() - interval '8 days') AS at_rest) s;

-- The last change to each row of label_events, to be read in the order (changed_xid, id).
-- A change is settled once every transaction up to its own has ended, so none can still
-- commit behind a reader that takes only settled ones. An id that has come back after
-- its removal shows only as the row.
CREATE OR REPLACE VIEW label_feed AS
SELECT f.*, f.changed_xid < pg_snapshot_xmin(pg_current_snapshot()) AS settled
FROM (
    SELECT e.changed_xid, e.id, e.change, NULL::bigint AS merged_into, e.repo_full_name::text, e.target_type, e.target_number,
           e.label_name, e.action, e.actor_github_id, e.actor_login, e."timestamp", e.state, e.platform, e.github_node_id,
           e.label_id, e.seq, e.repo_id, e.target_id
    FROM label_events e
    UNION ALL
    SELECT r.changed_xid, r.id, CASE WHEN r.merged_into IS NULL THEN 'removed' ELSE 'merged' END, r.merged_into, r.repo_full_name,
           NULL::varchar(5), NULL, NULL::varchar(255), NULL::varchar(20), NULL::varchar(255), NULL::varchar(255), NULL, NULL, NULL, NULL,
           NULL, NULL, r.repo_id, r.target_id
    FROM lt_removed_rows r
) f
WHERE f.change NOT IN ('removed', 'merged') OR NOT EXISTS (SELECT FROM label_events e WHERE e.id = f.id);

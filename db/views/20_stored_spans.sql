-- A span is a row of lt_intervals: an interval, or the rest of one from an add that took over its
-- credit. Here it is joined to its target and label. A label's deletion belongs to the repository,
-- so it is here that it ends the intervals that were still open when the label last existed.
CREATE OR REPLACE VIEW lt_stored_spans AS
SELECT r.full_name AS repo_full_name, t.type AS target_type, t.number AS target_number, r.id AS repo_id, t.id AS target_id,
       r.platform, r.roles_first_listed_at, r.roles_listed_at, r.roles_partial_during,
       t.confidential, t.derived_closed_at AS closed_at, t.derived_merged_at AS merged_at, t.closed_during,
       i.label_id, coalesce(l.name, '(deleted label)')::varchar(255) AS label_name, coalesce(l.color, '') AS color, l.renamed,
       i.seq::bigint, i.continues, i.earliest_start, i.started_at, i.credit_until,
       CASE WHEN d.cut THEN least(d.ended_at, greatest(i.started_at, l.existed_at, coalesce(i.earliest_end, t.read_began_at)))
            ELSE i.earliest_end END AS earliest_end,
       CASE WHEN d.cut THEN d.ended_at ELSE i.ended_at END AS ended_at,
       CASE WHEN d.cut THEN 'label_deleted' ELSE i.end_reason END AS end_reason,
       i.row_id, i.actor_id::varchar(255) AS actor_github_id, i.actor_login::varchar(255), i.applied_at, i.state,
       i.starts_after_close, i.ends_after_close, i.seen_name, i.by_webhook, i.with_opening, i.pushed_since,
       i.end_row_id, i.ended_by_id::varchar(255) AS ended_by_github_id, i.ended_by_login::varchar(255), i.end_state
FROM lt_repos r
JOIN lt_targets t ON t.repo_id = r.id
JOIN lt_intervals i ON i.target_id = t.id AND i.repo_id = r.id
LEFT JOIN lt_known_labels l ON l.repo_id = r.id AND l.id = i.label_id
CROSS JOIN LATERAL (
    SELECT l.deleted_at IS NOT NULL AND i.end_row_id IS NULL AND coalesce(i.ended_at >= l.existed_at, true) AS cut,
           greatest(i.started_at, least(i.ended_at, l.deleted_at)) AS ended_at) d;

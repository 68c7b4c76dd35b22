-- Another writer's rows (no target_id) are not evidence until dedup takes them in, so nothing is
-- stored for them. Yet they must count at once. This file alone replays rows, and only for the
-- labels, by name, of which a target has such a row. The newest row decides, and ours win a tie.

CREATE OR REPLACE VIEW lt_replayed_labels AS
SELECT repo_full_name, target_number, target_type, label_name, max("timestamp") AS newest
FROM label_events WHERE target_id IS NULL AND target_number IS NOT NULL
GROUP BY repo_full_name, target_number, target_type, label_name;

-- Each time that such a label went on or off: their rows, and the ends of our spans. Their
-- times are brought within the years 0 to 9999, since infinity cannot be subtracted.
CREATE OR REPLACE VIEW lt_replayed_steps AS
SELECT repo_full_name, target_number, target_type, label_name,
       least(greatest("timestamp", '0001-01-01 BC UTC'), '9999-12-31 23:59:59 UTC') AS at, true AS external, id AS seq,
       action = 'labeled' AS is_on, action::text AS reason, NULL::timestamptz AS earliest, id AS row_id,
       actor_github_id, actor_login, "timestamp" AS applied_at, state, label_name::text AS seen_name, false AS by_webhook
FROM label_events WHERE target_id IS NULL AND target_number IS NOT NULL
UNION ALL
SELECT x.repo_full_name, x.target_number, x.target_type, x.label_name, step.at, false, s.seq * 2 + (NOT step.is_on)::integer,
       step.is_on, s.end_reason, step.earliest, step.row_id,
       step.actor_github_id::varchar(255), step.actor_login::varchar(255), s.applied_at, step.state, s.seen_name, s.by_webhook
FROM lt_replayed_labels x
JOIN lt_stored_spans s USING (repo_full_name, target_number, target_type, label_name)
CROSS JOIN LATERAL (VALUES
    (true, s.started_at, s.earliest_start, s.row_id, s.actor_github_id, s.actor_login, s.state),
    (false, CASE WHEN s.credit_until IS NULL THEN s.ended_at END, s.earliest_end, s.end_row_id, s.ended_by_github_id, s.ended_by_login, s.end_state)
) step (is_on, at, earliest, row_id, actor_github_id, actor_login, state)
-- A step that no row marks gives way to a row of theirs that is newer than our add.
WHERE step.at IS NOT NULL AND (step.row_id IS NOT NULL OR s.applied_at >= x.newest);

-- The columns of lt_stored_spans, for those labels. A run is some adds and the step that ends them.
CREATE OR REPLACE VIEW lt_replayed_spans AS
SELECT s.repo_full_name, s.target_type, s.target_number, r.id AS repo_id, t.id AS target_id,
       coalesce(r.platform, 'github') AS platform, r.roles_first_listed_at, r.roles_listed_at,
       coalesce(t.confidential, false) AS confidential, t.derived_closed_at AS closed_at, t.derived_merged_at AS merged_at, t.closed_during,
       l.id AS label_id, s.label_name, coalesce(l.color, '') AS color, l.names, l.renamed_at,
       s.seq, s.continues, CASE WHEN NOT s.continues THEN s.earliest END AS earliest_start, s.at AS started_at, s.credit_until,
       s.earliest_end, s.ended_at, s.end_reason, s.row_id, s.actor_github_id, s.actor_login, s.applied_at, s.state, s.seen_name, s.by_webhook,
       coalesce(s.applied_at <= t.created_at + interval '5 seconds' AND s.actor_github_id = t.author_id::text, false) AS with_opening,
       s.end_row_id, s.ended_by_github_id::varchar(255), s.ended_by_login::varchar(255), s.end_state, s.external
FROM (
    SELECT *, max(at) FILTER (WHERE NOT is_on) OVER run AS ended_at, max(earliest) FILTER (WHERE NOT is_on) OVER run AS earliest_end,
           max(reason) FILTER (WHERE NOT is_on) OVER run AS end_reason, max(row_id) FILTER (WHERE NOT is_on) OVER run AS end_row_id,
           max(actor_github_id) FILTER (WHERE NOT is_on) OVER run AS ended_by_github_id,
           max(actor_login) FILTER (WHERE NOT is_on) OVER run AS ended_by_login, max(state) FILTER (WHERE NOT is_on) OVER run AS end_state
    FROM (
        SELECT *, count(*) FILTER (WHERE NOT is_on) OVER label + is_on::integer AS run, lag(is_on, 1, false) OVER label AS continues,
               lead(CASE WHEN is_on THEN at END) OVER label AS credit_until
        FROM lt_replayed_steps
        WINDOW label AS (PARTITION BY repo_full_name, target_number, target_type, label_name ORDER BY at, external DESC, seq, row_id)) s
    WINDOW run AS (PARTITION BY repo_full_name, target_number, target_type, label_name, run)) s
LEFT JOIN lt_repos r ON r.full_name = s.repo_full_name
LEFT JOIN lt_targets t ON t.repo_id = r.id AND t.number = s.target_number AND t.type = s.target_type
LEFT JOIN LATERAL (SELECT * FROM lt_named_labels l WHERE l.repo_id = r.id AND l.name = s.label_name ORDER BY l.deleted_at DESC, l.id DESC LIMIT 1) l ON true
WHERE s.is_on;

-- The signs on their rows, and put_back on ours too, where a row of theirs can be what came before.
CREATE OR REPLACE VIEW lt_replayed_signs AS
SELECT e.repo_full_name, e.target_type, e.target_number, s.sign, e.label_name, e.actor_github_id, e.actor_login, e."timestamp",
       CASE WHEN s.sign = 'put_back' THEN array_remove(ARRAY[e.earlier_add[3]::bigint, e.before_id, e.id], NULL) ELSE ARRAY[e.id] END AS row_ids,
       e.id AS row_id, coalesce(t.confidential, false) AS confidential, r.id AS repo_id, t.id AS target_id, r.roles_first_listed_at, r.roles_listed_at,
       coalesce(e.action = 'labeled' AND e."timestamp" <= t.created_at + interval '5 seconds' AND e.actor_github_id = t.author_id::text, false) AS with_opening
FROM (
    SELECT x.repo_full_name, x.target_number, x.target_type, x.label_name, e.id, e.action, e.actor_github_id, e.actor_login, e."timestamp",
           e.target_id IS NULL AS external, lag(e.action) OVER w AS before_action, lag(e.id) OVER w AS before_id, lag(e.actor_github_id) OVER w AS before_actor,
           max(ARRAY[lpad(e.n::text, 10, '0'), e.actor_github_id, e.id::text]) FILTER (WHERE e.action = 'labeled')
               OVER (w ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS earlier_add
    FROM lt_replayed_labels x
    CROSS JOIN LATERAL (
        SELECT *, row_number() OVER (ORDER BY "timestamp", seq, id) AS n FROM label_events e
        WHERE (e.repo_full_name, e.target_number, e.target_type, e.label_name) = (x.repo_full_name, x.target_number, x.target_type, x.label_name)
          AND e.state <> 'unconfirmed') e
    WINDOW w AS (PARTITION BY x.repo_full_name, x.target_number, x.target_type, x.label_name ORDER BY e.n)) e
LEFT JOIN lt_repos r ON r.full_name = e.repo_full_name
LEFT JOIN lt_targets t ON t.repo_id = r.id AND t.number = e.target_number AND t.type = e.target_type
CROSS JOIN LATERAL (VALUES
    ('own_target', e.external AND e.action = 'labeled' AND coalesce(e.actor_github_id = t.author_id::text, lower(e.actor_login) = lower(t.author_login))),
    ('after_merge', e.external AND e."timestamp" > t.derived_merged_at),
    ('after_close', e.external AND t.closed_during @> tstzrange(e."timestamp" - interval '1 microsecond', e."timestamp", '[]')
        AND (t.derived_merged_at IS NULL OR e."timestamp" < t.derived_merged_at)),
    ('put_back', e.action = 'labeled' AND e.before_action = 'unlabeled' AND (e.actor_github_id <> e.before_actor OR e.actor_github_id <> e.earlier_add[2]))
) s (sign, holds)
WHERE s.holds;

-- Format 1's answers, which replayed the rows on every request. A test holds the stored ones to them.
CREATE SCHEMA replay;
SET search_path = replay, public, clock, pg_catalog;

-- What format 1 kept of each label: whether it was on, by whom, and when that was noticed.
CREATE VIEW lt_label_states AS
SELECT * FROM (
    SELECT DISTINCT ON (target_id, label_id) target_id, label_id, applied_at AS since, actor_id, actor_login, state, end_reason,
           coalesce(end_reason = 'target_gone', true) AS present, CASE WHEN end_reason = 'lapsed' THEN ended_at ELSE started_at END AS noticed_at
    FROM lt_intervals WHERE label_id <> 0 ORDER BY target_id, label_id, seq DESC) s
WHERE end_reason IS DISTINCT FROM 'unlabeled';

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

-- Each time that a label went on or off one target: the single replay behind as-of
-- answers and intervals. The rows come first. Where they end elsewhere than
-- present_labels does, a last step leads there, dated when the difference was noticed.
-- Within a label, n orders the steps and "at" never falls.
CREATE OR REPLACE FUNCTION lt_label_steps(repo integer, target bigint, repo_name text, kind text, num integer, gone_at timestamptz)
RETURNS TABLE (label_id bigint, label_name varchar, color text, n bigint, at timestamptz, is_on boolean, cause text,
               row_id bigint, actor_github_id varchar, actor_login varchar, state text, applied_at timestamptz)
LANGUAGE sql STABLE AS $$
    SELECT r.label_id, coalesce(l.name, r.name), coalesce(l.color, ''), r.n * 3 + step.k, step.at, step.is_on, step.cause,
           step.row_id, step.actor_id, step.actor_login, step.state, step.applied_at
    FROM (
        SELECT *, row_number() OVER w AS n, lead(false, 1, true) OVER w AS last, max(at) FILTER (WHERE theirs) OVER w AS theirs_at
        FROM (
            SELECT e.label_id, NULL::varchar AS name, false AS theirs, e."timestamp" AS at, e.seq, e.id, e.action::text,
                   e.actor_github_id::varchar, e.actor_login::varchar, e.state
            FROM label_events e
            WHERE e.target_id = target AND e.state <> 'unconfirmed' AND e.label_id <> 0
            UNION ALL
            -- Another writer's rows join the label of their name, and lose a tie with ours.
            SELECT l.id, CASE WHEN l.id IS NULL THEN e.label_name END, true, e."timestamp", NULL, e.id, e.action,
                   e.actor_github_id, e.actor_login, e.state
            FROM label_events e
            LEFT JOIN LATERAL (SELECT l.id FROM lt_labels l WHERE l.repo_id = repo AND l.name = e.label_name
                               ORDER BY l.deleted_at DESC, l.id DESC LIMIT 1) l ON true
            WHERE e.target_id IS NULL AND e.repo_full_name = repo_name AND e.target_number = num AND e.target_type = kind
            UNION ALL
            -- A place holder, for a label that is on with no row at all.
            SELECT s.label_id, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL
            FROM lt_label_states s WHERE s.target_id = target AND s.present
        ) r
        WINDOW w AS (PARTITION BY label_id, name ORDER BY at NULLS FIRST, seq NULLS FIRST, id)
    ) r
    LEFT JOIN LATERAL (SELECT * FROM lt_labels l WHERE l.repo_id = repo AND l.id = r.label_id OFFSET 0) l ON true
    LEFT JOIN LATERAL (SELECT * FROM lt_label_states s WHERE r.last AND s.target_id = target AND s.label_id = r.label_id OFFSET 0) s ON true
    CROSS JOIN LATERAL (SELECT coalesce(r.theirs_at > coalesce(s.since, '-infinity'), false) AS overruled) o
    CROSS JOIN LATERAL (
        SELECT r.last AND NOT (r.theirs AND o.overruled) AS ours_to_end,
               coalesce(s.present, false) AND NOT o.overruled AS shown,
               CASE WHEN s.present AND r.action IS DISTINCT FROM 'labeled'
                    THEN greatest(r.at, coalesce(s.since, s.noticed_at)) ELSE r.at END AS shown_at) p
    CROSS JOIN LATERAL (
        SELECT 0, r.at, r.action = 'labeled', r.action, r.id, r.actor_github_id, r.actor_login, r.state, r.at
        WHERE r.id IS NOT NULL
        UNION ALL
        SELECT 1, p.shown_at, true, 'shown', NULL, s.actor_id::varchar, s.actor_login, s.state, s.since
        WHERE p.ours_to_end AND p.shown
          AND (r.action, r.at, r.actor_github_id, r.state) IS DISTINCT FROM ('labeled', s.since, s.actor_id::varchar, s.state)
        UNION ALL
        SELECT 2, greatest(p.shown_at, least(CASE WHEN NOT s.present THEN s.noticed_at END, l.deleted_at, gone_at)), false,
               CASE WHEN l.deleted_at IS NOT NULL THEN 'label_deleted' WHEN gone_at IS NOT NULL THEN 'target_gone' ELSE 'lapsed' END,
               NULL, NULL, NULL, 'confirmed', NULL
        WHERE p.ours_to_end AND (p.shown OR r.action = 'labeled') AND NOT (p.shown AND l.deleted_at IS NULL AND gone_at IS NULL)
    ) step (k, at, is_on, cause, row_id, actor_id, actor_login, state, applied_at)
    WHERE l.id IS NOT NULL OR r.theirs
$$;

-- Each stretch for which a label was on a target. It begins with the add that found the
-- label off, and ends with the first step that takes it off. Its clock stops sooner if
-- the target closes.
CREATE OR REPLACE VIEW label_intervals AS
SELECT t.repo_full_name, t.target_type, t.target_number, i.label_name,
       i.at AS started_at, i.actor_github_id AS started_by_github_id, i.actor_login AS started_by_login,
       i.ended_at, i.ended_by_github_id, i.ended_by_login, i.end_reason,
       c.stopped_at IS NULL AS running,
       greatest(extract(epoch FROM coalesce(c.stopped_at, now())) - extract(epoch FROM i.at), 0)::double precision AS seconds,
       c.stopped_at, t.closed_at AS target_closed_at,
       CASE WHEN i.end_state = 'provisional' THEN i.end_state ELSE i.state END AS state,
       i.row_id IS NULL OR coalesce(i.end_reason <> 'unlabeled', false) AS estimated,
       i.row_id AS start_row_id, i.end_row_id, i.label_id, i.color, t.platform, t.confidential
FROM lt_subjects t
CROSS JOIN LATERAL (
    SELECT *, lead(at) OVER w AS ended_at, lead(actor_github_id) OVER w AS ended_by_github_id, lead(actor_login) OVER w AS ended_by_login,
           lead(cause) OVER w AS end_reason, lead(state) OVER w AS end_state, lead(row_id) OVER w AS end_row_id
    FROM (SELECT *, lag(is_on, 1, false) OVER (PARTITION BY label_id, label_name ORDER BY n) AS was_on
          FROM lt_label_steps(t.repo_id, t.target_id, t.repo_full_name, t.target_type, t.target_number, t.gone_at)) s
    WHERE is_on <> was_on
    WINDOW w AS (PARTITION BY label_id, label_name ORDER BY n)) i
CROSS JOIN LATERAL (SELECT CASE WHEN t.closed_at < i.at THEN i.at ELSE least(i.ended_at, t.closed_at) END AS stopped_at) c
WHERE i.is_on;

-- The counted rows of one label on one target, whoever wrote them.
CREATE OR REPLACE FUNCTION lt_thread(repo_name text, kind text, num integer, label bigint, name text) RETURNS SETOF label_events
LANGUAGE sql STABLE AS $$
    SELECT * FROM label_events e
    WHERE e.repo_full_name = repo_name AND e.target_number = num AND e.target_type = kind AND e.state <> 'unconfirmed'
      AND coalesce(e.label_id = label, e.label_name = name) AND label IS DISTINCT FROM 0
$$;

-- Leads worth a look, none of them proof. row_ids are the rows behind each, oldest first.
-- What a trusted account did is left out.
CREATE OR REPLACE FUNCTION label_signs(trusted text[] DEFAULT '{}')
RETURNS TABLE (repo_full_name varchar, target_type varchar, target_number integer, sign text, label_name varchar,
               actor_github_id varchar, actor_login varchar, "timestamp" timestamptz, row_ids bigint[], row_id bigint,
               label_change_id bigint, confidential boolean, repo_id integer, target_id bigint)
LANGUAGE sql STABLE AS $$
    SELECT h.repo_full_name, h.target_type, h.target_number, s.sign, h.label_name, h.actor_github_id, h.actor_login, h."timestamp",
           CASE WHEN s.sign = 'put_back' THEN array_remove(ARRAY[earlier.id, removal.id, h.id], NULL) ELSE ARRAY[h.id] END,
           h.id, NULL::bigint, h.confidential, h.repo_id, h.target_id
    FROM label_history h
    LEFT JOIN LATERAL (
        SELECT t.* FROM lt_targets t
        WHERE t.repo_id = coalesce(h.repo_id, (SELECT r.id FROM lt_repos r WHERE r.full_name = h.repo_full_name))
          AND t.number = h.target_number AND t.type = h.target_type OFFSET 0) t ON true
    LEFT JOIN LATERAL (
        SELECT * FROM lt_thread(h.repo_full_name, h.target_type, h.target_number, h.label_id, h.label_name) e
        WHERE h.action = 'labeled' AND h.state <> 'unconfirmed'
          AND e."timestamp" <= h."timestamp" AND (e."timestamp", e.seq, e.id) < (h."timestamp", h.seq, h.id)
        ORDER BY e."timestamp" DESC, e.seq DESC, e.id DESC LIMIT 1) removal ON removal.action = 'unlabeled'
    LEFT JOIN LATERAL (
        SELECT * FROM lt_thread(h.repo_full_name, h.target_type, h.target_number, h.label_id, h.label_name) e
        WHERE removal.id IS NOT NULL AND e.action = 'labeled'
          AND e."timestamp" <= removal."timestamp" AND (e."timestamp", e.seq, e.id) < (removal."timestamp", removal.seq, removal.id)
        ORDER BY e."timestamp" DESC, e.seq DESC, e.id DESC LIMIT 1) earlier ON true
    CROSS JOIN LATERAL (VALUES
        -- No sign while the actor or the maintainers are unknown.
        ('not_maintainer', h.action = 'labeled' AND coalesce(h.actor_github_id, h.actor_login) IS NOT NULL
            AND EXISTS (SELECT FROM maintainers m WHERE m.repo_full_name = lower(h.repo_full_name))
            AND NOT EXISTS (SELECT FROM maintainers m WHERE m.repo_full_name = lower(h.repo_full_name) AND m.github_id = h.actor_github_id)
            AND NOT EXISTS (SELECT FROM maintainers m WHERE h.actor_github_id IS NULL
                            AND m.repo_full_name = lower(h.repo_full_name) AND lower(m.login) = lower(h.actor_login))),
        ('own_target', h.action = 'labeled' AND coalesce(h.actor_github_id = t.author_id::text, lower(h.actor_login) = lower(t.author_login))),
        ('after_merge', h."timestamp" > t.merged_at),
        ('after_close', h."timestamp" > t.closed_at AND t.status = 'closed'),
        ('put_back', h.actor_github_id <> removal.actor_github_id OR h.actor_github_id <> earlier.actor_github_id),
        ('unconfirmed', h.state = 'unconfirmed')) s (sign, holds)
    WHERE s.holds AND h.target_number IS NOT NULL AND NOT lt_is_one_of(h.actor_github_id, h.actor_login, trusted)
      -- An unconfirmed row did nothing, unless it has the credit for a label that is on.
      AND (h.state <> 'unconfirmed' OR s.sign = 'unconfirmed' OR (
          SELECT l.since = h."timestamp" AND l.state = h.state FROM lt_label_states l WHERE l.target_id = h.target_id AND l.label_id = h.label_id))
    UNION ALL
    -- A rename, once for each target that had the label then. A change of case fools nobody.
    SELECT h.repo_full_name, h.target_type, h.target_number, 'renamed', h.label_name, c.actor_id::varchar, c.actor_login, c.at,
           ARRAY[h.id], h.id, c.id, h.confidential, h.repo_id, h.target_id
    FROM lt_label_changes c
    JOIN label_history h ON h.repo_id = c.repo_id AND h.label_id = c.label_id AND h."timestamp" < c.at
    WHERE c.kind = 'renamed' AND lower(c.old_name) <> lower(c.new_name) AND h.action = 'labeled'
      AND NOT lt_is_one_of(c.actor_id::text, c.actor_login, trusted)
      -- Its webhook already had the new name: we were only late to learn of the rename.
      AND NOT EXISTS (SELECT FROM label_events e WHERE e.id = h.id AND e.sighting_id IS NOT NULL AND e.seen_name = c.new_name)
      AND h.id = (SELECT e.id FROM lt_thread(h.repo_full_name, h.target_type, h.target_number, h.label_id, h.label_name) e
                  WHERE e."timestamp" < c.at ORDER BY e."timestamp" DESC, e.seq DESC, e.id DESC LIMIT 1)
$$;

-- The labels on each target at a moment, or at the target's own merge or close, and
-- who had applied them. A change at that very moment counts.
CREATE OR REPLACE FUNCTION lt_labels_at(moment timestamptz, anchor text)
RETURNS TABLE (repo_full_name varchar, target_type varchar, target_number integer, label_name varchar, actor_github_id varchar,
               actor_association varchar, state text, actor_login varchar, applied_at timestamptz, label_id bigint, color text,
               platform text, confidential boolean, label_name_then text, row_id bigint, as_of timestamptz)
LANGUAGE sql STABLE AS $$
    SELECT t.repo_full_name, t.target_type, t.target_number, s.label_name, s.actor_github_id,
           (SELECT m.association FROM maintainers m WHERE m.repo_full_name = lower(t.repo_full_name) AND m.github_id = s.actor_github_id),
           s.state, s.actor_login, s.applied_at, s.label_id, s.color, t.platform, t.confidential,
           coalesce((SELECT h.label_name_then FROM label_history h WHERE h.id = s.row_id), s.label_name), s.row_id, a.as_of
    FROM lt_subjects t
    CROSS JOIN LATERAL (SELECT CASE anchor WHEN 'merged' THEN t.merged_at WHEN 'closed' THEN t.closed_at ELSE moment END AS as_of) a
    CROSS JOIN LATERAL (
        SELECT DISTINCT ON (s.label_id, s.label_name) s.*
        FROM lt_label_steps(t.repo_id, t.target_id, t.repo_full_name, t.target_type, t.target_number, t.gone_at) s
        WHERE s.at <= a.as_of
        ORDER BY s.label_id, s.label_name, s.n DESC) s
    WHERE a.as_of IS NOT NULL AND s.is_on
$$;

CREATE OR REPLACE VIEW labels_at_merge AS SELECT * FROM lt_labels_at(NULL, 'merged');
CREATE OR REPLACE VIEW labels_at_close AS SELECT * FROM lt_labels_at(NULL, 'closed');
CREATE OR REPLACE FUNCTION labels_at(moment timestamptz) RETURNS SETOF labels_at_merge
LANGUAGE sql STABLE AS $$ SELECT * FROM lt_labels_at(moment, '') $$;


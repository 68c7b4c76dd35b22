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

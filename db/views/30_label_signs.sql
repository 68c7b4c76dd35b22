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

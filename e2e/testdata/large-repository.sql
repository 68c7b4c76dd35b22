-- The evidence of a made-up acme/widgets, with bench.targets targets of ten label events. Its next
-- `labeltrail migrate` derives the rest. A target is opened every half hour, up to now, so a larger
-- store has a longer history. Of 200 accounts, 40 may label, and they make nine events in ten.
SELECT setseed(0.5);
INSERT INTO lt_repos (platform, host, provider_id, full_name, seen_private, catalogued_at, roles_first_listed_at, roles_listed_at)
VALUES ('github', 'github.com', 1, 'acme/widgets', false, now(), now() - interval '90 days', now());
INSERT INTO lt_repo_names VALUES ('acme/widgets', 1);
UPDATE lt_syncs SET (watermark, last_read_at, last_full_at) = (now(), now(), now());
INSERT INTO lt_labels (repo_id, id, name, color, listed_by) SELECT 1, i, 'label-' || i, 'a463f2', now() FROM generate_series(1, 30) i;
-- Everything was first listed 90 days ago, and two labels have been renamed since.
INSERT INTO lt_observations (repo_id, fact, subject, source, at, until, value, former, actor_id, actor_login)
SELECT 1, fact, subject, source, now() - ago * interval '1 day', now() - until * interval '1 day', value, former, actor, 'user-' || actor
FROM (
    SELECT 'label_name', i, 'listing', 90, NULL::integer, 'label-' || i, '', NULL::integer FROM generate_series(3, 30) i
    UNION ALL SELECT 'label_name', i, 'listing', 90, i * 20 + 1, 'old-' || i, '', NULL FROM generate_series(1, 2) i
    UNION ALL SELECT 'label_name', i, 'webhook', i * 20, i * 20, 'label-' || i, 'old-' || i, 1 FROM generate_series(1, 2) i
    UNION ALL SELECT 'label_name', i, 'listing', i * 20 - 1, NULL, 'label-' || i, '', NULL FROM generate_series(1, 2) i
    UNION ALL SELECT 'default_branch', 0, 'listing', 90, 0, 'main', '', NULL
    UNION ALL SELECT 'visibility', 0, 'listing', 90, 0, 'public', '', NULL
    UNION ALL SELECT 'role', 0, 'listing', 90, NULL, 'none', '', NULL
    UNION ALL SELECT 'role', i, 'listing', 90, NULL, CASE WHEN i <= 40 THEN 'write' ELSE 'read' END, '', i FROM generate_series(1, 60) i
) o (fact, subject, source, ago, until, value, former, actor);
INSERT INTO maintainers (repo_full_name, github_id, login, association) SELECT 'acme/widgets', i, 'user-' || i, 'MEMBER' FROM generate_series(1, 60) i;

CREATE TEMPORARY TABLE made AS
SELECT n, (1::bigint << 32) + ((n % 2)::bigint << 31) + n AS id, 1 + floor(random() * 200)::integer AS author, floor(random() * 30)::integer AS label,
       date_trunc('second', now()) - interval '4 days' - (current_setting('bench.targets')::integer - n) * interval '30 minutes' AS created_at,
       CASE WHEN random() < 0.1 THEN 'open' WHEN n % 2 = 1 AND random() < 0.8 THEN 'merged' ELSE 'closed' END AS status,
       (50 + floor(random() * 30)) * interval '1 hour' AS life, random() < 0.03 AS reopened
FROM generate_series(1, current_setting('bench.targets')::integer) n;

INSERT INTO lt_targets (id, repo_id, number, type, title, author_id, author_login, status, created_at, updated_at, closed_at, merged_at,
                        read_began_at, read_labels, read_through, read_states, rules, base_branch, details_read_at)
SELECT id, 1, n, CASE n % 2 WHEN 1 THEN 'pr' ELSE 'issue' END, 'Target ' || n, author, 'user-' || author, status, created_at, created_at + interval '80 hours',
       CASE WHEN status <> 'open' THEN created_at + life END, CASE WHEN status = 'merged' THEN created_at + life END,
       now(), ARRAY[1 + label, 1 + (label + 3) % 30], n * 10 + 9, 'all', 0, CASE n % 2 WHEN 1 THEN 'main' END, now()
FROM made;

-- Four labels come and go, the first is put back, and two stay on.
INSERT INTO lt_events (target_id, id, ord, label_id, at, actor_id, actor_login, action, label_name, node_id)
SELECT id, n * 10 + k, n * 10 + k, label_id, at, actor, 'user-' || actor, action, 'label-' || label_id, 'LE_' || md5(n || ' ' || k)
FROM (
    SELECT id, n, k, 1 + (label + step) % 30 AS label_id, action, created_at + k * interval '6 hours' + floor(random() * 18000) * interval '1 second' AS at,
           1 + floor(random() * CASE WHEN random() < 0.9 THEN 40 ELSE 200 END)::integer AS actor
    FROM made, (VALUES (0, 0, 'labeled'), (1, 1, 'labeled'), (2, 0, 'unlabeled'), (3, 2, 'labeled'), (4, 1, 'unlabeled'),
                       (5, 0, 'labeled'), (6, 4, 'labeled'), (7, 2, 'unlabeled'), (8, 3, 'labeled'), (9, 4, 'unlabeled')) e (k, step, action)
    ORDER BY id, k) e;

INSERT INTO lt_state_reports (target_id, id, ord, at, actor_id, actor_login, action)
SELECT id, k, k, created_at + after, 1, 'user-1', action
FROM made, LATERAL (VALUES (1, interval '10 hours', 'closed', reopened), (2, interval '20 hours', 'reopened', reopened), (3, life, status, status <> 'open')) s (k, after, action, happened)
WHERE happened;

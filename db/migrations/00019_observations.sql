-- A repository's evidence: what was seen of its labels' names, its people's roles, and its own
-- owner, default branch and visibility. lt_periods, lt_roles and the renames in lt_label_changes
-- are derived from it. Go derives the periods once the tables are migrated.

-- +goose Up
-- It holds facts.Observation, whose comments explain the columns.
CREATE TABLE lt_observations (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    repo_id     integer NOT NULL REFERENCES lt_repos ON DELETE CASCADE,
    fact        text NOT NULL CHECK (fact IN ('label_name', 'role', 'owner', 'default_branch', 'visibility')),
    subject     bigint NOT NULL, -- the label or account; 0 for the repository, or for everyone who is not listed
    source      text NOT NULL,
    at          timestamptz NOT NULL,
    until       timestamptz, -- null while each new list of labels or people agrees, so that it need not be written
    value       text NOT NULL,
    former      text NOT NULL DEFAULT '',
    actor_id    bigint,
    actor_login text
);
CREATE INDEX lt_observations_by_subject ON lt_observations (repo_id, fact, subject);

-- It holds facts.Period. A subject's periods cover all time. An account's are in lt_roles.
CREATE TABLE lt_periods (
    repo_id     integer NOT NULL REFERENCES lt_repos ON DELETE CASCADE,
    fact        text NOT NULL,
    subject     bigint NOT NULL,
    valid_from  timestamptz NOT NULL,
    valid_until timestamptz NOT NULL, -- excluded
    value       text NOT NULL,
    basis       text NOT NULL,
    seen_at     timestamptz,
    PRIMARY KEY (repo_id, fact, subject, valid_from)
);

-- Every name of an owner, present or former, and the owner that held it last.
CREATE TABLE lt_owner_names (
    name     text NOT NULL, -- as it begins its repositories' names
    host     text NOT NULL,
    owner_id bigint NOT NULL,
    named_at timestamptz NOT NULL -- an owner's latest is its name now
);
CREATE UNIQUE INDEX lt_owner_names_by_name ON lt_owner_names (lower(name));
CREATE INDEX lt_owner_names_by_owner ON lt_owner_names (host, owner_id, named_at);

-- Nothing would tell us that a repository we do not watch has been made private.
ALTER TABLE lt_repos RENAME COLUMN private TO seen_private;
-- An Enterprise Server's may need a sign-in, which the next read finds out.
UPDATE lt_repos SET seen_private = true WHERE tracking <> 'tracked' OR (platform = 'github' AND host <> 'github.com');
ALTER TABLE lt_repos ADD COLUMN private boolean NOT NULL GENERATED ALWAYS AS (seen_private OR tracking <> 'tracked') STORED;
INSERT INTO lt_observations (repo_id, fact, subject, source, at, until, value)
SELECT id, 'visibility', 0, 'notice', now(), now(), CASE WHEN seen_private THEN 'private' ELSE 'public' END FROM lt_repos;

ALTER TABLE lt_repos ADD COLUMN roles_partial_during tstzmultirange; -- derived: when the lists of people may lack some
ALTER TABLE lt_syncs ADD COLUMN roles_gap text; -- why the last list of people may lack some

-- Names. A label had the old_name of each of its renames in turn, and then its own.
CREATE TEMPORARY TABLE lt_renames ON COMMIT DROP AS
SELECT c.*, lead(c.old_name, 1, l.name::text) OVER label AS next_name, lag(c.at) OVER label AS previous_at
FROM lt_label_changes c JOIN lt_labels l ON (l.repo_id, l.id) = (c.repo_id, c.label_id)
WHERE c.kind = 'renamed' WINDOW label AS (PARTITION BY c.repo_id, c.label_id ORDER BY c.at, c.id);

INSERT INTO lt_observations (repo_id, fact, subject, source, at, until, value, former, actor_id, actor_login)
SELECT o.repo_id, 'label_name', label_id, source, at, until, value, former, actor_id, actor_login
FROM (
    SELECT l.repo_id, l.id, 0, 0, 'mention', first.at, first.at, coalesce(c.old_name, l.name), '', NULL::bigint, NULL
    FROM lt_labels l
    LEFT JOIN lt_renames c ON (c.repo_id, c.label_id) = (l.repo_id, l.id) AND c.previous_at IS NULL
    CROSS JOIN LATERAL (SELECT least(l.listed_by, c.at, now())) first (at)
    WHERE l.id > 0 OR c.id IS NOT NULL
    UNION ALL
    -- While its run is kept, the read before the one that noticed a rename bounds it.
    SELECT c.repo_id, c.label_id, c.id, 1, 'listing', u.started_at, u.started_at, c.old_name, '', NULL, NULL
    FROM lt_renames c, LATERAL (SELECT started_at FROM lt_runs WHERE repo_id = c.repo_id AND finished_at < c.at AND phase = 'done' ORDER BY 1 DESC LIMIT 1) u
    WHERE c.source = 'read' AND (u.started_at <= c.previous_at) IS NOT TRUE
    UNION ALL
    SELECT repo_id, label_id, id, 2, 'webhook', at, at, next_name, old_name, actor_id, actor_login FROM lt_renames WHERE source = 'webhook' AND old_name <> next_name
    UNION ALL
    SELECT repo_id, label_id, id, 3, 'listing', at, at, next_name, '', NULL, NULL FROM lt_renames
    UNION ALL
    -- The last list has shown the present name, if nothing has renamed it since.
    SELECT l.repo_id, l.id, NULL, 4, 'listing', r.catalogued_at, NULL, l.name, '', NULL, NULL
    FROM lt_labels l JOIN lt_repos r ON r.id = l.repo_id
    WHERE l.id > 0 AND l.deleted_at IS NULL AND l.listed_by <= r.catalogued_at
      AND NOT EXISTS (SELECT FROM lt_renames c WHERE (c.repo_id, c.label_id) = (l.repo_id, l.id) AND c.at > r.catalogued_at)
) o (repo_id, label_id, change_id, part, source, at, until, value, former, actor_id, actor_login)
JOIN lt_repos r ON r.id = o.repo_id
ORDER BY o.repo_id, label_id, change_id, part;

ALTER TABLE lt_label_changes DROP COLUMN waiting;
ALTER TABLE lt_labels DROP COLUMN named_at;

-- Roles. Each period is a run of listings. Where a change has none beside it, a listing lacked the account.
INSERT INTO lt_observations (repo_id, fact, subject, source, at, until, value, actor_id, actor_login)
SELECT p.repo_id, 'role', p.actor_id::bigint, 'listing', greatest(p.valid_from, r.roles_first_listed_at), nullif(p.valid_until, 'infinity'),
       p.role, p.actor_id::bigint, p.actor_login
FROM lt_roles p JOIN lt_repos r ON r.id = p.repo_id WHERE NOT p.changing
UNION ALL
SELECT c.repo_id, 'role', c.actor_id::bigint, 'listing', edge.at,
       CASE WHEN EXISTS (SELECT FROM lt_roles p WHERE (p.repo_id, p.actor_id) = (c.repo_id, c.actor_id) AND p.valid_until > edge.at) THEN edge.at END,
       'none', c.actor_id::bigint, max(c.actor_login)
FROM lt_roles c, LATERAL (VALUES (c.valid_from), (c.valid_until)) edge (at)
WHERE c.changing AND NOT EXISTS (
    SELECT FROM lt_roles p WHERE (p.repo_id, p.actor_id) = (c.repo_id, c.actor_id) AND NOT p.changing AND edge.at BETWEEN p.valid_from AND p.valid_until)
GROUP BY c.repo_id, c.actor_id, edge.at
UNION ALL
SELECT id, 'role', 0, 'listing', roles_first_listed_at, NULL, 'none', NULL, NULL FROM lt_repos WHERE roles_first_listed_at IS NOT NULL;

-- The kept pages have taken a custom role for its base.
DELETE FROM lt_rosters;

-- What the providers said, from which label_events is derived. The tables written
-- for each delivery have no foreign keys or checks: one transaction writes them under
-- the target's lock, a key would cost a look-up a row, and a check is parsed for each statement.

-- +goose Up
CREATE TABLE lt_repos (
    id             integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    platform       text NOT NULL,
    host           text NOT NULL,
    provider_id    bigint, -- null while only a name is known
    full_name      varchar(255) NOT NULL,
    named_at       timestamptz NOT NULL DEFAULT '-infinity', -- a read from before this changes no name
    private        boolean NOT NULL,
    installation   bigint NOT NULL DEFAULT 0,
    tracking       text NOT NULL DEFAULT 'tracked' CHECK (tracking IN ('tracked', 'released', 'untracked')),
    released_at    timestamptz,
    catalogued_at  timestamptz, -- when the last read of its name and labels began
    labels_version uuid NOT NULL DEFAULT gen_random_uuid(), -- new whenever lt_labels changes
    relabel_from   bigint, -- rows of targets from this id on may carry former names
    UNIQUE (host, provider_id)
);
CREATE UNIQUE INDEX lt_repos_name_holder ON lt_repos (lower(full_name));
CREATE INDEX lt_repos_by_name ON lt_repos (full_name);
CREATE INDEX lt_repos_to_relabel ON lt_repos (relabel_from) WHERE relabel_from IS NOT NULL;

-- Every name, present or former, and the repository that held it last.
CREATE TABLE lt_repo_names (
    name    text PRIMARY KEY, -- lower case
    repo_id integer NOT NULL REFERENCES lt_repos ON DELETE CASCADE
);

CREATE TABLE lt_labels (
    repo_id    integer NOT NULL,
    id         bigint NOT NULL,
    name       varchar(255) NOT NULL,
    color      text NOT NULL,
    named_at   timestamptz NOT NULL, -- a read from before this changes no name
    listed_by  timestamptz NOT NULL, -- a read from after this lists it unless it is deleted
    deleted_at timestamptz,
    PRIMARY KEY (repo_id, id)
);

CREATE TABLE lt_label_changes (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    repo_id     integer NOT NULL,
    label_id    bigint NOT NULL,
    kind        text NOT NULL CHECK (kind IN ('renamed', 'deleted')),
    old_name    text NOT NULL,
    new_name    text NOT NULL,
    actor_id    bigint,
    actor_login text,
    at          timestamptz NOT NULL DEFAULT now(), -- when we learnt of it
    source      text NOT NULL CHECK (source IN ('webhook', 'read')),
    waiting     boolean NOT NULL DEFAULT false -- a rename that came ahead of the one before it
);
CREATE INDEX lt_label_changes_by_label ON lt_label_changes (repo_id, label_id, at);

CREATE TABLE lt_targets (
    id            bigint PRIMARY KEY, -- repo_id << 32 | (type = 'pr') << 31 | number
    repo_id       integer NOT NULL,
    number        integer NOT NULL,
    type          varchar(5) NOT NULL,
    title         text,
    author_id     bigint,
    author_login  text,
    status        text, -- open, closed or merged
    confidential  boolean NOT NULL DEFAULT false,
    created_at    timestamptz,
    updated_at    timestamptz,
    closed_at     timestamptz,
    merged_at     timestamptz,
    moved_in_at   timestamptz,
    came_with     jsonb, -- if it was moved in, its labels' names at the first read, by id
    gone          text, -- deleted, transferred, converted or missing
    gone_at       timestamptz,
    moved_to      text,
    read_began_at timestamptz, -- the last read: when it began, and what it showed
    read_labels   bigint[],
    read_through  bigint,
    settled_at    timestamptz, -- no need to read again while the provider's updated_at is this
    marked_at     timestamptz, -- a read from before this does not satisfy read_due_at
    read_due_at   timestamptz,
    read_failures integer NOT NULL DEFAULT 0
) WITH (fillfactor = 80);
CREATE INDEX lt_targets_by_number ON lt_targets (repo_id, number);
CREATE INDEX lt_targets_due ON lt_targets (repo_id, read_due_at) WHERE read_due_at IS NOT NULL;

CREATE TABLE lt_sightings (
    target_id   bigint NOT NULL,
    id          bigint NOT NULL,
    label_id    bigint NOT NULL,
    at          timestamptz NOT NULL,
    received_at timestamptz NOT NULL,
    actor_id    bigint,
    actor_login text,
    action      text NOT NULL,
    label_name  text NOT NULL,
    delivery_id text NOT NULL,
    PRIMARY KEY (target_id, id)
);

CREATE TABLE lt_events (
    target_id   bigint NOT NULL,
    id          bigint NOT NULL,
    ord         bigint NOT NULL,
    label_id    bigint NOT NULL,
    at          timestamptz NOT NULL,
    actor_id    bigint,
    actor_login text,
    action      text NOT NULL,
    label_name  text NOT NULL,
    node_id     text, -- null once a transfer has taken it to another target
    PRIMARY KEY (target_id, id)
);

-- Derived: the labels that are on a target, and (present = false) those that left it
-- with no row to say so.
CREATE TABLE lt_label_states (
    target_id   bigint NOT NULL,
    label_id    bigint NOT NULL,
    since       timestamptz,          -- the add behind it; null if there is none
    noticed_at  timestamptz NOT NULL, -- when present last changed, by our clock
    actor_id    bigint,
    actor_login text,
    state       text NOT NULL,
    present     boolean NOT NULL,
    PRIMARY KEY (target_id, label_id)
) WITH (fillfactor = 90);

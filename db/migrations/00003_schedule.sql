-- What is to be read, and how far each read has come.

-- +goose Up
CREATE TABLE lt_syncs (
    repo_id        integer PRIMARY KEY REFERENCES lt_repos ON DELETE CASCADE,
    watermark      timestamptz, -- all changes before this are read or marked; null before a full read
    next_read_at   timestamptz NOT NULL DEFAULT now(),
    last_full_at   timestamptz,
    last_read_at   timestamptz,
    last_error     text,
    last_error_at  timestamptz,
    failures       integer NOT NULL DEFAULT 0,
    not_before     timestamptz NOT NULL DEFAULT '-infinity',
    page_size      integer, -- null for the provider's largest
    confirmed_at   timestamptz NOT NULL DEFAULT '-infinity' -- its last turn at reading marked targets
);

CREATE TABLE lt_runs (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    repo_id     integer NOT NULL REFERENCES lt_repos ON DELETE CASCADE,
    kind        text NOT NULL CHECK (kind IN ('full', 'incremental')),
    since       timestamptz,
    reread      boolean NOT NULL DEFAULT false, -- also the targets that seem unchanged
    background  boolean NOT NULL DEFAULT false,
    phase       text NOT NULL DEFAULT 'queued',
    step        integer NOT NULL DEFAULT 0, -- a checkpoint counts only if it follows the one before
    cursor      text NOT NULL DEFAULT '',
    pages       integer NOT NULL DEFAULT 0,
    created_at  timestamptz NOT NULL DEFAULT now(),
    served_at   timestamptz NOT NULL DEFAULT '-infinity',
    started_at  timestamptz,
    watermark   timestamptz, -- its start, by the earlier of our clock and the provider's
    listed_at   timestamptz,
    finished_at timestamptz,
    total       integer NOT NULL DEFAULT 0,
    counts      jsonb NOT NULL DEFAULT '{}',
    warning     text NOT NULL DEFAULT '',
    error       text NOT NULL DEFAULT ''
);
CREATE UNIQUE INDEX lt_runs_open ON lt_runs (repo_id, kind) WHERE finished_at IS NULL;
CREATE INDEX lt_runs_finished ON lt_runs (finished_at) WHERE finished_at IS NOT NULL;

CREATE TABLE lt_accounts (
    host         text NOT NULL,
    installation bigint NOT NULL,
    fingerprint  text NOT NULL,
    points_left  integer NOT NULL DEFAULT 0,
    points_limit integer NOT NULL DEFAULT 0,
    reset_at     timestamptz NOT NULL DEFAULT '-infinity',
    not_before   timestamptz NOT NULL DEFAULT '-infinity',
    strikes      integer NOT NULL DEFAULT 0,
    turn_until   timestamptz NOT NULL DEFAULT '-infinity', -- a job for it is queued or running
    used_at      timestamptz,
    scanned_at   timestamptz, -- when the last whole scan of the delivery log began
    PRIMARY KEY (host, installation, fingerprint)
);

CREATE TABLE lt_redeliveries (
    delivery_id text PRIMARY KEY,
    attempt_id  bigint NOT NULL,
    first_at    timestamptz NOT NULL,
    succeeded   boolean NOT NULL,
    asked       integer NOT NULL DEFAULT 0,
    not_before  timestamptz NOT NULL DEFAULT '-infinity'
);

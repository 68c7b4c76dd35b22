-- The owners whose repositories are followed, and what lets many repositories share a request.

-- +goose Up
CREATE TABLE lt_owners (
    host         text NOT NULL,
    name         text NOT NULL, -- in lower case, as it begins its repositories' names; empty for all that a credential is given
    followed     boolean NOT NULL, -- false once an operator has untracked it
    next_list_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (host, name)
);

ALTER TABLE lt_syncs ADD COLUMN archived boolean NOT NULL DEFAULT false;
ALTER TABLE lt_runs ADD COLUMN alone boolean NOT NULL DEFAULT false; -- a shared request has failed to begin it

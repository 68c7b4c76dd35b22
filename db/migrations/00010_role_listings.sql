-- When a repository's people are to be listed, and the lists as last fetched.

-- +goose Up
ALTER TABLE lt_syncs
    ADD COLUMN roles_asked_at   timestamptz, -- a listing is due until one begins after this
    ADD COLUMN roles_not_before timestamptz NOT NULL DEFAULT '-infinity',
    ADD COLUMN roles_failures   integer NOT NULL DEFAULT 0,
    ADD COLUMN roles_error      text;

-- Each list is kept by page, with the page's ETag. Losing one costs only requests.
CREATE TABLE lt_rosters (
    repo_id   integer PRIMARY KEY REFERENCES lt_repos ON DELETE CASCADE,
    access    jsonb,
    outsiders jsonb
);

CREATE TABLE lt_owner_rosters (
    host       text NOT NULL,
    owner      text NOT NULL, -- in lower case
    members    jsonb,         -- null if they may not be listed
    listed_at  timestamptz NOT NULL,
    changed_at timestamptz NOT NULL DEFAULT '-infinity', -- when a webhook last said so
    PRIMARY KEY (host, owner)
);

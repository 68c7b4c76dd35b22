-- Each account's role in a repository over time, from the listings of its people.

-- +goose Up
ALTER TABLE lt_repos
    ADD COLUMN roles_first_listed_at timestamptz, -- null until a listing succeeds
    ADD COLUMN roles_listed_at       timestamptz;

-- An account's periods do not overlap. At a time outside them all, it has no role.
CREATE TABLE lt_roles (
    repo_id     integer NOT NULL REFERENCES lt_repos ON DELETE CASCADE,
    actor_id    text NOT NULL, -- as label_events and maintainers spell it
    valid_from  timestamptz NOT NULL, -- -infinity for a role in the first listing
    valid_until timestamptz NOT NULL, -- excluded; infinity for a role in the last listing
    changing    boolean NOT NULL,     -- it lies between two listings that differ, and has the higher role
    role        text NOT NULL,
    actor_login text NOT NULL,
    PRIMARY KEY (repo_id, actor_id, valid_from, changing)
);
CREATE INDEX lt_roles_by_login ON lt_roles (repo_id, lower(actor_login));

-- The rows that dedup took in from a mirror. Version 5 is River's, and is written in Go.

-- +goose Up
-- Each row as the mirror wrote it: evidence for the reconciler, and the archive.
CREATE TABLE lt_imports (
    target_id       bigint NOT NULL,
    id              bigint NOT NULL, -- its id in label_events
    row_id          bigint,          -- the row that accounts for it: id while it stands, null if it was made up
    at              timestamptz NOT NULL,
    imported_at     timestamptz NOT NULL DEFAULT now(),
    shared          boolean NOT NULL, -- a removal at the very instant of another target's
    repo_full_name  text NOT NULL,
    label_name      text NOT NULL,
    action          text NOT NULL,
    actor_github_id text,
    actor_login     text,
    extra           jsonb, -- its values in columns that are neither the mirror's nor ours
    PRIMARY KEY (target_id, id)
);

ALTER TABLE lt_repos
    ADD COLUMN has_imports boolean NOT NULL DEFAULT false, -- if not, a merge does not look for any
    ADD COLUMN folds_into  integer; -- it was only another name of that repository, and its imports are moving there
CREATE INDEX lt_repos_to_fold ON lt_repos (id) WHERE folds_into IS NOT NULL;

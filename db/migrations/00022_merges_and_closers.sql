-- What payouts and audits rest on beside the labels: a pull request's branch, merger and
-- code, and why and by what an issue was closed.

-- +goose Up
ALTER TABLE lt_targets
    ADD COLUMN head                    text,
    ADD COLUMN base_branch             text,
    ADD COLUMN merged_by_id            bigint,
    ADD COLUMN merged_by_login         text,
    ADD COLUMN derived_merged_by_id    bigint,
    ADD COLUMN derived_merged_by_login text,
    ADD COLUMN heads                   jsonb, -- timeline.HeadSeen
    ADD COLUMN forced_pushes           jsonb, -- their times
    ADD COLUMN details_read_at         timestamptz; -- the first read that had all of these, and the closers

ALTER TABLE lt_sightings ADD COLUMN head text;
ALTER TABLE lt_state_reports ADD COLUMN reason text;
ALTER TABLE lt_intervals ADD COLUMN pushed_since boolean;

-- It holds timeline.Closer. The pull request may be in a repository that is not stored.
CREATE TABLE lt_closers (
    target_id       bigint NOT NULL, -- the issue
    repo_number     bigint NOT NULL, -- the provider's
    number          bigint NOT NULL,
    repo_name       text NOT NULL,
    merged_at       timestamptz NOT NULL,
    close_id        bigint,
    base_branch     text,
    author_id       bigint,
    author_login    text,
    merged_by_id    bigint,
    merged_by_login text,
    PRIMARY KEY (target_id, repo_number, number)
);
CREATE INDEX lt_closers_by_pull ON lt_closers (repo_number, number);

ALTER TABLE lt_state_changes
    ADD COLUMN reason             text,
    ADD COLUMN closer_repo_number bigint, -- with closer_number, a row of lt_closers
    ADD COLUMN closer_number      bigint;

-- One read in the background fetches all this for the targets already stored. One that is under way begins again.
INSERT INTO lt_runs (repo_id, kind, background)
SELECT id, 'full', true FROM lt_repos r
WHERE tracking = 'tracked' AND EXISTS (SELECT FROM lt_targets t WHERE t.repo_id = r.id AND t.read_began_at IS NOT NULL)
ON CONFLICT (repo_id, kind) WHERE finished_at IS NULL DO UPDATE SET phase = 'queued', cursor = '', pages = 0, step = lt_runs.step + 1;

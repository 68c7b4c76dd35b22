-- What reads could not get, and what they have learnt of a repository.

-- +goose Up
ALTER TABLE lt_syncs
    ADD COLUMN page_limit   jsonb NOT NULL DEFAULT '{}', -- what is known of pages that are too heavy
    ADD COLUMN gaps         text[] NOT NULL DEFAULT '{}', -- what the provider's lists lacked, until a full read meets no gap
    ADD COLUMN unseen_since timestamptz; -- it has been refused, or not found, ever since

ALTER TABLE lt_runs ADD COLUMN gaps text[] NOT NULL DEFAULT '{}';

ALTER TABLE lt_targets
    ADD COLUMN read_error    text, -- the last, while read_failures is above zero
    ADD COLUMN read_whole_at timestamptz; -- only for a long timeline, of which most reads fetch the end

-- Nothing would tell us that one of these has been made private.
UPDATE lt_repos SET private = true WHERE tracking = 'released' AND NOT private;

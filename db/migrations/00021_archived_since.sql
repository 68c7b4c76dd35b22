-- What label_coverage needs to say how far a repository has been read.

-- +goose Up
-- An archived repository cannot change, so a read after its archiving holds for as long as that lasts.
ALTER TABLE lt_syncs ADD COLUMN archived_since timestamptz; -- when a listing last changed archived; null if that is not known

-- Every answer asks whether its repositories have targets that could not be read.
CREATE INDEX lt_targets_put_off ON lt_targets (repo_id) WHERE read_due_at IS NOT NULL AND read_failures > 2;

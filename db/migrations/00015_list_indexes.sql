-- Indexes for the lists. A delivery about an open target writes to none of them.

-- +goose Up
-- A page of labels at the merge or close finds the targets of its period through these.
CREATE INDEX lt_targets_by_merge ON lt_targets (repo_id, derived_merged_at) INCLUDE (number) WHERE derived_merged_at IS NOT NULL;
CREATE INDEX lt_targets_by_close ON lt_targets (repo_id, derived_closed_at) INCLUDE (number) WHERE derived_closed_at IS NOT NULL;

-- A filter by login asks which account last held it. Only reads write this table.
CREATE INDEX lt_events_by_login ON lt_events (lower(actor_login COLLATE "C"), target_id);

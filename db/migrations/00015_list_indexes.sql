-- A page of labels at the merge or close, in a period, finds its targets through these. Neither
-- holds an open target, so a delivery about one writes to neither.

-- +goose Up
CREATE INDEX lt_targets_by_merge ON lt_targets (repo_id, derived_merged_at) INCLUDE (number) WHERE derived_merged_at IS NOT NULL;
CREATE INDEX lt_targets_by_close ON lt_targets (repo_id, derived_closed_at) INCLUDE (number) WHERE derived_closed_at IS NOT NULL;

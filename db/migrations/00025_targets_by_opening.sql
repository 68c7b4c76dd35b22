-- +goose Up
-- A page of the targets that were opened in a period begins without a pass over the older ones.
CREATE INDEX lt_targets_by_opening ON lt_targets (repo_id, created_at);

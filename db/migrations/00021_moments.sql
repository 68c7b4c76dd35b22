-- What an answer needs to say how far it has been read, and to find the right moment.

-- +goose Up
-- An archived repository cannot change, so a read after its archiving holds for as long as that lasts.
ALTER TABLE lt_syncs ADD COLUMN archived_since timestamptz; -- when a listing last changed archived; null if that is not known

-- Every answer asks whether its repositories have targets that could not be read.
CREATE INDEX lt_targets_put_off ON lt_targets (repo_id) WHERE read_due_at IS NOT NULL AND read_failures > 2;

-- timeline.Interval and StateChange explain these.
ALTER TABLE lt_intervals
    ADD COLUMN starts_after_close boolean NOT NULL DEFAULT false,
    ADD COLUMN ends_after_close   boolean NOT NULL DEFAULT false;
ALTER TABLE lt_state_changes
    ADD COLUMN repo_id      integer,
    ADD COLUMN ord          bigint,
    ADD COLUMN earliest_at  timestamptz,
    ADD COLUMN latest_at    timestamptz,
    ADD COLUMN closed_at    timestamptz,
    ADD COLUMN closed_until timestamptz;

-- Targets are derived again only in the background, and no close may be missing until then.
UPDATE lt_state_changes s SET repo_id = t.repo_id,
    closed_at = CASE WHEN c.is_close THEN CASE WHEN c.next_at IS NULL THEN t.derived_closed_at ELSE s.at END END,
    closed_until = CASE WHEN c.is_close THEN c.next_at END
FROM lt_targets t, (
    SELECT target_id, seq, state <> 'unconfirmed' AND action IN ('closed', 'merged') AS is_close,
           min(at) FILTER (WHERE state <> 'unconfirmed' AND action IN ('closed', 'reopened', 'merged'))
               OVER (PARTITION BY target_id ORDER BY seq DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS next_at
    FROM lt_state_changes) c
WHERE t.id = s.target_id AND (c.target_id, c.seq) = (s.target_id, s.seq);
CREATE INDEX lt_state_changes_by_close ON lt_state_changes (repo_id, closed_at) WHERE closed_at IS NOT NULL;

-- An issue keeps its time of creation when it moves, which is how lt_transfers finds its two ends.
CREATE INDEX lt_targets_by_creation ON lt_targets (created_at) WHERE type = 'issue';
CREATE INDEX lt_targets_moved ON lt_targets (repo_id) WHERE gone = 'transferred' OR moved_in_at IS NOT NULL;

ALTER TABLE lt_owners ADD COLUMN listing_failed boolean NOT NULL DEFAULT false; -- so it may have repositories that are not stored

DROP INDEX lt_targets_by_close; -- a period of closes is now found in lt_state_changes

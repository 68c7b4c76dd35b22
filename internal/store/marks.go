package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/timeline"
)

// lockedTargets is the targets whose ids are $1, locked in the order that merges use.
const lockedTargets = `(SELECT id FROM lt_targets WHERE id = ANY($1) ORDER BY id FOR UPDATE)`

// QueueMarksDue brings forward the marks that a run's reads have not satisfied. With unmarked,
// it also marks each target that has not been read since the run began.
func QueueMarksDue(b *pgx.Batch, repo RepoID, due, runBegan time.Time, unmarked bool) {
	b.Queue(`
		UPDATE lt_targets SET read_due_at = $2 WHERE id IN (
			SELECT id FROM lt_targets WHERE repo_id = $1 AND read_due_at > $2
			AND coalesce(read_began_at < greatest($3, marked_at), true) ORDER BY id FOR UPDATE)`, repo, due, runBegan)
	if unmarked {
		b.Queue(`
			UPDATE lt_targets SET read_due_at = $2 WHERE id IN (
				SELECT id FROM lt_targets WHERE repo_id = $1 AND read_due_at IS NULL AND gone IS NULL
				AND coalesce(read_began_at < $3, true) ORDER BY id FOR UPDATE)`, repo, due, runBegan)
	}
}

// NoteLongTimelines records that targets with long timelines have been read whole.
func (s *Store) NoteLongTimelines(ctx context.Context, repo RepoID, keys []timeline.TargetKey, began time.Time) error {
	if len(keys) == 0 {
		return nil
	}
	_, err := s.DB.Exec(ctx, `UPDATE lt_targets SET read_whole_at = $2 WHERE id IN `+lockedTargets, TargetIDs(repo, keys), began)
	return err
}

// FailTargets counts a failed read against targets, with each one's cause. One that has failed
// three times in a row is put off for 8 s, and then twice as long each time up to an hour, so that
// it holds up no other. It returns how many were put off.
func (s *Store) FailTargets(ctx context.Context, repo RepoID, keys []timeline.TargetKey, causes []string) (putOff int, err error) {
	return pg.One[int](ctx, s.DB, `
		WITH failed AS (
			UPDATE lt_targets SET read_failures = read_failures + 1, read_error = ($2::text[])[array_position($1, id)],
				read_due_at = CASE WHEN read_failures < 2 THEN read_due_at
				                   ELSE now() + least(interval '2 seconds' * 2 ^ least(read_failures, 20), interval '1 hour') END
			WHERE id IN `+lockedTargets+` RETURNING read_failures)
		SELECT count(*) FROM failed WHERE read_failures > 2`, TargetIDs(repo, keys), causes)
}

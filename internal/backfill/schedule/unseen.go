package schedule

import (
	"context"
	"time"

	"labeltrail/internal/store"
)

// NoteUnseen records that the credential cannot see a repository. It counts as private
// until a read shows otherwise. Once that has lasted for releaseAfter, unless that is zero,
// it is released; NoteUnseen reports whether it was.
func (s *Schedule) NoteUnseen(ctx context.Context, repo store.RepoID, releaseAfter time.Duration, cause string) (released bool, err error) {
	if err := s.store.NoteUnseen(ctx, repo, false); err != nil {
		return false, err
	}
	err = s.db.QueryRow(ctx, `
		WITH sync AS (
			UPDATE lt_syncs SET unseen_since = coalesce(unseen_since, now()), next_read_at = least(next_read_at, now())
			WHERE repo_id = $1 RETURNING $2::interval > '0' AND unseen_since <= now() - $2::interval AS over),
		runs AS (
			UPDATE lt_runs SET phase = 'failed', step = step + 1, finished_at = now(), error = $3
			FROM sync WHERE over AND repo_id = $1 AND finished_at IS NULL)
		TABLE sync`, repo, releaseAfter, cause).Scan(&released)
	if err != nil || !released {
		return false, err
	}
	return true, s.store.NoteUnseen(ctx, repo, true)
}

package schedule

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// Marked is a target that is to be read.
type Marked struct {
	timeline.TargetKey
	// Through is the Order of its newest stored event if the end of its timeline will do,
	// and otherwise zero.
	Through int64
}

// MarkedTargets returns targets that are due by a time, the latest marked first, so that
// a fresh delivery does not wait behind a long list. A long timeline is to be read whole
// once in each run that reads everything again, and as the last try before it is put off.
func (s *Schedule) MarkedTargets(ctx context.Context, repo store.RepoID, dueBy time.Time, limit int) ([]Marked, error) {
	return pg.List(ctx, s.db, func(row pgx.CollectableRow) (m Marked, err error) {
		var id store.TargetID
		err = row.Scan(&id, &m.Through)
		m.TargetKey = store.KeyOf(id)
		return m, err
	}, `
		SELECT id, CASE WHEN read_whole_at > reread.since AND gone IS NULL AND read_failures < 2 THEN coalesce(read_through, 0) ELSE 0 END
		FROM lt_targets, (SELECT coalesce(max(started_at), '-infinity') FROM lt_runs
		                  WHERE repo_id = $1 AND finished_at IS NULL AND (kind = 'full' OR reread)) reread(since)
		WHERE repo_id = $1 AND read_due_at <= $2 ORDER BY read_due_at DESC LIMIT $3`, repo, dueBy, limit)
}

// UnreadParts is, for lt_syncs y, what the provider will not show: up to 20 targets that
// have been put off, and the gaps in its lists.
const UnreadParts = `(ARRAY(
	SELECT concat(t.type, ' ', t.number, ': ', t.read_error) FROM lt_targets t
	WHERE t.repo_id = y.repo_id AND t.read_due_at IS NOT NULL AND t.read_failures > 2 ORDER BY t.id LIMIT 20) || y.gaps)`

// PutOff returns the UnreadParts of a repository that are targets, and apart from them its gaps.
func (s *Schedule) PutOff(ctx context.Context, repo store.RepoID) (targets, gaps []string, err error) {
	err = s.db.QueryRow(ctx, `SELECT `+UnreadParts+`, gaps FROM lt_syncs y WHERE repo_id = $1`, repo).Scan(&targets, &gaps)
	return targets[:len(targets)-len(gaps)], gaps, err
}

// TargetsMet counts the targets that have been read, found gone, or tried since a run began.
func (s *Schedule) TargetsMet(ctx context.Context, run Run) (int, error) {
	return pg.One[int](ctx, s.db, `
		SELECT count(*) FROM lt_targets WHERE repo_id = $1 AND (read_began_at >= $2 OR gone_at >= $2 OR read_due_at IS NOT NULL)`, run.Repo, run.StartedAt)
}

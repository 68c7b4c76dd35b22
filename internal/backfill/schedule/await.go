package schedule

import (
	"context"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
)

// AwaitSteps returns once every step that is under way, in any process, has ended. A step
// picks its repository under a lease, so no later one reads what was untracked before the call.
func (s *Schedule) AwaitSteps(ctx context.Context) error {
	keys, err := pg.List(ctx, s.db, pgx.RowTo[int32], `
		SELECT objid::integer FROM pg_locks
		WHERE locktype = 'advisory' AND classid = $1 AND granted AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`,
		uint32(pg.LockAccount))
	for _, key := range keys {
		if err == nil {
			_, err = s.db.Exec(ctx, `SELECT pg_advisory_xact_lock($1, $2)`, pg.LockAccount, key)
		}
	}
	return err
}

package query

import (
	"context"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/store"
)

// findTransfers finds the issues that have moved within the scope. Each took its history along,
// so it is counted where it is now, and not where it was too.
func (q *question) findTransfers(ctx context.Context) (err error) {
	if q.scope.IsTarget() {
		return nil
	}
	// Most scopes have none, and the view takes longer to plan than a page does to read.
	moved, err := pg.One[bool](ctx, q.tx, `
		SELECT EXISTS (SELECT FROM lt_targets WHERE repo_id = ANY ($1::integer[]) AND (gone = 'transferred' OR moved_in_at IS NOT NULL))`, idsOf(q.repos))
	if err != nil || !moved {
		return err
	}
	q.movedAway, err = pg.List(ctx, q.tx, pgx.RowTo[store.TargetID], `
		SELECT DISTINCT target_id FROM lt_transfers
		WHERE repo_id = ANY ($1::integer[]) AND heir_repo_id = ANY ($1::integer[]) AND NOT (heir_confidential AND $2)`, idsOf(q.repos), q.scope.PublicOnly)
	return err
}

func (q *question) countTransfersOnce(w *where) {
	if len(q.movedAway) > 0 {
		w.add(`(h.target_id = ANY (`+w.arg(q.movedAway)+`::bigint[])) IS NOT TRUE`, nil)
	}
}

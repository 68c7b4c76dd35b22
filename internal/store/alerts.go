package store

import (
	"cmp"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/reconcile"
	"labeltrail/internal/timeline"
)

// alertsAfter, of lt_repos r, is the time after which actions are announced, or null while none are.
const alertsAfter = `(SELECT r.first_read_at FROM lt_alerting WHERE on_until > now())`

// alertQueue is the rows that package notify is to look at. Only a merge can tell what
// is news from what is merely derived again, and it knows that without a search.
type alertQueue []owned[int64]

// add takes in the settled rows of a derived target, dated after a time, that have just
// settled, or gained an actor or a sign.
func (q *alertQueue) add(t *targetState, after time.Time, signs []sign) {
	if after.IsZero() {
		return
	}
	type rowSign struct {
		row  int64
		kind timeline.SignKind
	}
	had, gained := map[rowSign]bool{}, map[int64]bool{}
	for _, s := range t.derived.Signs {
		had[rowSign{s.RowID, s.Kind}] = true
	}
	for _, s := range signs {
		// New rules find signs that are no news.
		gained[s.RowID] = gained[s.RowID] || (!had[rowSign{s.RowID, s.Kind}] && t.rules == reconcile.Version)
	}
	for _, r := range t.result.Rows {
		// What came along in a move happened, and was announced, elsewhere.
		if r.State == timeline.Provisional || !r.At.After(after) || !r.At.After(t.MovedInAt) {
			continue
		}
		i, stored := slices.BinarySearchFunc(t.rows, r.ID, func(stored timeline.Row, id int64) int { return cmp.Compare(stored.ID, id) })
		if !stored || t.rows[i].State != r.State || t.rows[i].Actor.ID != r.Actor.ID || gained[r.ID] {
			*q = append(*q, owned[int64]{t.id, r.ID})
		}
	}
}

func (q alertQueue) queue(b *pgx.Batch) {
	if len(q) > 0 {
		b.Queue(`
			INSERT INTO lt_row_alerts (target_id, row_id) SELECT * FROM `+pg.Arrays(`target_id bigint, row_id bigint`)+`
			ON CONFLICT (target_id, row_id) DO UPDATE SET queued_at = now(), due_at = now()`,
			targetsOf(q), field(q, func(id *int64) int64 { return *id }))
	}
}

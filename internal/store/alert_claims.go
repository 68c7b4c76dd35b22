package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
)

// The queue of alerts is lt_row_alerts, and the renames in lt_label_changes. A replica claims an
// entry by putting off its due time, and that time then names the claim.

// AlertClaim is a claimed entry of the queue.
type AlertClaim struct {
	Target TargetID // zero for a rename
	ID     int64    // of the row or the rename
	Until  time.Time
}

// ClaimRowAlerts claims some of the rows that are due.
func (s *Store) ClaimRowAlerts(ctx context.Context, limit int, length time.Duration) ([]AlertClaim, error) {
	return pg.List(ctx, s.DB, pgx.RowToStructByPos[AlertClaim], `
		UPDATE lt_row_alerts SET due_at = now() + $1::interval
		WHERE ctid = ANY(ARRAY(SELECT ctid FROM lt_row_alerts WHERE due_at <= now() ORDER BY due_at LIMIT $2 FOR UPDATE SKIP LOCKED))
		RETURNING target_id, row_id, due_at`, length, limit)
}

// ClaimRenameAlerts claims some of the renames that are due.
func (s *Store) ClaimRenameAlerts(ctx context.Context, limit int, length time.Duration) ([]AlertClaim, error) {
	return pg.List(ctx, s.DB, pgx.RowToStructByPos[AlertClaim], `
		UPDATE lt_label_changes SET alert_due_at = now() + $1::interval
		WHERE id = ANY(ARRAY(SELECT id FROM lt_label_changes WHERE alert_due_at <= now() AND kind = 'renamed' ORDER BY alert_due_at LIMIT $2 FOR UPDATE SKIP LOCKED))
		RETURNING 0::bigint, id, alert_due_at`, length, limit)
}

// End ends a claim, and reports whether it still stood. The entry is due again after a wait,
// unless that is zero. announced is all the kinds of sign that a row has had announced.
func (c AlertClaim) End(ctx context.Context, tx pgx.Tx, again time.Duration, announced []string) (stood bool, err error) {
	const claimStands = ` WHERE (target_id, row_id, due_at) = ($1, $2, $3)`
	sql, args := `DELETE FROM lt_row_alerts`+claimStands, []any{c.Target, c.ID, c.Until}
	if c.Target == 0 {
		sql, args = `UPDATE lt_label_changes SET alert_due_at = now() + nullif($3::interval, '0') WHERE (id, alert_due_at) = ($1, $2)`, []any{c.ID, c.Until, again}
	} else if again > 0 || len(announced) > 0 {
		sql, args = `UPDATE lt_row_alerts SET announced = $4, due_at = now() + nullif($5::interval, '0')`+claimStands, append(args, announced, again)
	}
	tag, err := tx.Exec(ctx, sql, args...)
	return tag.RowsAffected() > 0, err
}

// BreakAlertClaims makes every claimed entry due again, so that no replica can end its claim.
func BreakAlertClaims(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, `
		UPDATE lt_row_alerts SET due_at = now() WHERE due_at > now();
		UPDATE lt_label_changes SET alert_due_at = now() WHERE alert_due_at > now()`)
	return err
}

// TurnAlertsOn has the merges of every process queue their rows for a time. If alerts were
// off, whatever is queued is no longer news.
func (s *Store) TurnAlertsOn(ctx context.Context, length time.Duration) error {
	return s.DB.Transact(ctx, func(tx pgx.Tx) error {
		b := &pgx.Batch{}
		b.Queue(`INSERT INTO lt_alerting (on_until) VALUES ('epoch') ON CONFLICT (single) DO UPDATE SET single = true`) // and lock it
		const wereOff = ` AND (SELECT on_until <= now() FROM lt_alerting)`
		b.Queue(`UPDATE lt_row_alerts SET due_at = NULL WHERE due_at IS NOT NULL` + wereOff)
		b.Queue(`UPDATE lt_label_changes SET alert_due_at = NULL WHERE alert_due_at IS NOT NULL AND kind = 'renamed'` + wereOff)
		b.Queue(`UPDATE lt_alerting SET on_until = now() + $1::interval`, length)
		return tx.SendBatch(ctx, b).Close()
	})
}

package schedule

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/provider"
	"labeltrail/internal/slicex"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// LogScan is how far the scan of a credential's delivery log has come.
type LogScan struct {
	LastBegan time.Time // of the last whole scan; zero if there was none
	Began     time.Time // of the one under way
	Cursor    string
}

// LogScan returns the scan that is under way, or else one that begins now.
func (s *Schedule) LogScan(ctx context.Context, a provider.Account) (scan LogScan, err error) {
	err = s.db.QueryRow(ctx, `SELECT max(scanned_at), coalesce(max(scan_began_at), now()), coalesce(max(scan_cursor), '') FROM lt_accounts`+isAccount,
		accountArgs(a)...).Scan(pg.NullTime(&scan.LastBegan), &scan.Began, &scan.Cursor)
	return scan, err
}

// SaveLogScan stores a scan's place.
func (s *Schedule) SaveLogScan(ctx context.Context, a provider.Account, scan LogScan) error {
	_, err := s.db.Exec(ctx, insertAccount+`, scanned_at, scan_began_at, scan_cursor) VALUES ($1, $2, $3, $4, $5, $6)`+
		onAccount+`scanned_at = $4, scan_began_at = $5, scan_cursor = $6`, accountArgs(a, pg.OrNull(scan.LastBegan), pg.OrNull(scan.Began), scan.Cursor)...)
	return err
}

// NoteAttempts stores a page of the delivery log, but for the deliveries that we have.
func (s *Schedule) NoteAttempts(ctx context.Context, platform timeline.Platform, attempts []provider.Attempt) error {
	type A = provider.Attempt
	_, err := s.db.Exec(ctx, `
		INSERT INTO lt_redeliveries AS r (delivery_id, attempt_id, first_at, succeeded)
		SELECT delivery_id, max(id), min(at), bool_or(succeeded)
		FROM unnest($2::text[], $3::bigint[], $4::timestamptz[], $5::boolean[]) n(delivery_id, id, at, succeeded)
		WHERE NOT EXISTS (SELECT FROM processed_events WHERE (event_id, platform, status) = (n.delivery_id, $1, 'done'))
		GROUP BY delivery_id
		ON CONFLICT (delivery_id) DO UPDATE SET first_at = least(r.first_at, EXCLUDED.first_at), succeeded = r.succeeded OR EXCLUDED.succeeded`,
		platform,
		slicex.Map(attempts, func(a *A) string { return a.DeliveryID }), slicex.Map(attempts, func(a *A) int64 { return a.ID }),
		slicex.Map(attempts, func(a *A) time.Time { return a.At }), slicex.Map(attempts, func(a *A) bool { return a.Succeeded }))
	return err
}

// TakeRedelivery returns an attempt at a delivery that never succeeded, or zero, and counts
// it as asked for. Each is asked for at most limit times.
func (s *Schedule) TakeRedelivery(ctx context.Context, platform timeline.Platform, limit int, backoff Backoff) (int64, error) {
	ids, err := pg.List(ctx, s.db, pgx.RowTo[int64], `
		UPDATE lt_redeliveries SET asked = asked + 1, not_before = now() + `+backoffAfter("$3", "asked + 1")+`
		WHERE delivery_id = (
			SELECT delivery_id FROM lt_redeliveries r
			WHERE NOT succeeded AND asked < $2 AND not_before <= now() AND first_at > now() - $4::interval
			  AND NOT EXISTS (SELECT FROM processed_events WHERE (event_id, platform, status) = (r.delivery_id, $1, 'done'))
			ORDER BY first_at LIMIT 1)
		RETURNING attempt_id`, platform, limit, backoff.waits(), store.RedeliveryWindow)
	if len(ids) == 0 {
		return 0, err
	}
	return ids[0], err
}

package schedule

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/provider"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// LastScan returns when the last whole scan of an account's delivery log began; zero if never.
func (s *Schedule) LastScan(ctx context.Context, a provider.Account) (time.Time, error) {
	var at time.Time
	err := s.db.QueryRow(ctx, `SELECT (SELECT scanned_at FROM lt_accounts`+isAccount+`)`, accountArgs(a)...).Scan(pg.NullTime(&at))
	return at, err
}

// SetLastScan records a whole scan of the delivery log.
func (s *Schedule) SetLastScan(ctx context.Context, a provider.Account, began time.Time) error {
	_, err := s.db.Exec(ctx, insertAccount+`, scanned_at) VALUES ($1, $2, $3, $4)`+onAccount+`scanned_at = $4`, accountArgs(a, began)...)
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
		pg.Column(attempts, func(a *A) string { return a.DeliveryID }), pg.Column(attempts, func(a *A) int64 { return a.ID }),
		pg.Column(attempts, func(a *A) time.Time { return a.At }), pg.Column(attempts, func(a *A) bool { return a.Succeeded }))
	return err
}

// TakeRedelivery returns an attempt at a delivery that never succeeded, or zero, and counts
// it as asked for. Each is asked for at most limit times, pause apart and four times
// longer each time.
func (s *Schedule) TakeRedelivery(ctx context.Context, platform timeline.Platform, limit int, pause time.Duration) (int64, error) {
	ids, err := pg.List(ctx, s.db, pgx.RowTo[int64], `
		UPDATE lt_redeliveries SET asked = asked + 1, not_before = now() + $3::interval * 4 ^ asked
		WHERE delivery_id = (
			SELECT delivery_id FROM lt_redeliveries r
			WHERE NOT succeeded AND asked < $2 AND not_before <= now() AND first_at > now() - $4::interval
			  AND NOT EXISTS (SELECT FROM processed_events WHERE (event_id, platform, status) = (r.delivery_id, $1, 'done'))
			ORDER BY first_at LIMIT 1)
		RETURNING attempt_id`, platform, limit, pause, store.RedeliveryWindow)
	if len(ids) == 0 {
		return 0, err
	}
	return ids[0], err
}

package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/slicex"
	"labeltrail/internal/timeline"
)

// takeOver ends an insert into processed_events: it takes a pending claim whose time
// has passed, and leaves any other alone.
const takeOver = `
	ON CONFLICT (event_id, platform) DO UPDATE
	SET status = EXCLUDED.status, expires_at = EXCLUDED.expires_at, holder = EXCLUDED.holder
	WHERE processed_events.status = 'pending' AND coalesce(processed_events.expires_at <= now(), true)`

func firstCopy(deliveries []timeline.Delivery, of timeline.Delivery) int {
	for i := range deliveries {
		if deliveries[i].ID == of.ID && deliveries[i].Platform == of.Platform {
			return i
		}
	}
	return -1
}

// queueClaimDone claims deliveries whose effects commit in the same transaction. Once
// the batch is sent, the outcomes say Stored for those taken and Repeat for the rest.
func queueClaimDone(b *pgx.Batch, deliveries []timeline.Delivery) []Outcome {
	outcomes := slices.Repeat([]Outcome{Repeat}, len(deliveries))
	var taken timeline.Delivery
	// In one order everywhere, or two batches could each hold a claim that the other waits for.
	claims := slicex.Map(deliveries, func(d *timeline.Delivery) [2]string { return [2]string{d.ID, string(d.Platform)} })
	slices.SortFunc(claims, func(a, b [2]string) int { return slices.Compare(a[:], b[:]) })
	claims = slices.Compact(claims)
	pg.Each(b, `INSERT INTO processed_events (event_id, platform) SELECT unnest($1::text[]), unnest($2::text[])`+takeOver+` RETURNING event_id, platform`,
		[]any{slicex.Map(claims, func(c *[2]string) string { return c[0] }), slicex.Map(claims, func(c *[2]string) string { return c[1] })},
		[]any{&taken.ID, (*string)(&taken.Platform)},
		func() { outcomes[firstCopy(deliveries, taken)] = Stored })
	return outcomes
}

// queueExplainRefusals turns Repeat into InProgress where the claim is only pending.
func queueExplainRefusals(b *pgx.Batch, deliveries []timeline.Delivery, outcomes []Outcome) {
	if !slices.Contains(outcomes, Repeat) {
		return
	}
	var pending timeline.Delivery
	pg.Each(b, `SELECT event_id, platform FROM processed_events WHERE event_id = ANY($1) AND status = 'pending'`,
		[]any{slicex.Map(deliveries, func(d *timeline.Delivery) string { return d.ID })},
		[]any{&pending.ID, (*string)(&pending.Platform)},
		func() {
			if i := firstCopy(deliveries, pending); i >= 0 {
				outcomes[i] = InProgress
			}
		})
}

// Claim is the right to handle a delivery that takes several transactions.
type Claim struct {
	id       string
	platform timeline.Platform
	holder   [16]byte
	ttl      time.Duration
}

// ErrClaimLost means that a claim ran out and was swept or taken over.
var ErrClaimLost = errors.New("the delivery's claim expired and is no longer ours")

// Claim commits a pending claim on a delivery. The Claim is good only with the outcome Stored.
func (s *Store) Claim(ctx context.Context, d timeline.Delivery, ttl time.Duration) (Claim, Outcome, error) {
	c := Claim{id: d.ID, platform: d.Platform, ttl: ttl}
	outcome := InProgress
	err := s.DB.Transact(ctx, func(tx pgx.Tx) error {
		err := tx.QueryRow(ctx, `
			INSERT INTO processed_events (event_id, platform, status, expires_at, holder)
			VALUES ($1, $2, 'pending', now() + $3::interval, gen_random_uuid())`+takeOver+` RETURNING holder`,
			c.id, c.platform, ttl).Scan(&c.holder)
		if !errors.Is(err, pgx.ErrNoRows) {
			outcome = Stored
			return err
		}
		// The refused insert has locked the row, so it is still there.
		done, err := pg.One[bool](ctx, tx, `SELECT status = 'done' FROM processed_events WHERE event_id = $1 AND platform = $2`, c.id, c.platform)
		if done {
			outcome = Repeat
		}
		return err
	})
	if err != nil {
		return Claim{}, "", fmt.Errorf("claim delivery: %w", err)
	}
	return c, outcome, nil
}

const stillHeld = ` WHERE event_id = $1 AND platform = $2 AND holder = $3 AND status = 'pending'`

// renew extends the claim and locks it, so that what else q writes is written by its holder.
func (c Claim) renew(ctx context.Context, q pg.Querier) error {
	return c.update(ctx, q, `expires_at = now() + $4::interval`, c.ttl)
}

func (c Claim) update(ctx context.Context, q pg.Querier, set string, args ...any) error {
	tag, err := q.Exec(ctx, `UPDATE processed_events SET `+set+stillHeld, append([]any{c.id, c.platform, c.holder}, args...)...)
	if err == nil && tag.RowsAffected() == 0 {
		return ErrClaimLost
	}
	return err
}

// Complete marks a claim done for ever, unless it is no longer ours.
func (s *Store) Complete(ctx context.Context, c Claim) error {
	return c.update(ctx, s.DB.Writes, `status = 'done', expires_at = NULL, holder = NULL`)
}

// Release gives a claim up so that a redelivery need not wait for it to expire.
func (s *Store) Release(ctx context.Context, c Claim) error {
	_, err := s.DB.Writes.Exec(ctx, `DELETE FROM processed_events`+stillHeld, c.id, c.platform, c.holder)
	return err
}

// SweepClaims removes pending claims that have expired, and returns how many.
func (s *Store) SweepClaims(ctx context.Context) (int64, error) {
	tag, err := s.DB.Exec(ctx, `DELETE FROM processed_events WHERE status = 'pending' AND expires_at <= now()`)
	return tag.RowsAffected(), err
}

// Incarnation names this copy of the claims. Any restore changes it: a physical one
// restarts the server, and a logical one makes or empties the table. So does a plain
// restart, which costs only a look-up the next time that a delivery is repeated.
func (s *Store) Incarnation(ctx context.Context) (string, error) {
	// Naming the table makes the query wait for a restore that has it locked.
	return pg.One[string](ctx, s.DB, `
		SELECT md5(concat_ws(' ', extract(epoch FROM pg_postmaster_start_time()), d.oid,
		           pg_relation_filenode('processed_events'), (SELECT 1 FROM processed_events LIMIT 0)))
		FROM pg_database d WHERE datname = current_database()`)
}

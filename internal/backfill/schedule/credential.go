package schedule

import (
	"context"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/provider"
)

const (
	insertAccount = `INSERT INTO lt_accounts AS a (host, installation, fingerprint`
	onAccount     = ` ON CONFLICT (host, installation, fingerprint) DO UPDATE SET `
	isAccount     = ` WHERE (host, installation, fingerprint) = ($1, $2, $3)`
)

func accountArgs(a provider.Account, more ...any) []any {
	return append([]any{a.Host, a.Installation, a.Fingerprint}, more...)
}

// maxWaiters bounds the connections that wait for a credential. Its holder needs a second
// one, so a pool full of waiters would never move.
const maxWaiters = 2

// WithAccount runs fn while no other process uses the credential. If another does, it
// waits for it, or with wait off reports false. A dead process's hold ends with its
// connection.
func (s *Schedule) WithAccount(ctx context.Context, a provider.Account, wait bool, fn func() error) (ran bool, err error) {
	if wait {
		if err := s.waiters.Acquire(ctx, 1); err != nil {
			return false, err
		}
		defer s.waiters.Release(1)
	}
	conn, err := s.db.Acquire(ctx)
	if err != nil {
		return false, err
	}
	defer conn.Release()
	key := int32(crc32.ChecksumIEEE(fmt.Append(nil, a)))
	lock := `SELECT pg_try_advisory_lock($1, $2)`
	if wait {
		lock = `SELECT true FROM pg_advisory_lock($1, $2)`
	}
	cleanup := context.WithoutCancel(ctx)
	if ran, err = pg.One[bool](ctx, conn, lock, pg.LockAccount, key); err != nil {
		_ = conn.Conn().Close(cleanup) // it may have been granted all the same
	}
	if !ran {
		return false, err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(cleanup, 5*time.Second)
		defer cancel()
		if _, err := conn.Exec(ctx, `SELECT pg_advisory_unlock($1, $2)`, pg.LockAccount, key); err != nil {
			_ = conn.Conn().Close(ctx)
		}
	}()
	return true, fn()
}

// Budget is what a credential may still spend.
type Budget struct {
	Left, Limit int           // both zero if unknown, or renewed since
	ResetIn     time.Duration // until it is renewed
	Wait        time.Duration // that the provider asked for
}

// Budget returns a credential's budget.
func (s *Schedule) Budget(ctx context.Context, a provider.Account) (Budget, error) {
	found, err := pg.List(ctx, s.db, pgx.RowToStructByPos[Budget], `
		SELECT points_left * (reset_at > now())::integer, points_limit * (reset_at > now())::integer,
		       greatest(reset_at, now()) - now(), greatest(not_before, now()) - now()
		FROM lt_accounts`+isAccount, accountArgs(a)...)
	if len(found) == 0 {
		return Budget{}, err
	}
	return found[0], err
}

// NoteUsage stores what a provider said of a credential's limit. With limited set, the
// credential rests for as long as it says, or else for a minute, doubled for each
// refusal in a row.
func (s *Schedule) NoteUsage(ctx context.Context, a provider.Account, u provider.Usage, limited *provider.RateLimitError) error {
	b := &pgx.Batch{}
	b.Queue(insertAccount+`, used_at) VALUES ($1, $2, $3, now())`+onAccount+`used_at = now(), strikes = (a.strikes + 1) * $4::boolean::integer`,
		accountArgs(a, limited != nil)...)
	if u.Limit > 0 {
		b.Queue(`UPDATE lt_accounts SET points_left = $4, points_limit = $5, reset_at = now() + $6::interval`+isAccount,
			accountArgs(a, u.Left, u.Limit, u.ResetIn)...)
	}
	if limited != nil {
		b.Queue(`
			UPDATE lt_accounts SET not_before = now() + CASE WHEN $4::interval > interval '0' THEN $4
				ELSE interval '1 minute' * 2 ^ least(greatest(strikes - 1, 0), 5) END`+isAccount, accountArgs(a, limited.Wait)...)
	}
	return s.db.SendBatch(ctx, b).Close()
}

// ReserveTurn reports whether a job should be queued for a credential: whether none has
// been queued, or has given a sign of life, within the lease.
func (s *Schedule) ReserveTurn(ctx context.Context, a provider.Account, lease time.Duration) (bool, error) {
	tag, err := s.db.Exec(ctx, insertAccount+`, turn_until) VALUES ($1, $2, $3, now() + $4::interval)`+
		onAccount+`turn_until = EXCLUDED.turn_until WHERE a.turn_until <= now()`, accountArgs(a, lease)...)
	return tag.RowsAffected() == 1, err
}

// ExtendTurn sets when the credential's next job may be queued.
func (s *Schedule) ExtendTurn(ctx context.Context, a provider.Account, lease time.Duration) error {
	_, err := s.db.Exec(ctx, `UPDATE lt_accounts SET turn_until = now() + $4::interval`+isAccount, accountArgs(a, lease)...)
	return err
}

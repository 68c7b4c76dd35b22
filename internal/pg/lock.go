package pg

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// The classes of advisory lock, chosen to be unlike those of programs that share the database.
const (
	LockSchema = 0x6c740000 + iota
	LockNames
	LockRepo
	LockAccount
)

// BriefWait is a statement that keeps the rest of a transaction from waiting long for any lock.
const BriefWait = `SET LOCAL lock_timeout = '250ms'`

// Transact runs fn in a transaction, and again for as long as it fails for want of a lock.
// Only half of the pool may be trying again, so those that are stuck crowd out no other.
func (d *DB) Transact(ctx context.Context, fn func(pgx.Tx) error) error {
	err := pgx.BeginTxFunc(ctx, d.Writes, pgx.TxOptions{BeginQuery: "BEGIN; " + BriefWait + "; " + RequireSchema}, fn)
	for Contended(err) {
		select {
		case d.retries <- struct{}{}:
		case <-ctx.Done():
			return err
		}
		_ = d.EndStalled(ctx, StallTime) // the next try meets any fault of the database itself
		err = pgx.BeginTxFunc(ctx, d.Writes, pgx.TxOptions{BeginQuery: "BEGIN; " + RequireSchema}, fn)
		<-d.retries
	}
	return err
}

// StallTime is how long a suspended process can keep a lock.
const StallTime = 30 * time.Second

// EndStalled ends this role's sessions that hold names or a repository, and have waited
// longer than limit for their client. PostgreSQL does that by itself between statements, but
// not for a client that stopped halfway through sending one or reading its rows.
func (d *DB) EndStalled(ctx context.Context, limit time.Duration) error {
	_, err := d.Writes.Exec(ctx, `
		SELECT pg_terminate_backend(pid) FROM pg_stat_activity a
		WHERE datname = current_database() AND usename = session_user AND wait_event_type = 'Client' AND state_change < now() - $1::interval
		  AND pid IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND classid IN ($2, $3))`, limit, uint32(LockNames), uint32(LockRepo))
	return err
}

package pg

import (
	"context"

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
	err := pgx.BeginTxFunc(ctx, d.Writes, pgx.TxOptions{BeginQuery: "BEGIN; " + BriefWait}, fn)
	for Contended(err) {
		select {
		case d.retries <- struct{}{}:
		case <-ctx.Done():
			return err
		}
		err = pgx.BeginFunc(ctx, d.Writes, fn)
		<-d.retries
	}
	return err
}

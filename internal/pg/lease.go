package pg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// LeaseTime is how long a silent process keeps a lease.
	LeaseTime = 20 * time.Second
	// LeaseRenewal leaves room for a few late renewals on a busy machine.
	LeaseRenewal = LeaseTime / 5
)

// Lease is the sole right to some work, across processes.
//
// It is an advisory lock on a session that PostgreSQL ends once it has been idle for the
// lease's time. So a process that dies frees it at once, and one that is suspended or cut
// off frees it a little later. It writes nothing, and those who wait are served in order.
type Lease struct {
	mu   sync.Mutex
	conn *pgx.Conn
	lose context.CancelCauseFunc
}

var (
	// ErrLeaseHeld means that another process has the lease.
	ErrLeaseHeld = errors.New("another process has the lease")
	// ErrLeaseLost means that the lease ran out, and another process may have done the work.
	ErrLeaseLost = errors.New("this process stood still or lost its connection, and another may have taken over its work: try again")
)

// processName is how others see this process while it holds or awaits a lease.
var processName = sync.OnceValue(func() string {
	host, _ := os.Hostname() // the pid alone still helps
	return fmt.Sprintf("%s pid %d on %s", applicationName, os.Getpid(), host)
})

// WithLease runs fn with a lease, or returns ErrLeaseHeld after waiting for it. If the lease
// runs out, fn's context ends and the error is ErrLeaseLost.
func (d *DB) WithLease(ctx context.Context, class, key int32, wait time.Duration, fn func(context.Context, *Lease) error) error {
	conn, err := d.Acquire(ctx)
	if err != nil {
		return err
	}
	// Also after an error, since the lock may have been granted just as the wait ended.
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		if _, err := conn.Exec(ctx, `SELECT pg_advisory_unlock_all(); RESET application_name; RESET idle_session_timeout`); err != nil {
			_ = conn.Conn().Close(ctx)
		}
		conn.Release()
	}()
	_, err = conn.Exec(ctx, `
		SELECT set_config('application_name', $3, false), set_config('idle_session_timeout', $4, false),
		       set_config('lock_timeout', $5, true), pg_advisory_lock($1, $2)`,
		class, key, processName(), fmt.Sprint(LeaseTime.Milliseconds()), fmt.Sprint(wait.Milliseconds()))
	if Contended(err) {
		return ErrLeaseHeld
	}
	if err != nil {
		return err
	}

	leased, lose := context.WithCancelCause(ctx)
	lease := &Lease{conn: conn.Conn(), lose: lose}
	var renewing sync.WaitGroup
	defer renewing.Wait()
	defer lose(nil)
	renewing.Go(func() { lease.keep(leased) })
	if err = fn(leased, lease); err != nil && errors.Is(context.Cause(leased), ErrLeaseLost) {
		return ErrLeaseLost
	}
	return err
}

func (l *Lease) keep(ctx context.Context) {
	for {
		select {
		case <-time.After(LeaseRenewal):
			_ = l.Renew(ctx) // a failure ends ctx
		case <-ctx.Done():
			return
		}
	}
}

// Renew proves that the lease has been held all along. Call it before storing something
// that a process which took over may know better.
func (l *Lease) Renew(ctx context.Context) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	ping, cancel := context.WithTimeout(context.WithoutCancel(ctx), LeaseTime)
	defer cancel()
	if l.conn.Ping(ping) != nil {
		l.lose(ErrLeaseLost)
	}
	return context.Cause(ctx)
}

// The jobs that one process at a time may do, as keys under LockSchema.
const (
	Migrating = iota
	Importing
	Writing // shared by the transactions that write, and taken by a migration
)

// Exclusively runs fn under a lease on a job, and calls waiting if another process has it.
func (d *DB) Exclusively(ctx context.Context, job int32, waiting func(), fn func(context.Context) error) error {
	for waiting = sync.OnceFunc(waiting); ; waiting() {
		// Each wait is short, since an index built concurrently waits for a blocked statement.
		err := d.WithLease(ctx, LockSchema, job, 500*time.Millisecond, func(ctx context.Context, _ *Lease) error { return fn(ctx) })
		if !errors.Is(err, ErrLeaseHeld) {
			return err
		}
	}
}

package schedule

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/provider"
)

const (
	// LeaseTime is how long a silent process keeps a credential.
	LeaseTime = 20 * time.Second
	// renewalsPerLease leaves room for a few late renewals on a busy machine.
	renewalsPerLease = 5
	// leaseWait is how long WithLease stands in line.
	leaseWait = 2 * time.Second
)

// Lease is the sole use of a credential, across processes.
//
// It is an advisory lock on a session that PostgreSQL ends once it has been idle for the
// lease's time. So a process that dies frees it at once, and one that is suspended or cut
// off frees it a little later. It writes nothing, and those who wait are served in order.
type Lease struct {
	mu   sync.Mutex
	conn *pgx.Conn
	lose context.CancelCauseFunc
}

// ErrLeaseLost means that the lease ran out, and another process may have done the work.
var ErrLeaseLost = errors.New("the lease on the credential ran out while this process stood still")

// BusyError means that another process has the credential.
type BusyError struct{ Holder string }

func (e *BusyError) Error() string { return "the credential is in use by " + e.Holder }

// processName is how others see this process while it holds or awaits a lease.
var processName = sync.OnceValue(func() string {
	host, _ := os.Hostname() // the pid alone still helps
	return fmt.Sprintf("labeltrail pid %d on %s", os.Getpid(), host)
})

// leaseKey must not change: a released replica takes the same lock.
func leaseKey(a provider.Account) int32 {
	return int32(crc32.ChecksumIEEE(fmt.Appendf(nil, "{%s %d %s}", a.Host, a.Installation, a.Fingerprint)))
}

// WithLease runs fn with a credential's lease, or returns a *BusyError after a short wait
// for it. If the lease runs out, fn's context ends and the error is ErrLeaseLost.
func (s *Schedule) WithLease(ctx context.Context, a provider.Account, fn func(context.Context, *Lease) error) error {
	conn, err := s.db.Acquire(ctx)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, `
		SELECT set_config('application_name', $3, false), set_config('idle_session_timeout', $4, false),
		       set_config('lock_timeout', $5, true), pg_advisory_lock($1, $2)`,
		pg.LockAccount, leaseKey(a), processName(), fmt.Sprint(LeaseTime.Milliseconds()), fmt.Sprint(leaseWait.Milliseconds()))
	release := func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		if _, err := conn.Exec(ctx, `SELECT pg_advisory_unlock_all(); RESET application_name; RESET idle_session_timeout`); err != nil {
			_ = conn.Conn().Close(ctx)
		}
		conn.Release()
	}
	if err != nil {
		release() // the lock may have been granted just as the wait ended
		if pg.Contended(err) {
			return s.busy(ctx, a)
		}
		return err
	}
	defer release()

	leased, lose := context.WithCancelCause(ctx)
	lease := &Lease{conn: conn.Conn(), lose: lose}
	var renewing sync.WaitGroup
	defer renewing.Wait()
	defer lose(nil)
	renewing.Go(func() { lease.keep(leased, LeaseTime/renewalsPerLease) })
	if err = fn(leased, lease); err != nil && errors.Is(context.Cause(leased), ErrLeaseLost) {
		return ErrLeaseLost
	}
	return err
}

func (l *Lease) keep(ctx context.Context, every time.Duration) {
	for {
		select {
		case <-time.After(every):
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

// LeaseStatus is a credential that a process is using.
type LeaseStatus struct {
	Host       string   `json:"host" doc:"Empty during a credential's first use, as is its name."`
	Credential string   `json:"credential"`
	Holder     string   `json:"holder"`
	Stalled    bool     `json:"stalled" doc:"The holder has stopped renewing the lease, which then runs out."`
	Waiting    []string `json:"waiting" doc:"The processes in line for it."`
	key        int32
}

// QueueLeases queues the queries for the leases that are held just now.
func QueueLeases(b *pgx.Batch, leases *[]LeaseStatus) {
	*leases = []LeaseStatus{}
	var l LeaseStatus
	pg.Each(b, `
		SELECT objid::integer, max(application_name) FILTER (WHERE granted),
		       coalesce(bool_or(granted AND state_change < now() - $2::interval), false),
		       coalesce(array_agg(application_name ORDER BY waitstart) FILTER (WHERE NOT granted), '{}')
		FROM pg_locks l JOIN pg_stat_activity a ON (a.pid, a.datid) = (l.pid, l.database)
		WHERE locktype = 'advisory' AND classid = $1 AND datname = current_database()
		GROUP BY objid HAVING bool_or(granted) ORDER BY objid`,
		[]any{uint32(pg.LockAccount), 2 * LeaseTime / renewalsPerLease},
		[]any{&l.key, &l.Holder, &l.Stalled, &l.Waiting}, func() { *leases = append(*leases, l) })
	var a provider.Account
	var name string
	pg.Each(b, `SELECT host, installation, fingerprint, `+CredentialName+` FROM lt_accounts`, nil, []any{&a.Host, &a.Installation, &a.Fingerprint, &name}, func() {
		if i := indexOfLease(*leases, a); i >= 0 {
			(*leases)[i].Host, (*leases)[i].Credential = a.Host, name
		}
	})
}

func indexOfLease(leases []LeaseStatus, a provider.Account) int {
	key := leaseKey(a)
	return slices.IndexFunc(leases, func(l LeaseStatus) bool { return l.key == key })
}

func (s *Schedule) busy(ctx context.Context, a provider.Account) error {
	var leases []LeaseStatus
	b := &pgx.Batch{}
	QueueLeases(b, &leases)
	if err := s.db.SendBatch(ctx, b).Close(); err != nil {
		return err
	}
	if i := indexOfLease(leases, a); i >= 0 {
		return &BusyError{leases[i].Holder}
	}
	return &BusyError{"another process"}
}

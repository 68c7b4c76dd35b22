package schedule

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/provider"
)

// LeaseTime is how long a silent process keeps a credential.
const LeaseTime = pg.LeaseTime

// Lease is the sole use of a credential, across processes.
type Lease = pg.Lease

// ErrLeaseLost means that the lease ran out, and another process may have done the work.
var ErrLeaseLost = pg.ErrLeaseLost

// leaseWait is how long WithLease stands in line.
const leaseWait = 2 * time.Second

// BusyError means that another process has the credential.
type BusyError struct{ Holder string }

func (e *BusyError) Error() string { return "the credential is in use by " + e.Holder }

// leaseKey must not change: a released replica takes the same lock.
func leaseKey(a provider.Account) int32 {
	return int32(crc32.ChecksumIEEE(fmt.Appendf(nil, "{%s %d %s}", a.Host, a.CredentialKey, a.Fingerprint)))
}

// WithLease runs fn with a credential's lease, or returns a *BusyError after a short wait
// for it. If the lease runs out, fn's context ends and the error is ErrLeaseLost.
func (s *Schedule) WithLease(ctx context.Context, a provider.Account, fn func(context.Context, *Lease) error) error {
	err := s.db.WithLease(ctx, pg.LockAccount, leaseKey(a), leaseWait, func(ctx context.Context, lease *Lease) error {
		if _, err := s.db.Exec(ctx, pg.RequireSchema); err != nil { // it could store nothing, so it leaves the credential to a newer release
			return err
		}
		return fn(ctx, lease)
	})
	if errors.Is(err, pg.ErrLeaseHeld) {
		return s.busy(ctx, a)
	}
	return err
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
		[]any{uint32(pg.LockAccount), 2 * pg.LeaseRenewal},
		[]any{&l.key, &l.Holder, &l.Stalled, &l.Waiting}, func() { *leases = append(*leases, l) })
	var a provider.Account
	var name string
	pg.Each(b, `SELECT host, installation, fingerprint, `+CredentialName+` FROM lt_accounts`, nil, []any{&a.Host, &a.CredentialKey, &a.Fingerprint, &name}, func() {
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

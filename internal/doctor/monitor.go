package doctor

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"labeltrail/internal/backfill"
	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/config"
	"labeltrail/internal/provider"
)

// A Monitor checks again this often, and sooner while something is broken.
const recheckEvery, recheckBrokenEvery = 15 * time.Minute, time.Minute

// Monitor makes the credential checks for a server, at its start and from time to time.
type Monitor struct {
	reads    *backfill.Service
	settings config.Settings

	mu     sync.Mutex
	failed [][]Check // by source
}

// NewMonitor returns a monitor of the credentials that reads uses.
func NewMonitor(reads *backfill.Service, settings config.Settings) *Monitor {
	return &Monitor{reads: reads, settings: settings, failed: make([][]Check, len(reads.Sources))}
}

// Run logs each check that begins to fail, until ctx ends.
func (m *Monitor) Run(ctx context.Context) {
	var wg sync.WaitGroup
	for i := range m.reads.Sources {
		wg.Go(func() {
			for ctx.Err() == nil {
				select {
				case <-time.After(m.check(ctx, i)):
				case <-ctx.Done():
				}
			}
		})
	}
	wg.Wait()
}

// check returns how long to wait before the next.
func (m *Monitor) check(ctx context.Context, source int) time.Duration {
	var missedTurn error
	checks, _ := checkCredential(ctx, m.reads.Sources[source], m.settings, func(ctx context.Context, account provider.Account, ask func(context.Context) error) error {
		answer, err := m.betweenReads(ctx, account, ask)
		missedTurn = cmp.Or(missedTurn, err)
		return cmp.Or(err, answer)
	})
	if missedTurn != nil || ctx.Err() != nil {
		return 5 * time.Second // that says nothing of the credential
	}
	// Rate limits pass by themselves, and `status` and the home page show them as they stand.
	failed := slices.DeleteFunc(checks, func(c Check) bool { return !c.Failed() || c.passing })

	m.mu.Lock()
	before := m.failed[source]
	m.failed[source] = failed
	m.mu.Unlock()
	for _, c := range failed {
		if !slices.ContainsFunc(before, func(b Check) bool { return b.Name == c.Name && b.Status == c.Status }) {
			level := map[provider.Status]slog.Level{provider.Broken: slog.LevelError, provider.Warning: slog.LevelWarn}[c.Status]
			m.reads.Log.Log(ctx, level, "a check failed", "host", c.Subject, "check", c.Name, "detail", c.Detail, "fix", c.Fix)
		}
	}
	if len(before) > 0 && len(failed) == 0 {
		m.reads.Log.Info("the checks pass again", "host", before[0].Subject)
	}
	if slices.ContainsFunc(failed, Check.Broken) {
		return recheckBrokenEvery
	}
	return recheckEvery
}

var errResting = errors.New("the provider has told the credential to wait")

// betweenReads keeps to the rules of reads: one request at a time, and none during a wait.
// answer is ask's error, and err is why it was not called.
func (m *Monitor) betweenReads(ctx context.Context, account provider.Account, ask func(context.Context) error) (answer, err error) {
	err = m.reads.Schedule.WithLease(ctx, account, func(ctx context.Context, _ *schedule.Lease) error {
		if budget, err := m.reads.Schedule.Budget(ctx, account); err != nil || budget.Wait > 0 {
			return cmp.Or(err, errResting)
		}
		answer = atOnce(ctx, account, ask)
		if limit, ok := errors.AsType[*provider.RateLimitError](answer); ok {
			return m.reads.Schedule.NoteUsage(ctx, account, provider.Usage{}, limit)
		}
		return nil
	})
	return answer, err
}

// FailedChecks returns the checks of credentials that failed when last made, and those of
// webhooks and alerts that fail now. They may name private things.
func (m *Monitor) FailedChecks(ctx context.Context) []Check {
	m.mu.Lock()
	credentials := slices.Concat(m.failed...)
	m.mu.Unlock()
	checks := slices.Concat(credentials, checkWebhooks(ctx, m.reads.Store, m.settings), checkAlerts(ctx, m.reads.Store, m.settings))
	return slices.DeleteFunc(checks, func(c Check) bool { return !c.Failed() })
}

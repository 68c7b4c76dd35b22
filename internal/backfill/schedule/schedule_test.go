package schedule

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/provider"
	"labeltrail/internal/store"
	"labeltrail/internal/testrig"
	"labeltrail/internal/timeline"
)

func TestMain(m *testing.M) { testrig.Main(m) }

var token = provider.Account{Host: "github.com", CredentialKey: provider.AnyKey, Fingerprint: "token-1"}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newSchedule(t *testing.T) *Schedule {
	t.Parallel()
	db, err := pg.Open(t.Context(), testrig.Database(t))
	must(t, err)
	t.Cleanup(db.Close)
	must(t, store.New(db, time.Minute).Migrate(t.Context()))
	return New(store.New(db, time.Minute))
}

func TestLeaseNamesItsHolderAndThoseInLine(t *testing.T) {
	s := newSchedule(t)
	must(t, s.NoteUsage(t.Context(), token, provider.Usage{}, nil))
	me, other := fmt.Sprint("pid ", os.Getpid()), token
	other.Fingerprint = "token-2"
	idle := func(context.Context, *Lease) error { return nil }
	must(t, s.WithLease(t.Context(), token, func(ctx context.Context, _ *Lease) error {
		second := make(chan error)
		go func() { second <- s.WithLease(ctx, token, idle) }()
		testrig.Eventually(t, time.Minute, "the second to stand in line", func() bool {
			var leases []LeaseStatus
			b := &pgx.Batch{}
			QueueLeases(b, &leases)
			must(t, s.db.SendBatch(ctx, b).Close())
			return leases[0].Credential == "token-1" && !leases[0].Stalled && strings.Contains(strings.Join(leases[0].Waiting, ""), me)
		})
		if busy, ok := errors.AsType[*BusyError](<-second); !ok || !strings.Contains(busy.Holder, me) {
			t.Errorf("the second got %v", busy)
		}
		return s.WithLease(ctx, other, idle)
	}))
	must(t, s.WithLease(t.Context(), token, idle))
	for _, conn := range s.db.AcquireAllIdle(t.Context()) {
		got, err := pg.One[string](t.Context(), conn, `SELECT current_setting('idle_session_timeout') || ' ' || current_setting('application_name')`)
		if conn.Release(); got != "0 labeltrail" {
			t.Errorf("a pooled connection is left with %q (%v)", got, err)
		}
	}
}

func TestLostLeaseEndsTheWork(t *testing.T) {
	s := newSchedule(t)
	err := s.WithLease(t.Context(), token, func(ctx context.Context, _ *Lease) error {
		_, err := s.db.Exec(ctx, `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = current_database() AND application_name LIKE 'labeltrail pid%'`)
		must(t, err)
		<-ctx.Done()
		return ctx.Err()
	})
	if !errors.Is(err, ErrLeaseLost) {
		t.Errorf("got %v", err)
	}
}

func TestLimitThatNamesNoWaitBacksOff(t *testing.T) {
	s := newSchedule(t)
	for _, minutes := range []float64{1, 2, 4, 8, 16, 32, 32, 0, 1} {
		limit := &provider.RateLimitError{}
		if minutes == 0 {
			must(t, s.NoteUsage(t.Context(), token, provider.Usage{}, nil)) // a success ends the run of refusals
			continue
		}
		must(t, s.NoteUsage(t.Context(), token, provider.Usage{}, limit))
		budget, err := s.Budget(t.Context(), token)
		if must(t, err); budget.Wait.Round(time.Minute).Minutes() != minutes {
			t.Errorf("the wait is %s, want %g minutes", budget.Wait, minutes)
		}
	}
}

func TestStaleCheckpointIsRefused(t *testing.T) {
	s, ctx := newSchedule(t), t.Context()
	repo, err := s.store.ApplyCatalogue(ctx, time.Now(), "acme/widgets", provider.Catalogue{Repo: timeline.Repo{Platform: timeline.GitHub, RepoKey: timeline.RepoKey{Host: "github.com", ID: 1}, FullName: "acme/widgets"}})
	must(t, err)
	run, err := s.RequestRun(ctx, repo.ID, Request{}, time.Hour)
	must(t, err)
	stale := run
	run.Phase, run.Cursor = Listing, "page 2"
	must(t, s.SaveRun(ctx, &run))
	stale.Phase, stale.Watermark = Done, time.Now()
	if err := s.FinishRun(ctx, &stale); !errors.Is(err, ErrRunMoved) {
		t.Errorf("a stale run finished with %v", err)
	}
	joined, err := s.RequestRun(ctx, repo.ID, Request{}, time.Hour)
	if must(t, err); joined.ID != run.ID || joined.Cursor != "page 2" || joined.Kind != Full {
		t.Errorf("the next request got %+v, want the same full run, with no watermark stored", joined)
	}
}

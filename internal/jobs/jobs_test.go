package jobs_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"labeltrail/internal/jobs"
	"labeltrail/internal/pg"
	"labeltrail/internal/store"
	"labeltrail/internal/testrig"
)

func TestMain(m *testing.M) { testrig.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dbURL string) *pg.DB {
	db, err := pg.Open(t.Context(), dbURL)
	must(t, err)
	t.Cleanup(db.Close)
	return db
}

func exec(t *testing.T, db *pg.DB, sql string) {
	t.Helper()
	_, err := db.Exec(t.Context(), sql)
	must(t, err)
}

type ping struct{}

func (ping) Kind() string { return "labeltrail_ping" }

// run migrates, starts a runner, and returns once it has led, and worked a periodic job.
func run(t *testing.T, db *pg.DB) {
	must(t, store.New(db, time.Minute).Migrate(t.Context()))
	worked := make(chan bool, 2)
	runner := jobs.New(db, slog.New(slog.NewTextHandler(t.Output(), nil)))
	jobs.Handle(runner, time.Minute, func(_ context.Context, _ *river.Job[ping]) error {
		worked <- true
		return nil
	})
	runner.Every(time.Hour, jobs.Queue, ping{})
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	var running sync.WaitGroup
	running.Go(func() {
		if err := runner.Run(ctx); err != nil {
			t.Error(err)
		}
		stop()
	})
	t.Cleanup(running.Wait)
	select {
	case <-worked:
	case <-ctx.Done():
		t.Fatal("no job was worked")
	}
}

// foreignJobs are what River's leader would delete, rescue and schedule at once.
const foreignJobs = `
	INSERT INTO public.river_job (kind, args, max_attempts, state, attempted_at, scheduled_at, finalized_at)
	SELECT 'send_mail', '{}', 3, state::river_job_state, old, old, CASE WHEN state IN ('completed', 'discarded') THEN old END
	FROM unnest('{available,scheduled,running,completed,discarded}'::text[]) state, (SELECT now() - interval '30 days') t(old)`

func TestAnotherProgramsJobsAreLeftAlone(t *testing.T) {
	t.Parallel()
	db := open(t, testrig.Database(t))
	migrator, err := rivermigrate.New(riverpgxv5.New(db.Pool), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	must(t, err)
	_, err = migrator.Migrate(t.Context(), rivermigrate.DirectionUp, nil)
	must(t, err)
	exec(t, db, foreignJobs)
	theirs := func() string {
		text, err := pg.One[string](t.Context(), db, `
			SELECT concat((SELECT count(*) FROM public.river_leader), ' leaders; ', string_agg(state || ' ' || xmin, ', ' ORDER BY id))
			FROM public.river_job WHERE kind = 'send_mail'`)
		must(t, err)
		return text
	}
	before := theirs()
	run(t, db)
	if after := theirs(); after != before {
		t.Errorf("their tables had %s, and now have %s", before, after)
	}
}

// withRole returns the URL of a role that may only create tables in public.
func withRole(t *testing.T, dbURL string) string {
	role := "role_" + strings.ToLower(rand.Text())
	exec(t, open(t, dbURL), `CREATE ROLE `+role+`; GRANT CREATE ON SCHEMA public TO `+role)
	return withOption(t, dbURL, "role", role)
}

func withOption(t *testing.T, dbURL, name, value string) string {
	u, err := url.Parse(dbURL)
	must(t, err)
	query := u.Query()
	query.Set(name, value)
	u.RawQuery = query.Encode()
	return u.String()
}

func TestRoleThatMayNotMakeASchemaIsToldHowToGetOne(t *testing.T) {
	t.Parallel()
	dbURL := testrig.Database(t)
	db := open(t, withRole(t, dbURL))
	must(t, store.New(db, time.Minute).Migrate(t.Context()))
	err := jobs.New(db, slog.New(slog.DiscardHandler)).Run(t.Context())
	fix := strings.Split(fmt.Sprint(err), "`")
	if len(fix) != 3 {
		t.Fatalf("got %v", err)
	}
	exec(t, open(t, dbURL), fix[1])
	run(t, db)
}

func TestTwoInstallationsInOneDatabaseEachLead(t *testing.T) {
	t.Parallel()
	dbURL := testrig.Database(t)
	first := open(t, dbURL)
	exec(t, first, `CREATE SCHEMA trail`)
	run(t, first)
	run(t, open(t, withOption(t, dbURL, "search_path", "trail")))
}

func TestALeaseLostAtTheStartIsTakenAgain(t *testing.T) {
	t.Parallel()
	dbURL := testrig.Database(t)
	must(t, store.New(open(t, dbURL), time.Minute).Migrate(t.Context()))
	proxy := testrig.Proxy(t, dbURL)
	// The look for the jobs' schema hangs, and meanwhile the lease's connection is cut.
	proxy.OnSend("to_regnamespace(name) IS NULL", func() testrig.Verdict {
		proxy.OnSend("-- ping", func() testrig.Verdict { return testrig.Drop })
		<-t.Context().Done()
		return testrig.Drop
	})
	run(t, open(t, proxy.URL()))
}

func TestALockWaitThatRunsOutAtTheStartIsTriedAgain(t *testing.T) {
	t.Parallel()
	dbURL := testrig.Database(t)
	db := open(t, dbURL)
	must(t, store.New(db, time.Minute).Migrate(t.Context()))
	_, err := db.JobSchema(t.Context())
	must(t, err)
	holder, err := db.Begin(t.Context())
	must(t, err)
	_, err = holder.Exec(t.Context(), `LOCK labeltrail_jobs.river_migration`)
	must(t, err)
	var holding sync.WaitGroup
	t.Cleanup(holding.Wait)
	holding.Go(func() {
		defer func() { _ = holder.Rollback(context.Background()) }()
		// The lock is held until someone has waited for it and given up.
		const waiter = `EXISTS (SELECT FROM pg_locks WHERE pg_backend_pid() = ANY (pg_blocking_pids(pid)) AND NOT granted)`
		if _, err := holder.Exec(t.Context(), `DO $$ BEGIN
			WHILE NOT `+waiter+` LOOP PERFORM pg_sleep(0.01); END LOOP;
			WHILE `+waiter+` LOOP PERFORM pg_sleep(0.01); END LOOP; END $$`); err != nil {
			t.Error(err)
		}
	})
	run(t, open(t, withOption(t, dbURL, "lock_timeout", "200ms")))
}

// River gives up on a start that stalls for 5 s, as that of a suspended process does, with an error of no type.
func TestAStartThatStallsIsTriedAgain(t *testing.T) {
	t.Parallel()
	proxy := testrig.Proxy(t, testrig.Database(t))
	stalled := proxy.OnSend("river_control", func() testrig.Verdict { // its last LISTEN
		time.Sleep(6 * time.Second)
		return testrig.Forward
	})
	run(t, open(t, proxy.URL()))
	select {
	case <-stalled:
	case <-time.After(testrig.Patience):
		t.Error("the start never stalled")
	}
}

func TestAStartThatPostgreSQLRefusesIsAnError(t *testing.T) {
	t.Parallel()
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	unmigrated := open(t, testrig.Database(t))
	err := jobs.New(unmigrated, slog.New(slog.DiscardHandler)).Run(ctx)
	if err == nil || !strings.Contains(err.Error(), `"lt_repos" does not exist`) {
		t.Errorf("got %v", err)
	}
}

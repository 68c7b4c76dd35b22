package backfill_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"labeltrail/internal/backfill"
	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/config"
	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/pg"
	"labeltrail/internal/query"
	"labeltrail/internal/server"
	"labeltrail/internal/store"
	"labeltrail/internal/testrig"
	"labeltrail/internal/testrig/scene"
	"labeltrail/internal/timeline"
)

func TestMain(m *testing.M) { testrig.Main(m) }

const hookSecret = "a secret for tests"

// rig is a seeded scene, a fake GitHub that serves it, and the service in this process.
type rig struct {
	*testing.T
	*scene.Scene
	hub         *fakegithub.Server
	store       *store.Store
	env         []string
	credentials []string
}

func seeded(t *testing.T, b fakegithub.Behaviour) *rig {
	return newRig(t, fakegithub.Options{Behaviour: b})
}

// newRig signs in as an App if o has an AppID.
func newRig(t *testing.T, o fakegithub.Options) *rig {
	t.Parallel()
	r := &rig{T: t, Scene: scene.New(t, testrig.Database(t))}
	o.Courier, o.Secret = r.Courier, hookSecret
	r.credentials = []string{"GITHUB_TOKEN=" + fakegithub.Token}
	if o.AppID != 0 {
		public, private := fakegithub.AppKey()
		o.AppKey, r.credentials = public, []string{fmt.Sprint("GITHUB_APP_ID=", o.AppID), "GITHUB_PRIVATE_KEY=" + private}
	}
	var err error
	r.hub, err = fakegithub.New(r.World, o)
	r.must(err)
	api := httptest.NewServer(r.hub)
	t.Cleanup(api.Close)
	r.env = []string{"DATABASE_URL=" + r.DBURL, "GITHUB_API_URL=" + api.URL + "/api/v3", "GITHUB_WEBHOOK_SECRET=" + hookSecret, "LISTEN_ADDR=127.0.0.1:0"}
	_, r.store = r.connect()
	r.must(r.store.Migrate(t.Context()))
	r.Truth = func() forge.Truth { return r.hub.Truth() }
	r.Seed(forge.RepoSettings{})
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) settings(env ...string) config.Settings {
	values := map[string]string{}
	for _, pair := range slices.Concat(r.env, env) {
		name, value, _ := strings.Cut(pair, "=")
		values[name] = value
	}
	settings, err := config.Load(func(name string) string { return values[name] })
	r.must(err)
	return settings
}

// connect opens the database as a process with these settings would.
func (r *rig) connect(env ...string) (config.Settings, *store.Store) {
	settings := r.settings(env...)
	db, err := pg.Open(r.Context(), settings.DatabaseURL)
	r.must(err)
	r.Cleanup(db.Close)
	return settings, store.New(db, settings.Window)
}

// serve starts a replica with no credentials, unless env has them, and sends webhooks to it.
func (r *rig) serve(env ...string) *server.Server {
	settings, db := r.connect(env...)
	srv, err := server.Listen(settings, db, slog.New(slog.NewTextHandler(r.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})), "test")
	r.must(err)
	var running sync.WaitGroup
	running.Go(func() {
		if err := srv.Run(r.Context()); err != nil {
			r.Error(err)
		}
	})
	r.Cleanup(running.Wait)
	r.Courier.SetURLs(srv.URL + "/webhooks/github")
	return srv
}

// service is what a command has.
func (r *rig) service() *backfill.Service {
	service, err := backfill.New(r.settings(r.credentials...), r.store, slog.New(slog.DiscardHandler))
	r.must(err)
	return service
}

func refOf(repo *forge.Repo) timeline.Ref {
	return timeline.Ref{Platform: timeline.GitHub, FullName: repo.FullName()}
}

func (r *rig) tryBackfill(ctx context.Context, req schedule.Request) (schedule.Run, error) {
	run, _, err := r.service().Backfill(ctx, refOf(r.Repo), req, backfill.Progress{Stepped: func(schedule.Run) {}, Waiting: func(time.Duration, error) {}})
	return run, err
}

// read does what the backfill command does, and must succeed.
func (r *rig) read(req schedule.Request) store.Counts {
	r.Helper()
	ctx, cancel := context.WithTimeout(r.Context(), testrig.Patience)
	defer cancel()
	run, err := r.tryBackfill(ctx, req)
	r.must(err)
	return run.Counts
}

func (r *rig) backfill() store.Counts {
	r.Helper()
	return r.read(schedule.Request{})
}

func (r *rig) status() query.Status {
	status, err := query.New(r.store).Status(r.Context(), 0)
	r.must(err)
	return status
}

const (
	rowsSQL  = `SELECT action, label_name, actor_login, state FROM label_events ORDER BY "timestamp", seq, id`
	countSQL = `SELECT count(*) FROM label_events`
)

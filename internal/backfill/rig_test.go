package backfill_test

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/backfill"
	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/config"
	"labeltrail/internal/fake/audit"
	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/pg"
	"labeltrail/internal/query"
	"labeltrail/internal/server"
	"labeltrail/internal/store"
	"labeltrail/internal/testrig"
	"labeltrail/internal/timeline"
)

func TestMain(m *testing.M) { testrig.Main(m) }

const (
	hookSecret = "a secret for tests"
	// patience is how long a test waits for something that must happen, on a busy machine.
	patience = 2 * time.Minute
)

var appKey = sync.OnceValues(func() (*rsa.PrivateKey, error) { return rsa.GenerateKey(rand.Reader, 2048) })

// rig is a fake GitHub with acme/widgets, a database, and the service in this process. The
// world's clock stands two days in the past, so any read covers the deliveries before it.
type rig struct {
	*testing.T
	world       *forge.World
	courier     *forge.Courier
	hub         *fakegithub.Server
	dbURL       string
	store       *store.Store
	env         []string
	credentials []string

	owner, ann, bob *forge.Account
	repo            *forge.Repo
	bug, docs       *forge.Label
}

func seeded(t *testing.T, b fakegithub.Behaviour) *rig {
	return newRig(t, fakegithub.Options{Behaviour: b})
}

// newRig signs in as an App if o has an AppID.
func newRig(t *testing.T, o fakegithub.Options) *rig {
	t.Parallel()
	r := &rig{T: t, world: forge.New(), courier: forge.NewCourier(forge.Policy{}), dbURL: testrig.Database(t)}
	t.Cleanup(r.courier.Close)
	r.world.Clock.Set(time.Now().Add(-48 * time.Hour).Truncate(time.Second))
	o.Courier, o.Secret = r.courier, hookSecret
	r.credentials = []string{"GITHUB_TOKEN=" + fakegithub.Token}
	if o.AppID != 0 {
		key, err := appKey()
		r.must(err)
		text := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
		o.AppKey, r.credentials = &key.PublicKey, []string{fmt.Sprint("GITHUB_APP_ID=", o.AppID), "GITHUB_PRIVATE_KEY=" + string(text)}
	}
	var err error
	r.hub, err = fakegithub.New(r.world, o)
	r.must(err)
	api := httptest.NewServer(r.hub)
	t.Cleanup(api.Close)
	r.env = []string{"DATABASE_URL=" + r.dbURL, "GITHUB_API_URL=" + api.URL + "/api/v3", "GITHUB_WEBHOOK_SECRET=" + hookSecret, "LISTEN_ADDR=127.0.0.1:0"}
	_, r.store = r.connect()
	r.must(r.store.Migrate(t.Context()))

	w := r.world
	r.owner, r.ann, r.bob = w.NewAccount("acme", forge.Org), w.NewAccount("ann", forge.User), w.NewAccount("bob", forge.User)
	w.SetMembers(r.owner, r.ann)
	r.repo = w.NewRepo(r.owner, "widgets")
	r.bug, r.docs = w.NewLabel(r.repo, "bug", r.ann), w.NewLabel(r.repo, "docs", r.ann)
	r.courier.Take()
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
	r.courier.SetURLs(srv.URL + "/webhooks/github")
	return srv
}

// service is what a command has.
func (r *rig) service() *backfill.Service {
	service, err := r.settings(r.credentials...).Backfill(r.store, slog.New(slog.DiscardHandler))
	r.must(err)
	return service
}

func refOf(repo *forge.Repo) timeline.Ref {
	return timeline.Ref{Platform: timeline.GitHub, FullName: repo.FullName()}
}

func (r *rig) tryBackfill(ctx context.Context, req schedule.Request) (schedule.Run, error) {
	run, _, err := r.service().Backfill(ctx, refOf(r.repo), req, backfill.Progress{Stepped: func(schedule.Run) {}, Waiting: func(time.Duration, error) {}})
	return run, err
}

// read does what the backfill command does, and must succeed.
func (r *rig) read(req schedule.Request) store.Counts {
	r.Helper()
	ctx, cancel := context.WithTimeout(r.Context(), patience)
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

// open makes a target, whose own webhook is lost.
func (r *rig) open(typ forge.TargetType) *forge.Target {
	t := r.world.Open(r.repo, typ, r.bob, "A title")
	r.courier.Take()
	r.pass(10 * time.Minute)
	return t
}

// fill opens so many targets with a label each, half of them pull requests, an hour ago.
func (r *rig) fill(n int) (targets []*forge.Target) {
	for i := range n {
		targets = append(targets, r.world.Open(r.repo, []forge.TargetType{forge.Issue, forge.PR}[i%2], r.bob, "A title", r.bug))
		r.pass(time.Second)
	}
	r.courier.Take()
	r.pass(time.Hour)
	return targets
}

// deepen gives a target more events, and more labels, than one page holds.
func (r *rig) deepen(t *forge.Target) {
	for i := range 130 {
		label := r.world.NewLabel(r.repo, fmt.Sprintf("l%d-%d", t.Number, i), r.ann)
		r.world.AddLabel(t, label, r.ann)
		r.world.RemoveLabel(t, label, r.bob)
		r.world.AddLabel(t, label, r.bob)
	}
	r.courier.Take()
	r.pass(time.Hour)
}

func (r *rig) pass(d time.Duration) { r.world.Clock.Advance(d) }

func (r *rig) flush() {
	r.Helper()
	r.must(r.courier.Flush(r.Context()))
}

func (r *rig) report() forge.Report {
	r.Helper()
	report, err := audit.Compare(r.Context(), r.store.DB.Pool, r.hub.Truth())
	r.must(err)
	return report
}

// wantTruth fails unless the store equals the truth.
func (r *rig) wantTruth() {
	r.Helper()
	if report := r.report(); !report.OK() {
		r.Fatal(report)
	}
}

// awaitTruth waits for a replica to make the store equal the truth by itself.
func (r *rig) awaitTruth() {
	r.Helper()
	for deadline := time.Now().Add(patience); !r.report().OK() && time.Now().Before(deadline); {
		time.Sleep(200 * time.Millisecond)
	}
	r.wantTruth()
}

// query returns a query's rows as text: columns with spaces between, rows with "; ".
func (r *rig) query(sql string, args ...any) string {
	r.Helper()
	lines, err := pg.List(r.Context(), r.store.DB, func(row pgx.CollectableRow) (string, error) {
		values, err := row.Values()
		return strings.TrimSuffix(fmt.Sprintln(values...), "\n"), err
	}, sql, args...)
	r.must(err)
	return strings.Join(lines, "; ")
}

func (r *rig) want(want, sql string, args ...any) {
	r.Helper()
	if got := r.query(sql, args...); got != want {
		r.Errorf("%s\n got: %s\nwant: %s", sql, got, want)
	}
}

func (r *rig) await(want, sql string, args ...any) {
	r.Helper()
	testrig.Eventually(r.T, patience, want+" from "+sql, func() bool { return r.query(sql, args...) == want })
}

const (
	rowsSQL  = `SELECT action, label_name, actor_login, state FROM label_events ORDER BY "timestamp", seq, id`
	countSQL = `SELECT count(*) FROM label_events`
)

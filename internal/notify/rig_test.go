package notify_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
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

// rig is a seeded scene with the label bounty, a fake GitHub that serves it, and a receiver of alerts.
type rig struct {
	*testing.T
	*scene.Scene
	hub    *fakegithub.Server
	env    map[string]string
	store  *store.Store
	bounty *forge.Label

	mu       sync.Mutex
	log      strings.Builder
	replies  []func(http.ResponseWriter) // for the next posts; after them, 200
	attempts []post
	taken    []post
}

type post struct {
	header http.Header
	body   []byte
	at     time.Time
	Text   string       `json:"text"`
	Total  int          `json:"total"`
	Items  []query.Sign `json:"items"`
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{T: t, Scene: scene.New(t, testrig.Database(t))}
	var err error
	r.hub, err = fakegithub.New(r.World, fakegithub.Options{Courier: r.Courier, Secret: "s"})
	r.must(err)
	hub, receiver := httptest.NewServer(r.hub), httptest.NewServer(http.HandlerFunc(r.receive))
	t.Cleanup(hub.Close)
	t.Cleanup(receiver.Close)
	r.env = map[string]string{
		"DATABASE_URL": r.DBURL, "LISTEN_ADDR": "127.0.0.1:0", "GITHUB_API_URL": hub.URL, "GITLAB_URL": hub.URL,
		"GITHUB_TOKEN": fakegithub.Token, "GITHUB_WEBHOOK_SECRET": "s", "NOTIFY_URL": receiver.URL + "/services/hunter2",
	}
	r.store = r.connect()
	r.must(r.store.Migrate(t.Context()))

	r.Seed(forge.RepoSettings{})
	r.bounty = r.World.NewLabel(r.Repo, "bounty", r.Ann)
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) connect() *store.Store {
	db, err := pg.Open(r.Context(), r.env["DATABASE_URL"])
	r.must(err)
	r.Cleanup(db.Close)
	return store.New(db, 2*time.Minute)
}

func (r *rig) receive(w http.ResponseWriter, req *http.Request) {
	p := post{header: req.Header, at: time.Now()}
	p.body, _ = io.ReadAll(req.Body)
	if err := json.Unmarshal(p.body, &p); err != nil || req.Method != http.MethodPost {
		r.Errorf("%s %s: %v", req.Method, p.body, err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.attempts = append(r.attempts, p); len(r.replies) == 0 {
		r.taken = append(r.taken, p)
		return
	}
	reply := r.replies[0]
	r.replies = r.replies[1:]
	reply(w)
}

// Write takes the replicas' logs.
func (r *rig) Write(line []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.Write(line)
}

func (r *rig) settings(env ...string) config.Settings {
	values := maps.Clone(r.env)
	for _, line := range env {
		name, value, _ := strings.Cut(line, "=")
		values[name] = value
	}
	s, err := config.Load(func(name string) string { return values[name] })
	r.must(err)
	return s
}

// serve starts a replica, sends the webhooks to it, and returns what stops it.
func (r *rig) serve(env ...string) (stop func()) {
	srv, err := server.Listen(r.settings(env...), r.connect(), slog.New(slog.NewTextHandler(r, nil)), "test")
	r.must(err)
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- srv.Run(ctx) }()
	stop = sync.OnceFunc(func() { cancel(); r.must(<-ended) })
	r.Cleanup(stop)
	resp, err := http.Get(srv.URL + "/api/v1/health")
	r.must(err)
	r.must(resp.Body.Close())
	r.Courier.SetURLs(srv.URL + "/webhooks/github")
	return stop
}

// read loses the webhooks that are waiting, and reads as the command does, with no NOTIFY_URL.
func (r *rig) read() {
	r.Helper()
	r.Courier.Take()
	r.later()
	service, err := backfill.New(r.settings("NOTIFY_URL="), r.store, slog.New(slog.DiscardHandler))
	r.must(err)
	_, _, err = service.Backfill(r.Context(), timeline.Ref{Platform: timeline.GitHub, FullName: r.Repo.FullName()}, schedule.Request{Full: true}, backfill.Progress{Stepped: func(schedule.Run) {}, Waiting: func(time.Duration, error) {}})
	r.must(err)
	r.later()
}

func (r *rig) later() { r.World.Clock.Advance(10 * time.Minute) }

// target opens an issue or pull request a while ago.
func (r *rig) target(typ forge.TargetType, author *forge.Account) *forge.Target {
	defer r.later()
	return r.World.Open(r.Repo, typ, author, "A title")
}

func (r *rig) await(what, condition string) {
	r.Helper()
	testrig.Eventually(r.T, testrig.Patience, what, func() bool { return r.Query(`SELECT `+condition) == "true" })
}

const (
	noMessages = `NOT EXISTS (SELECT FROM lt_alert_messages)`
	allSettled = `NOT EXISTS (SELECT FROM label_events WHERE state = 'provisional')
		AND NOT EXISTS (SELECT FROM lt_row_alerts WHERE due_at IS NOT NULL) AND NOT EXISTS (SELECT FROM lt_label_changes WHERE alert_due_at IS NOT NULL AND kind = 'renamed')`
)

// want waits until nothing is left to announce, and checks the messages since its last call,
// each written as "#number actor signs…", in any order.
func (r *rig) want(want ...string) []post {
	r.Helper()
	r.await("every alert to be sent", allSettled+` AND `+noMessages)
	return r.wantSoFar(want...)
}

func (r *rig) wantSoFar(want ...string) []post {
	r.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	var got []string
	for _, p := range r.taken {
		var kinds []string
		for _, s := range p.Items {
			kinds = append(kinds, string(s.Kind))
		}
		slices.Sort(kinds)
		got = append(got, fmt.Sprintf("#%d %s %s", p.Items[0].TargetNumber, *p.Items[0].ActorLogin, strings.Join(slices.Compact(kinds), " ")))
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		r.Errorf("got  %q\nwant %q\n%s", got, want, &r.log)
	}
	taken := r.taken
	r.taken = nil
	return taken
}

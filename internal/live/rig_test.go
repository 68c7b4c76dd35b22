package live

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/github"
	"labeltrail/internal/pg"
	"labeltrail/internal/store"
	"labeltrail/internal/testrig"
	"labeltrail/internal/timeline"
)

func TestMain(m *testing.M) { testrig.Main(m) }

const (
	hookSecret = "a secret for tests"
	// testPatience is how long a test waits for something that must happen, on a busy machine.
	testPatience = time.Minute
)

// bed is a Receiver of GitHub's webhooks, on a migrated database.
type bed struct {
	*testing.T
	*Receiver
	outcome atomic.Value // of the last delivery
}

func newBed(t *testing.T, databaseURL string) *bed {
	b := &bed{T: t}
	db, err := pg.Open(t.Context(), databaseURL)
	b.must(err)
	t.Cleanup(db.Close)
	s := store.New(db, 2*time.Minute)
	b.must(s.Migrate(t.Context()))
	b.Receiver = New(Config{
		Store: s, ClaimTTL: time.Minute, Log: slog.New(slog.DiscardHandler),
		Observe: func(_ timeline.Platform, outcome string, _ time.Duration) { b.outcome.Store(outcome) },
	})
	return b
}

func (b *bed) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// background runs fn until the test ends.
func (b *bed) background(fn func(context.Context)) {
	var wg sync.WaitGroup
	wg.Go(func() { fn(b.Context()) })
	b.Cleanup(wg.Wait)
}

func (b *bed) exec(sql string, args ...any) {
	b.Helper()
	_, err := b.Store.DB.Exec(b.Context(), sql, args...)
	b.must(err)
}

// ask returns a query's one value as text.
func (b *bed) ask(sql string, args ...any) string {
	b.Helper()
	text, err := pg.One[string](b.Context(), b.Store.DB, `SELECT coalesce((`+sql+`)::text, '')`, args...)
	b.must(err)
	return text
}

// post sends a signed delivery.
func (b *bed) post(event, id string, body []byte) *httptest.ResponseRecorder {
	return b.serve(signed(event, id, body))
}

func signed(event, id string, body []byte) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "/", bytes.NewReader(body))
	r.Header = http.Header{"X-Github-Event": {event}, "X-Github-Delivery": {id}, "X-Hub-Signature-256": {fakegithub.Sign(hookSecret, body)}}
	return r
}

func (b *bed) serve(r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	b.Handler(github.NewWebhook("github.com", hookSecret)).ServeHTTP(w, r)
	return w
}

// labeled is the payload for label n, named "label n", on an issue of acme/repo-n.
func labeled(repo, issue, label int) []byte {
	return fmt.Appendf(nil, `{"action":"labeled","issue":{"number":%d,"state":"open","updated_at":"2026-01-02T03:04:05Z"},
		"label":{"id":%d,"name":"label %[2]d"},"repository":{"id":%d,"full_name":"acme/repo-%[3]d"},"sender":{"id":7,"login":"ann"}}`, issue, label, repo)
}

// deliver sends a label action under an id, and returns its outcome.
func (b *bed) deliver(id string) string {
	b.post("issues", id, labeled(1, 1, 1))
	return b.outcome.Load().(string)
}

// want fails unless a query's one value is as expected.
func (b *bed) want(expected, sql string, args ...any) {
	b.Helper()
	if got := b.ask(sql, args...); got != expected {
		b.Fatalf("%s\ngot  %q\nwant %q", sql, got, expected)
	}
}

// expect fails unless a reply has a status, and says something.
func (b *bed) expect(w *httptest.ResponseRecorder, status int, says string) {
	b.Helper()
	if w.Code != status || !strings.Contains(w.Body.String(), says) {
		b.Errorf("got %d %s, want %d with %q", w.Code, w.Body, status, says)
	}
}

const (
	countRows   = `SELECT count(*) FROM label_events`
	countClaims = `SELECT count(*) FROM processed_events`
)

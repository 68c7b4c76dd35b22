package e2e

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
)

// askAndReadNothing sends a request with no key, and gives the reply's status once it has come.
// The connection stays open until the test ends.
func (r *rig) askAndReadNothing(path string, statuses chan<- int) {
	conn, err := net.Dial("tcp", strings.TrimPrefix(r.server.URL, "http://"))
	r.must(err)
	r.Cleanup(func() { conn.Close() })
	_, err = fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: labeltrail\r\n\r\n", path)
	r.must(err)
	go func() {
		var status int
		_, _ = fmt.Fscanf(bufio.NewReader(conn), "HTTP/1.1 %d", &status) // zero if the server has died
		statuses <- status
	}()
}

// askUntil sends a request with no key, and hangs up when ctx ends.
func (r *rig) askUntil(ctx context.Context, path string) {
	req, _ := http.NewRequestWithContext(ctx, http.MethodGet, r.server.URL+path, nil)
	if resp, err := http.DefaultClient.Do(req); err == nil {
		resp.Body.Close()
	}
}

func TestDownloadsThatNobodyReadsTakeLittleMemoryAndNoKeysTurn(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	now := r.World.Clock.Now()
	r.World.Clock.Set(now.AddDate(-10, 0, 0))
	issue := r.Open(forge.Issue)
	for i := range 100 {
		r.World.AddLabel(issue, r.World.NewLabel(r.Repo, fmt.Sprint("a label with quite a long name, number ", i), r.Ann), r.Ann)
	}
	r.World.Clock.Set(now)
	r.backfill()
	pid := r.serveCapped("PUBLIC_READ=true")

	statuses, got := make(chan int, 30), map[int]int{}
	for range cap(statuses) {
		r.askAndReadNothing(widgetsAPI+"/label-days?format=csv&since="+now.AddDate(-10, 0, 0).Format(time.DateOnly), statuses)
	}
	for range cap(statuses) {
		got[<-statuses]++
	}
	if got[200] != 2 || got[503] != 28 {
		t.Errorf("the statuses are %v", got)
	}
	r.expect(r.call("GET", widgetsAPI+"/export", ""), 200, "number 99")
	r.expect(send("GET", r.server.URL+widgetsAPI+"/labels", nil, nil), 200, "number 1")
	peak := r.statusBytes(pid, "VmHWM")
	if t.Logf("the server held %d MB", peak>>20); peak > memoryCap {
		t.Fail()
	}
}

func TestCallersWithNoKeyTakeNoKeysShareAndTheirWorkEndsWithThem(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.World.AddLabel(r.Open(forge.Issue), r.Bug, r.Ann)
	r.backfill()
	r.serve("PUBLIC_READ=true", "READ_API_KEYS=reader")
	// Their questions never end: they need the signs, which no other question here does.
	tx, err := r.Pool.Begin(t.Context())
	r.must(err)
	defer tx.Rollback(t.Context())
	_, err = tx.Exec(t.Context(), `LOCK TABLE lt_signs`)
	r.must(err)
	const stuck = `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`

	callers, leave := context.WithCancel(t.Context())
	defer leave()
	var wg sync.WaitGroup
	for _, path := range []string{widgetsAPI + "/signs?format=csv", "/repos/acme/widgets/signs", "/api/v1/issues/acme/widgets/1/signs"} {
		for range 70 {
			wg.Go(func() { r.askUntil(callers, path) })
		}
		r.Await(map[bool]string{true: "2", false: "3"}[strings.HasSuffix(path, "csv")], `SELECT least((`+stuck+`), 3)`)
	}
	r.Await("5", stuck)
	for _, path := range []string{"/labels", "/export", "/changes"} {
		r.expect(r.call("GET", widgetsAPI+path, ""), 200, "bug")
	}
	signIn, err := http.DefaultTransport.RoundTrip(formRequest(r.server.URL+"/login", url.Values{"key": {"reader"}}))
	r.must(err)
	signIn.Body.Close()
	session, _, _ := strings.Cut(signIn.Header.Get("Set-Cookie"), ";")
	r.expect(send("GET", r.server.URL+"/repos/acme/widgets/labels", http.Header{"Cookie": {session}}, nil), 200, "bug")
	r.expect(send("GET", r.server.URL+"/api/v1/health", nil, nil), 200, "ok")

	leave()
	wg.Wait()
	r.Await("0", stuck)
	r.expect(send("GET", r.server.URL+widgetsAPI+"/labels", nil, nil), 200, "bug")
}

func formRequest(address string, form url.Values) *http.Request {
	req, _ := http.NewRequest(http.MethodPost, address, strings.NewReader(form.Encode()))
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return req
}

// BenchmarkPattern has the cost of each.
func TestLongPatternsOverManyLabelsAreAnswered(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.World.AddLabel(r.Open(forge.Issue), r.Bug, r.Ann)
	for i := range 5000 {
		r.World.NewLabel(r.Repo, fmt.Sprint("a label with quite a long name, number ", i), r.Ann)
	}
	r.backfill()
	r.serve("PUBLIC_READ=true")
	patterns := url.Values{}
	for i := range 100 {
		patterns.Add("label_glob", strings.Repeat("*", 250)+fmt.Sprint("x", i))
	}
	r.expect(send("GET", r.server.URL+widgetsAPI+"/labels?"+strings.ReplaceAll(patterns.Encode(), "%2A", "*"), nil, nil), 200, "no label's name fits")
}

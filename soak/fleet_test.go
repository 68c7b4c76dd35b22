package soak

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/testrig"
)

const apiKey = "key-for-the-soak"

// The replicas. The first is never killed, so that its memory can be watched.
const (
	survivor = iota
	direct
	proxied // reaches PostgreSQL through connections that can be cut
	replicas
)

// fleet is the replicas and what they stand on.
type fleet struct {
	t        *testing.T
	postgres *testrig.PostgresCluster
	proxy    *testrig.DatabaseProxy
	valkey   *testrig.ValkeyServer
	frozen   bool
	env      []string
	replicas [replicas]*testrig.Process
	wakeAt   [replicas]time.Time // of one that is suspended
	routes   []*host
	logged   map[string]int // errors in the logs of the replicas that have ended
}

func newFleet(t *testing.T, sc scenario, hosts []*host) *fleet {
	f := &fleet{t: t, postgres: testrig.Cluster(t), valkey: testrig.Valkey(t), routes: hosts, logged: map[string]int{}}
	f.proxy = testrig.Proxy(t, f.postgres.URL())
	// More actions make more repositories, each of which is read at every interval.
	interval := max(2*time.Second, time.Duration(sc.actions/20_000)*time.Second)
	f.env = []string{"API_KEYS=" + apiKey, "VALKEY_URL=" + f.valkey.URL(), "BACKFILL_INTERVAL=" + interval.String(), "CLAIM_TTL=5s", "LOG_FORMAT=json"}
	for _, h := range hosts {
		f.env = append(f.env, h.env...)
	}
	f.adoptMirrorsSchema()
	for i := range replicas {
		f.start(i)
	}
	return f
}

func (f *fleet) start(i int) {
	url := f.postgres.URL()
	if i == proxied {
		url, _, _ = strings.Cut(f.proxy.URL(), "&") // with prepared statements, as in production
	}
	f.replicas[i] = testrig.Serve(f.t, append(slices.Clip(f.env), "DATABASE_URL="+url)...)
	f.wakeAt[i] = time.Time{}
	f.route()
}

// suspend stops a replica wherever it is, with its requests and transactions open.
func (f *fleet) suspend(i int, length time.Duration) {
	f.replicas[i].Suspend()
	f.wakeAt[i] = time.Now().Add(length)
	time.AfterFunc(length, f.replicas[i].Resume)
	f.route()
}

// route sends webhooks to the replicas that are awake, as a load balancer would.
func (f *fleet) route() {
	for _, h := range f.routes {
		var urls []string
		for i, p := range f.replicas {
			if p != nil && time.Now().After(f.wakeAt[i]) {
				urls = append(urls, p.URL+"/webhooks/"+h.name)
			}
		}
		h.courier.SetURLs(urls...)
	}
}

func (f *fleet) kill(i int) {
	p := f.replicas[i]
	if p.Kill(); p.Wait() != -1 {
		f.t.Fatalf("replica %d had ended by itself, with code %d", i, p.Wait())
	}
	f.readLog(p)
}

func (s *sim) stopReplicas() {
	for i, p := range s.replicas {
		if code := p.Terminate(); code != 0 {
			s.Errorf("replica %d ended with code %d", i, code)
		}
		s.readLog(p)
	}
	s.say("errors in the logs: %v", s.logged)
}

func (f *fleet) readLog(p *testrig.Process) {
	for line := range strings.Lines(p.Logs()) {
		var entry struct{ Level, Msg string }
		if json.Unmarshal([]byte(line), &entry) == nil && entry.Level == "ERROR" {
			f.logged[entry.Msg]++
		}
		if strings.Contains(strings.ToLower(line), "panic") {
			f.t.Errorf("a replica logged: %s", line)
		}
	}
}

func (f *fleet) mendValkey() {
	if f.frozen {
		f.valkey.Thaw()
		f.frozen = false
	}
}

// call asks the survivor's API until it succeeds.
func (f *fleet) call(method, path, body string) string {
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
		req, err := http.NewRequest(method, f.replicas[survivor].URL+path, strings.NewReader(body))
		must(f.t, err)
		req.Header.Set("X-Api-Key", apiKey)
		resp, err := http.DefaultClient.Do(req)
		must(f.t, err)
		reply, err := io.ReadAll(resp.Body)
		resp.Body.Close()
		if err == nil && resp.StatusCode/100 == 2 {
			return string(reply)
		}
		if time.Now().After(deadline) {
			f.t.Fatalf("%s %s %s: %d %s", method, path, body, resp.StatusCode, reply)
		}
	}
}

func (f *fleet) requestRead(repo string, full bool) {
	if onGitLab(repo) {
		repo = "http://" + repo
	}
	f.call(http.MethodPost, "/api/v1/admin/backfill", fmt.Sprintf(`{"repoFullName":%q,"full":%t}`, repo, full))
}

// connect returns a new connection, since any fault may have cut the last.
func (f *fleet) connect() (conn *pgx.Conn, done func()) {
	conn, err := pgx.Connect(f.t.Context(), f.postgres.URL())
	must(f.t, err)
	return conn, func() { _ = conn.Close(f.t.Context()) }
}

func query[T any](f *fleet, scan pgx.RowToFunc[T], sql string, args ...any) []T {
	f.t.Helper()
	conn, done := f.connect()
	defer done()
	rows, err := conn.Query(f.t.Context(), sql, args...)
	must(f.t, err)
	found, err := pgx.CollectRows(rows, scan)
	must(f.t, err)
	return found
}

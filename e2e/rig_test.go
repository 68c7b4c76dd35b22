// Package e2e drives the built binary, on real PostgreSQL, against the fake providers.
package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"labeltrail/internal/fake/audit"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/store"
	"labeltrail/internal/testrig"
)

func TestMain(m *testing.M) { testrig.Main(m) }

const (
	hookSecret = "a secret for tests"
	apiKey     = "key-for-tests"
	// patience is how long a test waits for something that must happen, on a busy machine.
	patience = 2 * time.Minute
)

// host is a fake provider as the tests see it.
type host struct {
	hookPath    string
	env         []string // for every command
	credentials []string // for those that may read the provider
	repo        forge.RepoSettings
	truth       func() forge.Truth
	drawFlaws   func(seed uint64) // turns on some of the provider's known flaws
}

// platform starts a fake provider over the rig's world and courier.
type platform struct {
	name  string
	start func(*rig) host
}

// rig is a world, a provider that serves it, and a database. Its clock stands hours in
// the past, so any read covers every delivery that arrived before it.
type rig struct {
	*testing.T
	host
	world   *forge.World
	courier *forge.Courier
	dbURL   string
	db      *pgxpool.Pool
	server  *testrig.Process // the last one started

	// These are made by seed.
	owner, ann, bob *forge.Account
	repo            *forge.Repo
	bug, docs       *forge.Label
}

func newRig(t *testing.T, p platform) *rig { return newRigOn(t, p, testrig.Database(t)) }

func newRigOn(t *testing.T, p platform, dbURL string) *rig {
	r := &rig{T: t, world: forge.New(), courier: forge.NewCourier(forge.Policy{}), dbURL: dbURL}
	t.Cleanup(r.courier.Close)
	r.world.Clock.Set(time.Now().Add(-48 * time.Hour).Truncate(time.Second))
	r.host = p.start(r)
	r.env = append(r.env, "DATABASE_URL="+dbURL, "API_KEYS=other, "+apiKey, "GITHUB_WEBHOOK_SECRET="+hookSecret)
	var err error
	r.db, err = pgxpool.New(t.Context(), dbURL)
	r.must(err)
	t.Cleanup(r.db.Close)
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// seed makes acme/widgets with two labels, a member (ann) and an outsider (bob).
func (r *rig) seed() *rig {
	w := r.world
	r.owner, r.ann, r.bob = w.NewAccount("acme", forge.Org), w.NewAccount("ann", forge.User), w.NewAccount("bob", forge.User)
	w.SetMembers(r.owner, r.ann)
	r.repo = w.NewRepoWith(r.owner, "widgets", r.host.repo)
	r.bug, r.docs = w.NewLabel(r.repo, "bug", r.ann), w.NewLabel(r.repo, "docs", r.ann)
	r.courier.Take()
	return r
}

// open makes a target, whose own webhook is lost.
func (r *rig) open(typ forge.TargetType) *forge.Target {
	earlier := r.courier.Take()
	t := r.world.Open(r.repo, typ, r.bob, "A title")
	r.courier.Take()
	for _, d := range earlier {
		r.courier.Post(d)
	}
	r.pass(10 * time.Minute)
	return t
}

func (r *rig) pass(d time.Duration) { r.world.Clock.Advance(d) }

// serve starts a server with no credentials, unless env has them, and sends webhooks to it.
func (r *rig) serve(env ...string) *testrig.Process {
	r.server = testrig.Serve(r.T, slices.Concat(r.env, env)...)
	r.courier.SetURLs(r.server.URL + r.hookPath)
	return r.server
}

func (r *rig) flush() {
	r.Helper()
	r.must(r.courier.Flush(r.Context()))
}

func (r *rig) deliver(deliveries ...forge.Delivery) {
	r.Helper()
	for _, d := range deliveries {
		r.must(r.courier.Deliver(r.Context(), d))
	}
}

func (r *rig) try(args ...string) (stdout, stderr string, code int) {
	return testrig.Run(r.T, slices.Concat(r.env, r.credentials), args...)
}

// run runs a command that must succeed, and returns its output.
func (r *rig) run(args ...string) string {
	r.Helper()
	stdout, stderr, code := r.try(args...)
	if code != 0 {
		r.Fatalf("labeltrail %s: exit %d\n%s%s", strings.Join(args, " "), code, stdout, stderr)
	}
	return stdout
}

// backfill runs the command on the seeded repository, or on all if none is seeded.
func (r *rig) backfill(flags ...string) (total store.Counts) {
	r.Helper()
	args := append([]string{"backfill", "--json"}, flags...)
	r.world.Read(func(v forge.View) {
		for _, repo := range v.Repos() {
			if !repo.AccessLost {
				args = append(args, repo.FullName())
			}
		}
	})
	var counts []store.Counts
	r.must(json.Unmarshal([]byte(r.run(args...)), &counts))
	for _, c := range counts {
		total.Add(c)
	}
	return total
}

func (r *rig) report() forge.Report {
	r.Helper()
	report, err := audit.Compare(r.Context(), r.db, r.truth())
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

// awaitTruth waits for a server to make the store equal the truth by itself.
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
	rows, err := r.db.Query(r.Context(), sql, args...)
	r.must(err)
	lines, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (string, error) {
		values, err := row.Values()
		return strings.TrimSuffix(fmt.Sprintln(values...), "\n"), err
	})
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
	for deadline := time.Now().Add(patience); r.query(sql, args...) != want; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("%s\n got: %s\nwant: %s", sql, r.query(sql, args...), want)
		}
	}
}

const (
	rowsSQL    = `SELECT action, label_name, actor_login, state FROM label_events ORDER BY "timestamp", seq, id`
	presentSQL = `SELECT label_name, actor_login FROM present_labels ORDER BY repo_full_name, target_number, label_name`
	countSQL   = `SELECT count(*) FROM label_events`
	// versionsSQL changes whenever any row is written.
	versionsSQL = `SELECT md5(string_agg(id || ' ' || xmin, ' ' ORDER BY id)) FROM label_events`
)

// response is a reply from the server. Status is zero if there was none.
type response struct {
	Status int
	Header http.Header
	Body   string
}

func send(method, url string, header http.Header, body []byte) response {
	req, err := http.NewRequest(method, url, bytes.NewReader(body))
	if err != nil {
		return response{Body: err.Error()}
	}
	req.Header = header.Clone()
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return response{Body: err.Error()}
	}
	defer resp.Body.Close()
	text, _ := io.ReadAll(resp.Body)
	return response{resp.StatusCode, resp.Header, strings.TrimSpace(string(text))}
}

// post sends a delivery to a server by hand.
func (r *rig) post(server *testrig.Process, d forge.Delivery) response {
	header := d.Header.Clone()
	header.Set(d.IDHeader, d.ID)
	return send(http.MethodPost, server.URL+r.hookPath, header, d.Body)
}

// call sends a request to the API with a key.
func (r *rig) call(method, path, body string) response {
	return send(method, r.server.URL+path, http.Header{"X-Api-Key": {apiKey}}, []byte(body))
}

func (r *rig) expect(resp response, status int, fragment string) {
	r.Helper()
	if resp.Status != status || !strings.Contains(resp.Body, fragment) {
		r.Errorf("got %d %.600s\nwant %d with %q", resp.Status, resp.Body, status, fragment)
	}
}

// fetch decodes a successful reply from the API.
func fetch[T any](r *rig, path string) (v T) {
	r.Helper()
	resp := r.call(http.MethodGet, path, "")
	if resp.Status != http.StatusOK {
		r.Fatalf("GET %s: %d %s", path, resp.Status, resp.Body)
	}
	r.must(json.Unmarshal([]byte(resp.Body), &v))
	return v
}

// repoPath spells a repository as the routes do.
func repoPath(repo *forge.Repo) string {
	owner, rest, _ := strings.Cut(repo.FullName(), "/")
	return owner + "/" + url.PathEscape(rest)
}

func targetPath(t *forge.Target) string {
	kind := map[forge.TargetType]string{forge.Issue: "issues", forge.PR: "pulls"}[t.Type]
	return fmt.Sprintf("/api/v1/%s/%s/%d", kind, repoPath(t.Repo), t.Number)
}

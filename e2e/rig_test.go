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

	"labeltrail/internal/fake/forge"
	"labeltrail/internal/store"
	"labeltrail/internal/testrig"
	"labeltrail/internal/testrig/scene"
)

func TestMain(m *testing.M) { testrig.Main(m) }

const (
	hookSecret = "a secret for tests"
	apiKey     = "key-for-tests"
)

// host is a fake provider as the tests see it.
type host struct {
	hookPath     string
	env          []string // for every command
	credentials  []string // for those that may read the provider
	repoSettings forge.RepoSettings
	drawFlaws    func(seed uint64) // turns on some of the provider's known flaws
}

// platform starts a fake provider over the rig's world and courier.
type platform struct {
	name  string
	start func(*rig) host
}

// rig is a scene, a provider that serves it, and the binary.
type rig struct {
	*testing.T
	*scene.Scene
	host
	server *testrig.Process // the last one started
}

func newRig(t *testing.T, p platform) *rig { return newRigOn(t, p, testrig.Database(t)) }

func newRigOn(t *testing.T, p platform, dbURL string) *rig {
	r := &rig{T: t, Scene: scene.New(t, dbURL)}
	r.host = p.start(r)
	r.env = append(r.env, "DATABASE_URL="+dbURL, "API_KEYS=other, "+apiKey, "GITHUB_WEBHOOK_SECRET="+hookSecret)
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) seed() *rig {
	r.Seed(r.repoSettings)
	return r
}

// serve starts a server with no credentials, unless env has them, and sends webhooks to it.
func (r *rig) serve(env ...string) *testrig.Process {
	r.server = testrig.Serve(r.T, slices.Concat(r.env, env)...)
	r.Courier.SetURLs(r.server.URL + r.hookPath)
	return r.server
}

func (r *rig) deliver(deliveries ...forge.Delivery) {
	r.Helper()
	for _, d := range deliveries {
		r.must(r.Courier.Deliver(r.Context(), d))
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
	r.World.Read(func(v forge.View) {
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

package fakegithub

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/go-github/v66/github"

	"labeltrail/internal/fake/forge"
)

func TestEveryFaultSpoilsOneReply(t *testing.T) {
	t.Parallel()
	b := newBed(t, Options{Wait: time.Hour, BlindWait: time.Hour})
	query := inRepo(`issues(first:5){nodes{number}}`)
	good := b.ask(query, nil).Body.String()
	for _, f := range AllFaults() {
		b.FailNext(f)
		early := b.Stats().Early
		if bad, next := b.ask(query, nil).Body.String(), b.ask(query, nil).Body.String(); bad == good || next != good {
			t.Errorf("%s: got %s, then %s", f, bad, next)
		}
		waits := strings.HasPrefix(string(f), "rate") || strings.HasPrefix(string(f), "secondary")
		if got := b.Stats().Early - early; (got == 1) != waits {
			t.Errorf("%s: %d early requests", f, got)
		}
		b.w.Clock.Advance(time.Hour)
	}
	b.SetBehaviour(Behaviour{HeavyPage: 4})
	b.expect(b.ask(query, nil), 502, "in time")
	b.expect(b.ask(inRepo(`issues(first:4){nodes{number}}`), nil), 200, good)
}

func TestBudgetRunsOutAndReturns(t *testing.T) {
	t.Parallel()
	b := newBed(t, Options{Points: 1})
	b.expect(b.ask(`{rateLimit{remaining resetAt}}`, nil), 200, `"remaining":0,"resetAt":"2024-01-01T01:00:00Z"`)
	b.expect(b.ask(inRepo("name"), nil), 200, "graphql_rate_limit")
	b.w.Clock.Advance(time.Hour)
	rec := b.ask(inRepo("name"), nil)
	b.expect(rec, 200, `"name":"r"`)
	if s, date := b.Stats(), rec.Header().Get("Date"); s.Points != 2 || s.Early != 0 || s.PeakInFlight != 1 || date != "Mon, 01 Jan 2024 01:00:00 GMT" {
		t.Errorf("%+v at %s", s, date)
	}
}

func TestREST(t *testing.T) {
	t.Parallel()
	b := newBed(t, Options{})
	get := func(path string, status int, part string) {
		t.Helper()
		b.expect(b.do(Token, "GET", path, nil), status, part)
	}
	b.w.SetMembers(b.repo.Owner, b.ann)
	b.w.SetCollaborators(b.repo, b.w.NewAccount("bob", forge.User))
	get("/api/v3/orgs/o/members", 200, `[{"login":"ann"`)
	get("/repos/O/R/collaborators?affiliation=outside", 200, `[{"login":"bob"`)
	get("/repos/o/r/collaborators?per_page=1&page=2", 200, `[{"login":"bob"`)
	if link := b.do(Token, "GET", "/api/v3/repos/o/r/collaborators?per_page=1", nil).Header().Get("Link"); !strings.Contains(link, `/api/v3/repos/o/r/collaborators?page=2&per_page=1>; rel="next"`) {
		t.Errorf("Link is %q", link)
	}
	b.w.Delete(b.w.Transfer(b.issue, b.w.NewRepo(b.repo.Owner, "other"), b.ann, forge.TransferStyle{}), b.ann)
	get("/repos/o/r/issues/1", 301, "/repos/o/other/issues/1")
	get("/repos/o/other/issues/1", 410, "deleted")
	b.w.RenameRepo(b.repo, "new", b.ann)
	get("/repos/o/r", 301, fmt.Sprint("/repositories/", b.repo.ID))
	get(fmt.Sprint("/repositories/", b.repo.ID), 200, `"full_name":"o/new"`)
	taker := b.w.NewRepo(b.repo.Owner, "r")
	get("/repos/o/r", 200, fmt.Sprint(taker.ID))
	b.w.SetAccessLost(taker, true)
	get("/repos/o/r", 404, "Not Found")
	b.Revoke(Token)
	get("/repos/o/new", 401, "Bad credentials")
}

func TestAppAndRedelivery(t *testing.T) {
	t.Parallel()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	courier := forge.NewCourier(forge.Policy{Lose: 1})
	b := newBed(t, Options{AppID: 7, AppKey: &key.PublicKey, Courier: courier})
	b.w.NewRepo(b.repo.Owner, "other")
	b.Install(b.repo.Owner, b.repo)
	b.w.RemoveLabel(b.issue, b.bug, b.ann)
	sign := func(life time.Duration) string {
		s, _ := jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.MapClaims{"iss": 7, "iat": time.Now().Unix() - 60, "exp": time.Now().Add(life).Unix()}).SignedString(key)
		return s
	}
	b.expect(b.do(sign(time.Hour), "GET", "/app/installations", nil), 401, "too far")
	b.expect(b.do(Token, "GET", "/app/installations", nil), 401, "could not be decoded")

	srv := httptest.NewServer(b)
	defer srv.Close()
	client := github.NewClient(srv.Client()).WithAuthToken(sign(5 * time.Minute))
	client.BaseURL, _ = url.Parse(srv.URL + "/api/v3/")
	in, _, err := client.Apps.FindRepositoryInstallation(t.Context(), "o", "r")
	if err != nil {
		t.Fatal(err)
	}
	token, _, err := client.Apps.CreateInstallationToken(t.Context(), in.GetID(), nil)
	if err != nil {
		t.Fatal(err)
	}
	b.expect(b.do(token.GetToken(), "GET", "/repos/o/r", nil), 200, "o/r")
	b.expect(b.do(token.GetToken(), "GET", "/repos/o/other", nil), 404, "Not Found")
	b.ExpireTokens()
	b.expect(b.do(token.GetToken(), "GET", "/repos/o/r", nil), 401, "Bad credentials")

	newest, resp, err := client.Apps.ListHookDeliveries(t.Context(), &github.ListCursorOptions{PerPage: 1})
	if err != nil || len(newest) != 1 || newest[0].GetAction() != "unlabeled" || newest[0].GetID() < 1<<53 {
		t.Fatalf("got %v, %v", newest, err)
	}
	older, resp, err := client.Apps.ListHookDeliveries(t.Context(), &github.ListCursorOptions{Cursor: resp.Cursor})
	if err != nil || len(older) != 1 || older[0].GetEvent() != "installation" || resp.Cursor != "" {
		t.Fatalf("got %v, %v", older, err)
	}
	courier.SetPolicy(forge.Policy{})
	b.expect(b.do(sign(time.Minute), "POST", fmt.Sprintf("/app/hook/deliveries/%d/attempts", newest[0].GetID()), nil), http.StatusAccepted, "{}")
	if again := courier.Take(); len(again) != 1 || again[0].ID != newest[0].GetGUID() {
		t.Errorf("queued %v", again)
	}
}

// shapes adds the path and JSON kind of every member that is not null.
func shapes(into map[string]bool, path string, v any) {
	switch v := v.(type) {
	case nil:
	case map[string]any:
		for k, member := range v {
			shapes(into, path+"."+k, member)
		}
	case []any:
		for _, element := range v {
			shapes(into, path+"[]", element)
		}
	default:
		into[fmt.Sprintf("%s %T", path, v)] = true
	}
}

func TestWebhooksAreSignedAndParse(t *testing.T) {
	t.Parallel()
	courier := forge.NewCourier(forge.Policy{})
	b := newBed(t, Options{Courier: courier, Secret: "s", Pad: true})
	b.Ping()
	b.RemoveRepos(b.Install(b.repo.Owner, b.repo), b.repo)
	forge.NewDriver(b.w, forge.DriverOptions{Seed: 1, Repos: 3, Lifecycle: true}).Steps(1500)
	seen := map[string]int{}
	for _, d := range courier.Take() {
		if err := github.ValidateSignature(d.Header.Get("X-Hub-Signature-256"), d.Body, []byte("s")); err != nil {
			t.Fatal(err)
		}
		if _, err := github.ParseWebHook(d.Header.Get("X-GitHub-Event"), d.Body); err != nil {
			t.Fatalf("%v in %s", err, d.Body)
		}
		name := d.Event + "." + d.Action
		if d.Action == "unlabeled" && decode[map[string]json.RawMessage](t, d.Body)["label"] == nil {
			name += ".deleted"
		}
		seen[name] = len(d.Body)
	}
	for name := range strings.FieldsSeq(`ping. installation.created installation_repositories.removed installation_target.renamed label.edited
		label.deleted repository.renamed repository.transferred issues.transferred issues.unlabeled.deleted pull_request.closed`) {
		if seen[name] == 0 {
			t.Errorf("no %s among %v", name, seen)
		}
	}
	if size := seen["issues.labeled"]; size < 8000 || size > 13000 {
		t.Errorf("a padded payload has %d bytes", size)
	}
}

func TestWebhooksInventNoMember(t *testing.T) {
	t.Parallel()
	courier := forge.NewCourier(forge.Policy{})
	b := newBed(t, Options{Courier: courier})
	b.w.AddLabel(b.w.Open(b.repo, forge.PR, b.ann, "second"), b.bug, b.ann)
	b.w.RenameLabel(b.bug, "Bug", b.ann)
	b.w.RenameRepo(b.repo, "new", b.ann)
	b.w.Transfer(b.issue, b.w.NewRepo(b.repo.Owner, "other"), b.ann, forge.TransferStyle{})
	b.w.TransferRepo(b.repo, b.ann, b.ann)
	files := map[string]string{
		"pull_request.opened": "opened", "pull_request.labeled": "labeled", "label.edited": "edited.renamed", "repository.renamed": "renamed",
		"issues.opened": "opened.with-transfer", "issues.transferred": "transferred", "repository.transferred": "transferred.to-user",
	}
	for _, d := range courier.Take() {
		ours, theirs := map[string]bool{}, map[string]bool{}
		shapes(ours, "", decode[any](t, d.Body))
		shapes(theirs, "", decode[any](t, reference(t, "github/webhooks/"+d.Event+"/"+files[d.Event+"."+d.Action]+".json")))
		for member := range ours {
			// The examples differ in age and owner, and some have no labels.
			optional := strings.HasPrefix(member, ".organization") || strings.Contains(member, "labels[]") || strings.Contains(member, "visibility")
			if !theirs[member] && !optional {
				t.Errorf("%s.%s: a real one has no %s", d.Event, d.Action, member)
			}
		}
	}
}

func TestServesWhileTheWorldChanges(t *testing.T) {
	t.Parallel()
	courier := forge.NewCourier(forge.Policy{Lose: .2})
	b := newBed(t, Options{Courier: courier, Points: -1, AppKey: &rsa.PublicKey{}})
	d := forge.NewDriver(b.w, forge.DriverOptions{Seed: 2, Repos: 2, Lifecycle: true, Vanish: true})
	b.Install(d.Owner)
	query := fmt.Sprintf(`query($n:Int=9,$t:String){node(id:%q){...on Repository{issues(last:9){nodes{labels(first:9){nodes{name}} %s}}}}}
		fragment A on Actor{login}`, NextNodeID("Repository", d.Repos[0].ID), walkTimeline)
	var wg sync.WaitGroup
	wg.Go(func() { d.Steps(1000) })
	for range 2 {
		wg.Go(func() {
			for range 50 {
				if body := b.ask(query, nil).Body.Bytes(); !json.Valid(body) || strings.Contains(string(body), `"errors"`) {
					t.Errorf("got %s", body)
				}
			}
		})
	}
	wg.Wait()
}

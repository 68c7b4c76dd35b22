package api_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"labeltrail/internal/access"
	"labeltrail/internal/query"
	"labeltrail/internal/query/querytest"
	"labeltrail/internal/timeline"
)

// lists are the questions that every kind of scope takes.
var lists = strings.Fields("labels label-events label-intervals signs export label-times label-days waiting flow flow-targets payout")

// fill turns a route into a request about a target.
func fill(route string, t *querytest.Target) (method, path string) {
	name := t.Scope().Repo.FullName
	first, rest, _ := strings.Cut(name, "/")
	method, path, _ = strings.Cut(route, " ")
	return method, strings.NewReplacer("{owner}/{repo}", first+"/"+url.PathEscape(rest), "{owner}", url.PathEscape(name[:strings.LastIndex(name, "/")]),
		"{number}", fmt.Sprint(t.Number), "{id}", "1", "/payout", "/payout?label_glob=*", "/audit", "/audit?require=bug").Replace(path)
}

func needsNoKey(route string) bool {
	return strings.Contains(route, "/webhooks/") || strings.HasSuffix(route, "/health")
}

func isStatement(route string) bool {
	return strings.HasSuffix(route, "/payout") || strings.HasSuffix(route, "/audit")
}

func isAdmin(route string) bool {
	return strings.Contains(route, "/admin/") || strings.HasSuffix(route, "/metrics")
}

func TestEveryRouteIsDescribed(t *testing.T) {
	const repo, issue, pull = "GET /api/v1/repos/{owner}/{repo}", "GET /api/v1/issues/{owner}/{repo}/{number}", "GET /api/v1/pulls/{owner}/{repo}/{number}"
	want := []string{
		"GET /api/v1/health", "GET /api/v1/changes", "GET /api/v1/admin/status", "GET /api/v1/admin/jobs/{id}",
		"POST /api/v1/admin/backfill", "POST /api/v1/admin/repos/register", "POST /api/v1/admin/repos/untrack",
		"GET /metrics", "POST /webhooks/github", "POST /webhooks/github-app", "POST /webhooks/gitlab",
		repo + "/changes", issue, pull, issue + "/evidence", pull + "/evidence", repo + "/audit", pull + "/audit",
	}
	for _, name := range lists {
		for _, scope := range []string{"GET /api/v1", "GET /api/v1/owners/{owner}", repo, issue, pull} {
			want = append(want, scope+"/"+name)
		}
	}
	listed := newBed(t).routes()
	if missing := slices.DeleteFunc(want, func(route string) bool { return slices.Contains(listed, route) }); len(missing) > 0 {
		t.Errorf("/openapi.json lacks %q", missing)
	}
}

func TestKeys(t *testing.T) {
	b := newBed(t)
	repo := b.Repo("acme/widgets")
	targets := map[bool]*querytest.Target{false: repo.Open(issue, bob, 1).Do(timeline.Close, bob, 2), true: repo.Open(pr, bob, 1).Do(timeline.Merge, bob, 2)}
	repo.Read()

	for _, route := range slices.DeleteFunc(b.routes(), needsNoKey) {
		method, path := fill(route, targets[strings.Contains(route, "/pulls/")])
		for _, header := range []http.Header{{}, {"X-Api-Key": {"wrong"}}, {"X-Api-Key": {key[1:]}}, {"Authorization": {"Bearer "}}, {"Authorization": {"Basic " + key}}} {
			b.expect(b.send(method, path, header), http.StatusUnauthorized, `"statusCode":401`)
		}
		if strings.Contains(route, "/admin/") {
			b.expect(b.send(method, path, http.Header{"X-Api-Key": {"reader"}}), http.StatusForbidden, "READ_API_KEYS")
			continue
		}
		for _, header := range []http.Header{{"X-Api-Key": {"other"}}, {"X-Api-Key": {"reader"}}, {"Authorization": {"bearer " + key}}} {
			b.expect(b.send(method, strings.Replace(path, "acme", "ACME", 1), header), http.StatusOK, "")
		}
		if strings.Contains(route, "{owner}") {
			b.expect(b.get(strings.Replace(path, "acme", "other%00", 1)), http.StatusNotFound, "is not known here")
		}
	}
	b.expect(b.send("GET", "/openapi.json", nil), http.StatusOK, `"paths"`)
	b.expect(b.send("GET", "/api/v1/health", nil), http.StatusOK, `"status":"ok"`)
	b.expect(b.get("/api/v1/pulls/acme/widgets/1/labels"), http.StatusNotFound, "no pull request 1")
	b.expect(b.get("/api/v1/pulls/acme/widgets/2147483648/labels"), http.StatusBadRequest, "number")
	b.expect(b.get("/api/v1/nothing"), http.StatusNotFound, "/openapi.json")
}

// All that is not public has "hush" in a name, so no reply without a key may hold that word.
func TestPublicRead(t *testing.T) {
	b := newBedWith(t, access.Policy{Keys: []string{key}, PublicRead: true})
	spy := timeline.Actor{ID: 9, Login: "hush-spy"}
	repo, vault := b.Repo("gitlab.com/acme/widgets"), b.PrivateRepo("gitlab.com/acme/hush")
	open := repo.Open(issue, bob, 1).Add("bug", bob, 2)
	confidential := repo.Open(issue, spy, 1).Add("hush-label", spy, 2)
	confidential.Confidential = true
	private := vault.Open(issue, spy, 1).Add("hush-other", spy, 2)
	repo.Read()
	vault.Read()
	for name, number := range map[string]int{vault.Stored.FullName: 1, repo.Stored.FullName: confidential.Number, "gitlab.com/acme/hush-mirror": 1} {
		b.Write(name, number, "hush-theirs", timeline.Labeled, "hush-writer", 3)
	}

	shown := regexp.MustCompile(`bug|Title 1|"waiting":1,|,0,1,0,0,,,\n`) // a flow has only counts
	for _, route := range slices.DeleteFunc(b.routes(), needsNoKey) {
		method, path := fill(route, open)
		if isAdmin(route) {
			b.expect(b.send(method, path, nil), http.StatusUnauthorized, "API key")
		}
		if isAdmin(route) || isStatement(route) || strings.Contains(route, "/pulls/") {
			continue
		}
		for _, path := range []string{path, path + "?at=1h", path + "?format=csv"} {
			public, whole := b.send(method, path, nil), b.get(path)
			if strings.Contains(whole.body, "there is no parameter") {
				continue
			}
			if public.status != http.StatusOK || strings.Contains(public.body, "hush") || !shown.MatchString(public.body) {
				t.Errorf("%s with no key: %d %s", path, public.status, public.body)
			}
			if !strings.Contains(route, "{number}") && !strings.Contains(whole.body, "hush") && shown.MatchString(whole.body) {
				t.Errorf("%s with a key: %s", path, whole.body)
			}
		}
		b.expect(b.send(method, path, http.Header{"X-Api-Key": {"wrong"}}), http.StatusUnauthorized, "API key")
		if _, path = fill(route, private); strings.Contains(route, "{repo}") {
			b.expect(b.send(method, path, nil), http.StatusNotFound, "is not known here")
		}
		if _, path = fill(route, confidential); strings.Contains(route, "{number}") {
			b.expect(b.send(method, path, nil), http.StatusNotFound, "no issue 2")
		}
	}
	b.expect(b.send("GET", "/api/v1/repos/gitlab.com/acme%2Fhush-mirror/labels", nil), http.StatusNotFound, "is not known here")
	b.expect(b.send("GET", "/api/v1/signs", nil), http.StatusOK, `"counts":{"own_target":1}`)

	// Nor does a warning, or the lack of one, tell what is there.
	warned := decode[query.LabelPage](b, b.send("GET", "/api/v1/labels?label=hush-othe&label=hush-theirs&actor=hush-spy,hush-writer,id:9", nil)).Warnings
	if len(warned) != 6 || !strings.HasPrefix(warned[0], "only public repositories are shown") || strings.Contains(fmt.Sprint(warned), "hush-other") {
		t.Errorf("warnings: %q", warned)
	}
}

func TestStatementsShowAVisitorOnlyWhatIsPublic(t *testing.T) {
	b := newBedWith(t, access.Policy{Keys: []string{key}, PublicRead: true})
	repo, vault := b.Repo("gitlab.com/acme/widgets"), b.PrivateRepo("gitlab.com/acme/hush")
	public := repo.Open(pr, bob, 1).Add("bug", bob, 2).Do(timeline.Merge, bob, 3)
	repo.Open(issue, bob, 1).Add("hush-label", bob, 2).Do(timeline.Close, bob, 3).Confidential = true
	vault.Open(pr, bob, 1).Add("hush-$5", bob, 2).Do(timeline.Merge, bob, 3)
	repo.Read()
	vault.Read()
	for _, route := range b.routes() {
		if !isStatement(route) || strings.Contains(route, "{number}") {
			continue
		}
		_, path := fill(route, public)
		if visitor := b.send("GET", path, nil).body; strings.Contains(visitor, "hush") || !strings.Contains(visitor, "Title 1") {
			t.Errorf("%s with no key: %s", path, visitor)
		}
		if whole := b.get(path).body; !strings.Contains(whole, "hush") && !strings.HasSuffix(route, "{repo}/audit") {
			t.Errorf("%s with a key: %s", path, whole)
		}
	}
	b.expect(b.send("GET", "/api/v1/payout", nil), http.StatusBadRequest, "no label here looks like a price")
	b.expect(b.get("/api/v1/payout"), http.StatusBadRequest, "hush-$5")
}

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"labeltrail/internal/console"
	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/query"
)

// apiPages follows a listing's cursors, and returns its items as JSON.
func apiPages(r *rig, path string) (items []string, pages int) {
	r.Helper()
	for cursor := new(""); cursor != nil; pages++ {
		page := fetch[struct {
			Items []json.RawMessage `json:"items"`
			Next  *string           `json:"next_cursor"`
		}](r, path+"&cursor="+*cursor)
		for _, item := range page.Items {
			items = append(items, string(item))
		}
		cursor = page.Next
	}
	return items, pages
}

func TestAPIPaging(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	pr := r.open(forge.PR)
	for range 30 { // all in one second
		r.world.AddLabel(pr, r.bug, r.ann)
		r.world.RemoveLabel(pr, r.bug, r.ann)
	}
	r.world.EditLabels(pr, r.ann, []*forge.Label{r.bug, r.docs}, nil)
	r.world.Merge(pr, r.ann)
	r.backfill()
	r.query(`
		INSERT INTO label_events (repo_full_name, target_number, target_type, label_name, action, "timestamp")
		SELECT 'acme/widgets', i, CASE WHEN i = 1 THEN 'pr' ELSE 'issue' END, 'theirs', 'labeled', (SELECT min("timestamp") FROM label_events)
		FROM generate_series(1, 1400, 2) i`)
	r.query(`UPDATE label_events SET action = 'unlabeled' WHERE target_number BETWEEN 30 AND 1380`)
	r.serve()

	first := fetch[query.HistoryPage](r.rig, targetPath(pr)+"/label-events")
	if len(first.Items) != 50 || first.NextCursor == nil {
		t.Fatalf("the first page has %d rows", len(first.Items))
	}
	all := fetch[query.HistoryPage](r.rig, widgetsAPI+"/label-events?limit=1000")
	r.want(answerLines(all.Items, func(r query.HistoryRow) string { return fmt.Sprint(r.ID) }), `SELECT id FROM label_events ORDER BY "timestamp", seq, id`)
	for path, c := range map[string]struct{ limit, items int }{
		targetPath(pr) + "/label-events?":                {9, 63},
		widgetsAPI + "/label-events?":                    {100, 762},
		widgetsAPI + "/labels?":                          {2, 27},
		widgetsAPI + "/labels?at=2999&":                  {5, 27},
		widgetsAPI + "/label-intervals?label=bug&":       {1, 31},
		widgetsAPI + "/label-events?actor=ann&since=7d&": {31, 62},
	} {
		whole, _ := apiPages(r.rig, path+"limit=1000")
		paged, pages := apiPages(r.rig, fmt.Sprint(path, "limit=", c.limit))
		if len(whole) != c.items || !slices.Equal(paged, whole) || (pages == 1) != strings.Contains(path, "intervals") { // a target is never split
			t.Errorf("%s: %d items in %d pages, and %d in one; want %d", path, len(paged), pages, len(whole), c.items)
		}
	}

	good := *first.NextCursor
	for _, route := range []string{"label-events", "labels", "label-intervals", "signs", "changes"} {
		for _, cursor := range []string{"7", "%00", "%27", good[:len(good)-1], good + "A", strings.ToUpper(good), strings.Repeat("A", 201)} {
			r.expect(r.call("GET", widgetsAPI+"/"+route+"?cursor="+cursor, ""), http.StatusBadRequest, "cursor")
		}
		for _, limit := range []string{"0", "-1", "1001", "ten"} {
			r.expect(r.call("GET", widgetsAPI+"/"+route+"?limit="+limit, ""), http.StatusBadRequest, "limit")
		}
	}
}

// apiRoutes is every operation, as the manual lists them.
var apiRoutes = func() []string {
	routes := []string{
		"GET /api/v1/health", "GET /api/v1/changes", "GET /api/v1/export", "GET /api/v1/admin/status", "GET /api/v1/admin/jobs/{id}",
		"POST /api/v1/admin/backfill", "POST /api/v1/admin/repos/register", "POST /api/v1/admin/repos/untrack",
		"GET /metrics", "POST /webhooks/github", "POST /webhooks/github-app", "POST /webhooks/gitlab",
	}
	for _, name := range strings.Fields("labels label-events label-intervals label-times label-days signs changes export") {
		routes = append(routes, "GET /api/v1/repos/{owner}/{repo}/"+name)
	}
	for _, name := range []string{"", "/labels", "/label-events", "/label-intervals", "/signs", "/evidence"} {
		routes = append(routes, "GET /api/v1/issues/{owner}/{repo}/{number}"+name, "GET /api/v1/pulls/{owner}/{repo}/{number}"+name)
	}
	return routes
}()

// apiFill turns a route into a request about a target.
func apiFill(route string, t *forge.Target) (method, path string) {
	method, path, _ = strings.Cut(route, " ")
	return method, strings.NewReplacer("{owner}/{repo}", repoPath(t.Repo), "{number}", fmt.Sprint(t.Number), "{id}", "1").Replace(path)
}

func TestAPIKeysAndRoutes(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	issue, pr := r.open(forge.Issue), r.open(forge.PR)
	r.backfill()
	r.serve()

	var listed []string
	for path, operations := range fetch[struct{ Paths map[string]map[string]any }](r.rig, "/openapi.json").Paths {
		for method := range operations {
			listed = append(listed, strings.ToUpper(method)+" "+path)
		}
	}
	if slices.Sort(listed); !slices.Equal(listed, slices.Sorted(slices.Values(apiRoutes))) {
		t.Errorf("/openapi.json lists\n%s", strings.Join(listed, "\n"))
	}

	for _, route := range append(listed, "GET /openapi.json") {
		method, path := apiFill(route, issue)
		if strings.Contains(route, "/pulls/") {
			method, path = apiFill(route, pr)
		}
		if strings.Contains(route, "/webhooks/") || strings.HasSuffix(route, "/health") {
			continue
		}
		for _, header := range []http.Header{{}, {"X-Api-Key": {"wrong"}}, {"X-Api-Key": {apiKey[1:]}}, {"Authorization": {"Bearer "}}, {"Authorization": {"Basic " + apiKey}}} {
			r.expect(send(method, r.server.URL+path, header, nil), http.StatusUnauthorized, `"statusCode":401`)
		}
		for _, header := range []http.Header{{"X-Api-Key": {apiKey}}, {"X-Api-Key": {"other"}}, {"Authorization": {"bearer " + apiKey}}} {
			if method == http.MethodGet {
				r.expect(send(method, r.server.URL+path, header, nil), http.StatusOK, "")
			}
		}
		if strings.Contains(route, "{repo}") {
			r.expect(r.call(method, strings.Replace(path, "acme/widgets", "ACME/Widgets", 1), ""), http.StatusOK, "")
			r.expect(r.call(method, strings.Replace(path, "widgets", "gadgets%00", 1), ""), http.StatusNotFound, "is not known here")
		}
	}
	r.expect(send("GET", r.server.URL+"/api/v1/health", http.Header{}, nil), http.StatusOK, `"status":"ok"`)
	r.expect(r.call("GET", "/api/v1/pulls/acme/widgets/1/labels", ""), http.StatusNotFound, "no pull request 1")
	r.expect(r.call("GET", "/api/v1/pulls/acme/widgets/2147483648/labels", ""), http.StatusBadRequest, "number")
	r.expect(r.call("GET", "/api/v1/nothing", ""), http.StatusNotFound, "/openapi.json")
}

func TestAPIKeepsTheMirrorsShapes(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	pr := r.open(forge.PR)
	r.serve(r.credentials...)
	r.world.AddLabel(pr, r.bug, r.ann)
	delivery := r.courier.Take()[0]
	r.expect(r.post(r.server, delivery), http.StatusAccepted, `{"accepted":true}`)
	r.expect(r.post(r.server, delivery), http.StatusAccepted, `{"accepted":false}`)

	wantFields := func(resp response, status int, want map[string]any) {
		t.Helper()
		var got map[string]any
		r.must(json.Unmarshal([]byte(resp.Body), &got))
		if items, ok := got["items"].([]any); ok {
			maps.Copy(got, items[0].(map[string]any))
		}
		for name, value := range want {
			if have, ok := got[name]; !ok || (have != value && value != "any") || resp.Status != status {
				t.Errorf("got %d %s\nwant %d with %s = %v", resp.Status, resp.Body, status, name, value)
			}
		}
	}
	const admin = "/api/v1/admin/"
	wantFields(r.call("POST", admin+"backfill", `{"repoFullName":"acme/widgets","days":3,"other":1}`), 201, map[string]any{"enqueued": true, "repoFullName": "acme/widgets", "days": 3.0})
	wantFields(r.call("POST", admin+"repos/register", `{"repoFullName":"https://github.com/Acme/widgets"}`), 201, map[string]any{"repoFullName": "acme/widgets", "registered": true, "backfillEnqueued": true})
	for _, route := range []string{"backfill", "repos/register"} {
		for body, status := range map[string]int{``: 400, `{`: 400, `{}`: 400, `{"repoFullName":"widgets"}`: 400, `{"repoFullName":7}`: 400, `{"repoFullName":"acme/gadgets"}`: 404} {
			wantFields(r.call("POST", admin+route, body), status, map[string]any{"statusCode": float64(status), "message": "any", "error": http.StatusText(status)})
		}
	}
	r.await("1", `SELECT count(*) FROM pr_labels_by_actor WHERE actor_association IS NOT NULL`)
	ann := fmt.Sprint(r.ann.ID)
	wantFields(r.call("GET", targetPath(pr)+"/label-events", ""), 200, map[string]any{
		"id": 1.0, "label_name": "bug", "action": "labeled", "actor_github_id": ann, "actor_login": "ann",
		"timestamp": r.world.Clock.Now().Format("2006-01-02T15:04:05Z"), "next_cursor": nil,
	})
	wantFields(r.call("GET", targetPath(pr)+"/labels", ""), 200, map[string]any{"name": "bug", "actor_github_id": ann, "actor_association": "MEMBER"})
}

// publicRig has PUBLIC_READ, and the word "hush" in all that is not public.
func publicRig(t *testing.T) (r labRig, open, confidential, private *forge.Target) {
	r = seededLab(t, fakegitlab.Behaviour{})
	w, spy := r.world, r.world.NewAccount("hush-spy", forge.User)
	settings := r.host.repo
	settings.Private = true
	vault := w.NewRepoWith(r.owner, "hush", settings)
	open = w.Open(r.repo, forge.Issue, r.bob, "Plain", r.bug)
	confidential = w.OpenConfidential(r.repo, spy, "hush title", w.NewLabel(r.repo, "hush-label", r.ann))
	private = w.Open(vault, forge.Issue, spy, "hush title", w.NewLabel(vault, "hush-label", r.ann))
	r.backfill()
	r.query(`INSERT INTO label_events (repo_full_name, target_number, label_name, action, "timestamp") VALUES ($1, 1, 'hush', 'labeled', now()), ('hush/mirror', 1, 'hush', 'labeled', now())`, vault.FullName())
	r.query(`UPDATE lt_syncs SET last_error = 'hush', last_error_at = now()`)
	r.serve("PUBLIC_READ=true")
	return r, open, confidential, private
}

func TestAPIPublicRead(t *testing.T) {
	r, open, confidential, private := publicRig(t)
	anonymous := func(method, path string) response { return send(method, r.server.URL+path, http.Header{}, nil) }
	for _, route := range apiRoutes {
		method, path := apiFill(route, open)
		switch {
		case strings.Contains(route, "/webhooks/") || strings.Contains(route, "/pulls/") || strings.HasSuffix(route, "/health"):
			continue
		case strings.Contains(route, "/admin/") || path == "/metrics":
			r.expect(anonymous(method, path), http.StatusUnauthorized, "API key")
			continue
		}
		for _, path := range []string{path, path + "?at=1h"} {
			public, whole := anonymous(method, path), r.call(method, path, "")
			if public.Status != http.StatusOK || strings.Contains(public.Body, "hush") || !strings.Contains(public.Body, "bug") && !strings.HasSuffix(route, "}") {
				t.Errorf("%s with no key: %d %s", path, public.Status, public.Body)
			}
			if !strings.Contains(route, "{number}") && !strings.Contains(whole.Body, "hush") {
				t.Errorf("%s with a key: %s", path, whole.Body)
			}
		}
		r.expect(send(method, r.server.URL+path, http.Header{"X-Api-Key": {"wrong"}}, nil), http.StatusUnauthorized, "API key")
		if _, path = apiFill(route, private); strings.Contains(route, "{repo}") {
			r.expect(anonymous(method, path), http.StatusNotFound, "is not known here")
		}
		if _, path = apiFill(route, confidential); strings.Contains(route, "{number}") {
			r.expect(anonymous(method, path), http.StatusNotFound, "no issue 2")
		}
	}
	r.expect(anonymous("GET", "/api/v1/repos/hush/mirror/labels"), http.StatusNotFound, "is not known here")
	signs := anonymous("GET", "/api/v1/repos/"+repoPath(r.repo)+"/signs")
	r.expect(signs, http.StatusOK, `"counts":{"not_maintainer":1,"own_target":1}`)

	// Nor does the feed tell what becomes of such rows.
	var page query.FeedPage
	r.await("true", `SELECT bool_and(settled) FROM label_feed`)
	r.must(json.Unmarshal([]byte(anonymous("GET", "/api/v1/changes").Body), &page))
	for _, change := range []string{`UPDATE label_events SET seq = 1`, `DELETE FROM label_events`} {
		r.query(change)
		r.await("true", `SELECT bool_and(settled) FROM label_feed`)
		r.must(json.Unmarshal([]byte(anonymous("GET", "/api/v1/changes?cursor="+page.NextCursor).Body), &page))
		if len(page.Items) != 1 {
			t.Errorf("after %s: %+v", change, page.Items)
		}
	}
}

func TestPastedNames(t *testing.T) {
	t.Run("github", func(t *testing.T) {
		r := seeded(t, fakegithub.Behaviour{})
		r.world.AddLabel(r.open(forge.PR), r.bug, r.ann)
		r.backfill()
		for _, name := range []string{"ACME/widgets#1", " <https://github.com/acme/widgets/pull/1/files?w=1#diff-abc>\r", "github.com/acme/widgets/pull/1#event-99"} {
			if out := r.run("history", name); !strings.Contains(out, "bug") {
				t.Errorf("%q:\n%s", name, out)
			}
		}
		r.wantRefusal("names no issue or pull request", "history", "https://github.com/acme/widgets")
		if _, stderr, code := r.try("labels", "acme/gadgets"); code != 1 || !strings.Contains(stderr, "is not known here") {
			t.Errorf("exit %d: %s", code, stderr)
		}
	})
	t.Run("gitlab", func(t *testing.T) {
		r := seededLab(t, fakegitlab.Behaviour{})
		r.world.AddLabel(r.open(forge.Issue), r.bug, r.ann)
		r.world.AddLabel(r.open(forge.PR), r.docs, r.ann)
		r.backfill()
		for suffix, want := range map[string]string{"#1": "1 bug ann", "!1": "1 docs ann", "/-/work_items/1": "1 bug ann", "/-/merge_requests/1/diffs#note_5": "1 docs ann", ".git": "1 bug ann; 1 docs ann"} {
			var page query.LabelPage
			r.must(json.Unmarshal([]byte(r.run("labels", "--json", "https://"+r.repo.FullName()+suffix)), &page))
			if got := describeLabels(page); got != want {
				t.Errorf("%s: got %s, want %s", suffix, got, want)
			}
		}
	})
}

func TestHostileTextOnTheTerminal(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	const hostile = "a\x1b[2J\x07\r\nb\tc\u202e\u009b"
	label := r.world.NewLabel(r.repo, hostile, r.ann)
	r.world.AddLabel(r.open(forge.Issue), label, r.bob)
	r.backfill()
	r.world.RenameLabel(label, hostile+"2", r.bob)
	r.backfill("--full")
	for _, command := range []string{"history acme/widgets#1", "labels acme/widgets", "labels acme/widgets --at 1h", "report acme/widgets", "report acme/widgets#1", "report days acme/widgets"} {
		out := r.run(strings.Fields(command)...)
		if flat := strings.ReplaceAll(out, "\n", ""); console.Text(flat) != flat || !strings.Contains(out, `a\x1b[2J\a\r\nb\tc\u202e\u009b2`) {
			t.Errorf("%s:\n%q", command, out)
		}
	}
	if _, stderr, _ := r.try("labels", "acme/widgets", "--at", hostile); strings.ContainsAny(stderr, "\x1b\x07\r\u202e") {
		t.Errorf("%q", stderr)
	}
}

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"

	"labeltrail/internal/console"
	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/query"
)

func TestAPIKeepsTheMirrorsShapes(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	pr := r.Open(forge.PR)
	r.serve(r.credentials...)
	r.World.AddLabel(pr, r.Bug, r.Ann)
	delivery := r.Courier.Take()[0]
	r.expect(r.post(r.server, delivery), http.StatusAccepted, `{"accepted":true}`)
	r.expect(r.post(r.server, delivery), http.StatusAccepted, `{"accepted":false}`)
	var id float64
	r.must(r.Pool.QueryRow(t.Context(), `SELECT id FROM label_events`).Scan(&id))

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
		for body, status := range map[string]int{``: 400, `{`: 400, `{}`: 400, `{"repoFullName":"a b"}`: 400, `{"repoFullName":7}`: 400, `{"repoFullName":"acme/gadgets"}`: 404} {
			wantFields(r.call("POST", admin+route, body), status, map[string]any{"statusCode": float64(status), "message": "any", "error": http.StatusText(status)})
		}
	}
	r.Await("1", `SELECT count(*) FROM pr_labels_by_actor WHERE actor_association IS NOT NULL`)
	ann := fmt.Sprint(r.Ann.ID)
	wantFields(r.call("GET", targetPath(pr)+"/label-events", ""), 200, map[string]any{
		"id": id, "label_name": "bug", "action": "labeled", "actor_github_id": ann, "actor_login": "ann",
		"timestamp": r.World.Clock.Now().Format("2006-01-02T15:04:05Z"), "next_cursor": nil,
	})
	wantFields(r.call("GET", targetPath(pr)+"/labels", ""), 200, map[string]any{"name": "bug", "actor_github_id": ann, "actor_association": "MEMBER"})
}

// publicRig has PUBLIC_READ, and the word "hush" in all that is not public.
func publicRig(t *testing.T) (r labRig, open, confidential, private *forge.Target) {
	r = seededLab(t, fakegitlab.Behaviour{})
	w, spy := r.World, r.World.NewAccount("hush-spy", forge.User)
	settings := r.repoSettings
	settings.Private = true
	vault := w.NewRepoWith(r.Owner, "hush", settings)
	open = w.Open(r.Repo, forge.Issue, r.Bob, "Plain", r.Bug)
	confidential = w.OpenConfidential(r.Repo, spy, "hush title", w.NewLabel(r.Repo, "hush-label", r.Ann))
	private = w.Open(vault, forge.Issue, spy, "hush title", w.NewLabel(vault, "hush-label", r.Ann))
	r.backfill()
	r.Query(`INSERT INTO label_events (repo_full_name, target_number, label_name, action, "timestamp") VALUES ($1, 1, 'hush', 'labeled', now()), ('hush/mirror', 1, 'hush', 'labeled', now())`, vault.FullName())
	r.Query(`UPDATE lt_syncs SET last_error = 'hush', last_error_at = now()`)
	r.serve("PUBLIC_READ=true")
	return r, open, confidential, private
}

func TestPublicFeedTellsOnlyOfPublicRows(t *testing.T) {
	r, _, _, _ := publicRig(t)
	anonymous := func(method, path string) response { return send(method, r.server.URL+path, http.Header{}, nil) }
	var page query.FeedPage
	r.Await("true", `SELECT bool_and(settled) FROM label_feed`)
	r.must(json.Unmarshal([]byte(anonymous("GET", "/api/v1/changes").Body), &page))
	for _, change := range []string{`UPDATE label_events SET seq = 1`, `DELETE FROM label_events`} {
		r.Query(change)
		r.Await("true", `SELECT bool_and(settled) FROM label_feed`)
		r.must(json.Unmarshal([]byte(anonymous("GET", "/api/v1/changes?cursor="+page.NextCursor).Body), &page))
		if len(page.Items) != 1 {
			t.Errorf("after %s: %+v", change, page.Items)
		}
	}
}

func TestPastedNames(t *testing.T) {
	t.Run("github", func(t *testing.T) {
		r := seeded(t, fakegithub.Behaviour{})
		r.World.AddLabel(r.Open(forge.PR), r.Bug, r.Ann)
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
		r.World.AddLabel(r.Open(forge.Issue), r.Bug, r.Ann)
		r.World.AddLabel(r.Open(forge.PR), r.Docs, r.Ann)
		r.backfill()
		for suffix, want := range map[string]string{"#1": "1 bug ann", "!1": "1 docs ann", "/-/work_items/1": "1 bug ann", "/-/merge_requests/1/diffs#note_5": "1 docs ann", ".git": "1 bug ann; 1 docs ann"} {
			var page query.LabelPage
			r.must(json.Unmarshal([]byte(r.run("labels", "--json", "https://"+r.Repo.FullName()+suffix)), &page))
			if got := describeLabels(page); got != want {
				t.Errorf("%s: got %s, want %s", suffix, got, want)
			}
		}
	})
}

func TestHostileTextOnTheTerminal(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	const hostile = "a\x1b[2J\x07\r\nb\tc\u202e\u009b"
	label := r.World.NewLabel(r.Repo, hostile, r.Ann)
	r.World.AddLabel(r.Open(forge.Issue), label, r.Bob)
	r.backfill()
	r.World.RenameLabel(label, hostile+"2", r.Bob)
	r.World.Clock.UseRealTime()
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

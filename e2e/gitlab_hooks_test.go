package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/testrig"
)

func TestGitLabRecordedHooks(t *testing.T) {
	dir := testrig.Reference(t, "gitlab")
	r := newLabRig(t, fakegitlab.Options{})
	r.serve()
	files, _ := filepath.Glob(filepath.Join(dir, "*", "*.json"))
	hooks := 0
	for _, file := range files {
		body, err := os.ReadFile(file)
		r.must(err)
		if bytes.Contains(body, []byte(`"object_kind"`)) {
			hooks++
			r.deliver(forge.Delivery{Event: file, Body: body, Header: http.Header{"Content-Type": {"application/json"}, "X-Gitlab-Token": {hookSecret}}})
		}
	}
	if hooks < 18 {
		t.Errorf("found only %d hooks", hooks)
	}
	const sql = `SELECT target_type, target_number, action, label_name, actor_login FROM label_events
		WHERE repo_full_name = $1 AND platform = 'gitlab' ORDER BY 1, 2, 3, 4, 5`
	// The five hooks of issue 1 give one event.
	r.Want("issue 1 labeled critical sytses; pr 1 labeled Platform sytses; pr 1 unlabeled API sytses", sql, r.repoSettings.Host+"/gitlab-org/hello-world")
	// Two made-up files each open merge request 1, in the names of different users.
	r.Want("issue 23 labeled API; pr 1 labeled API", `SELECT DISTINCT target_type, target_number, action, label_name FROM label_events
		WHERE repo_full_name NOT LIKE '%/hello-world' ORDER BY 1`)
}

func TestGitLabTokens(t *testing.T) {
	r := newLabRig(t, fakegitlab.Options{SigningToken: "whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY="})
	r.seed().serve()
	r.World.AddLabel(r.Open(forge.Issue), r.Bug, r.Ann)
	d := r.Courier.Take()[0]
	r.expect(r.post(r.server, d), 401, "webhook-signature") // the secret token alone
	r.deliver(d, d)
	r.Want("labeled bug ann provisional", rowsSQL)

	r.expect(r.post(r.serve("GITLAB_WEBHOOK_SECRET=", "GITLAB_SIGNING_TOKEN="), d), 401, "GITLAB_WEBHOOK_SECRET")
	r.serve("ALLOWED_OWNERS=others")
	r.World.AddLabel(r.Open(forge.Issue), r.Docs, r.Ann)
	r.Flush() // a refusal must still be a 2xx
	r.Want("1", countSQL)
}

func TestGitLabTestButtonGivesNoRow(t *testing.T) {
	r := seededLab(t, fakegitlab.Behaviour{})
	r.serve()
	press := func(tester *forge.Account) {
		r.Courier.Take()
		r.lab.PressTest(r.Repo, forge.Issue, tester)
		if r.Courier.Pending() != 1 {
			t.Fatal("the button sent nothing")
		}
		r.Flush()
	}
	issue := r.World.Open(r.Repo, forge.Issue, r.Bob, "Untouched", r.Bug)
	press(r.Ann)
	r.World.AddLabel(issue, r.Docs, r.Ann) // in the second of its creation
	press(r.Bob)
	r.Pass(time.Hour)
	r.World.Touch(issue)
	press(r.Bob)
	r.Want("0", countSQL)

	r.World.Open(r.Repo, forge.Issue, r.Bob, "Read already", r.Bug)
	r.Pass(time.Hour)
	r.backfill()
	press(r.Bob)
	r.WantTruth()
}

func TestGitLabProjectAndGroupHookGiveOneAction(t *testing.T) {
	r := seededLab(t, fakegitlab.Behaviour{GroupHook: true, FalseAdds: true})
	r.serve()
	low, high := r.World.NewLabel(r.Repo, "p::low", r.Ann), r.World.NewGroupLabel(r.Owner, "p::high")
	issue := r.World.Open(r.Repo, forge.Issue, r.Bob, "A title", low)
	for _, act := range []func(){
		func() { r.World.EditLabels(issue, r.Ann, []*forge.Label{high, r.Bug}, nil) },
		func() { r.World.RemoveLabel(issue, r.Bug, r.Ann) }, // updated_at stands still for these two
		func() { r.World.AddLabel(issue, r.Bug, r.Ann) },
		func() { r.World.Close(issue, r.Bob) },
		func() { r.World.Reopen(issue, r.Bob) },
	} {
		r.Pass(20 * time.Second)
		act()
	}
	r.Flush()
	r.Want("bug ann; p::high ann", presentSQL)
	r.Pass(time.Hour)
	r.backfill()
	r.Want("6", countSQL)
	r.WantTruth()
}

func TestGitLabOpenHookInAnyOrder(t *testing.T) {
	r := seededLab(t, fakegitlab.Behaviour{})
	r.serve()
	var afterRead []forge.Delivery
	for _, order := range [][]int{{0, 1, 2}, {1, 0, 2}, {2, 1, 0}} {
		for beforeRead := range 4 {
			issue := r.World.Open(r.Repo, forge.Issue, r.Bob, "A title", r.Bug, r.Docs)
			r.Pass(2 * time.Second)
			r.World.RemoveLabel(issue, r.Bug, r.Ann)
			r.Pass(2 * time.Second)
			r.World.AddLabel(issue, r.Bug, r.Ann)
			hooks := r.Courier.Take()
			for i, n := range order {
				if i < beforeRead {
					r.deliver(hooks[n])
				} else {
					afterRead = append(afterRead, hooks[n])
				}
			}
			if beforeRead == 3 {
				r.Want("bug ann; docs bob", `SELECT label_name, actor_login FROM present_labels WHERE target_number = $1 ORDER BY 1`, issue.Number)
			}
		}
	}
	r.Pass(time.Hour)
	r.backfill()
	r.deliver(afterRead...)
	r.Want("48", countSQL)
	r.WantTruth()
}

func TestGitLabConfidentialIssuesAreNeverPublic(t *testing.T) {
	r := seededLab(t, fakegitlab.Behaviour{WorkItems: true})
	r.serve("PUBLIC_READ=true")
	open, secret := r.World.Open(r.Repo, forge.Issue, r.Bob, "Open", r.Docs), r.World.OpenConfidential(r.Repo, r.Bob, "Secret", r.Bug)
	r.Flush()
	r.Pass(time.Hour)
	r.backfill()
	r.WantTruth()
	public := func(path string) response { return send(http.MethodGet, r.server.URL+path, http.Header{}, nil) }
	r.expect(public(targetPath(open)+"/labels"), 200, "docs")
	r.expect(r.call(http.MethodGet, targetPath(secret)+"/labels", ""), 200, "bug")
	for _, path := range []string{targetPath(secret) + "/labels", targetPath(secret) + "/label-events", fmt.Sprintf("/api/v1/repos/%s/label-events", repoPath(r.Repo))} {
		if body := public(path).Body; slices.ContainsFunc([]string{`"bug"`, "Secret"}, func(s string) bool { return strings.Contains(body, s) }) {
			t.Errorf("%s shows a confidential issue: %s", path, body)
		}
	}

	r.World.SetConfidential(open, true, r.Ann)
	r.Flush()
	r.expect(public(targetPath(open)+"/labels"), 404, "")
	r.Pass(time.Hour)
	r.World.SetConfidential(open, false, r.Ann)
	r.Flush()
	r.expect(public(targetPath(open)+"/labels"), 200, "docs")

	// No hook says that a public project keeps its issues to its members, so none undoes it.
	r.lab.SetBehaviour(fakegitlab.Behaviour{MembersOnly: true})
	r.backfill()
	r.World.AddLabel(open, r.Bug, r.Ann)
	r.Flush()
	r.expect(public(targetPath(open)+"/labels"), 404, "")

	// A token that can no longer see it must not take it for deleted.
	r.lab.SetBehaviour(fakegitlab.Behaviour{Guest: true})
	r.try("backfill", "--full", r.Repo.FullName())
	r.WantTruth()
}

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
	r.want("issue 1 labeled critical sytses; pr 1 labeled Platform sytses; pr 1 unlabeled API sytses", sql, r.host.repo.Host+"/gitlab-org/hello-world")
	// Two made-up files each open merge request 1, in the names of different users.
	r.want("issue 23 labeled API; pr 1 labeled API", `SELECT DISTINCT target_type, target_number, action, label_name FROM label_events
		WHERE repo_full_name NOT LIKE '%/hello-world' ORDER BY 1`)
}

func TestGitLabTokens(t *testing.T) {
	r := newLabRig(t, fakegitlab.Options{SigningToken: "whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY="})
	r.seed().serve()
	r.world.AddLabel(r.open(forge.Issue), r.bug, r.ann)
	d := r.courier.Take()[0]
	r.expect(r.post(r.server, d), 401, "webhook-signature") // the secret token alone
	r.deliver(d, d)
	r.want("labeled bug ann provisional", rowsSQL)

	r.expect(r.post(r.serve("GITLAB_WEBHOOK_SECRET=", "GITLAB_SIGNING_TOKEN="), d), 401, "GITLAB_WEBHOOK_SECRET")
	r.serve("ALLOWED_OWNERS=others")
	r.world.AddLabel(r.open(forge.Issue), r.docs, r.ann)
	r.flush() // a refusal must still be a 2xx
	r.want("1", countSQL)
}

func TestGitLabTestButtonGivesNoRow(t *testing.T) {
	r := seededLab(t, fakegitlab.Behaviour{})
	r.serve()
	press := func(tester *forge.Account) {
		r.courier.Take()
		r.lab.PressTest(r.repo, forge.Issue, tester)
		if r.courier.Pending() != 1 {
			t.Fatal("the button sent nothing")
		}
		r.flush()
	}
	issue := r.world.Open(r.repo, forge.Issue, r.bob, "Untouched", r.bug)
	press(r.ann)
	r.world.AddLabel(issue, r.docs, r.ann) // in the second of its creation
	press(r.bob)
	r.pass(time.Hour)
	r.world.Touch(issue)
	press(r.bob)
	r.want("0", countSQL)

	r.world.Open(r.repo, forge.Issue, r.bob, "Read already", r.bug)
	r.pass(time.Hour)
	r.backfill()
	press(r.bob)
	r.wantTruth()
}

func TestGitLabProjectAndGroupHookGiveOneAction(t *testing.T) {
	r := seededLab(t, fakegitlab.Behaviour{GroupHook: true, FalseAdds: true})
	r.serve()
	low, high := r.world.NewLabel(r.repo, "p::low", r.ann), r.world.NewGroupLabel(r.owner, "p::high")
	issue := r.world.Open(r.repo, forge.Issue, r.bob, "A title", low)
	for _, act := range []func(){
		func() { r.world.EditLabels(issue, r.ann, []*forge.Label{high, r.bug}, nil) },
		func() { r.world.RemoveLabel(issue, r.bug, r.ann) }, // updated_at stands still for these two
		func() { r.world.AddLabel(issue, r.bug, r.ann) },
		func() { r.world.Close(issue, r.bob) },
		func() { r.world.Reopen(issue, r.bob) },
	} {
		r.pass(20 * time.Second)
		act()
	}
	r.flush()
	r.want("bug ann; p::high ann", presentSQL)
	r.pass(time.Hour)
	r.backfill()
	r.want("6", countSQL)
	r.wantTruth()
}

func TestGitLabOpenHookInAnyOrder(t *testing.T) {
	r := seededLab(t, fakegitlab.Behaviour{})
	r.serve()
	var afterRead []forge.Delivery
	for _, order := range [][]int{{0, 1, 2}, {1, 0, 2}, {2, 1, 0}} {
		for beforeRead := range 4 {
			issue := r.world.Open(r.repo, forge.Issue, r.bob, "A title", r.bug, r.docs)
			r.pass(2 * time.Second)
			r.world.RemoveLabel(issue, r.bug, r.ann)
			r.pass(2 * time.Second)
			r.world.AddLabel(issue, r.bug, r.ann)
			hooks := r.courier.Take()
			for i, n := range order {
				if i < beforeRead {
					r.deliver(hooks[n])
				} else {
					afterRead = append(afterRead, hooks[n])
				}
			}
			if beforeRead == 3 {
				r.want("bug ann; docs bob", `SELECT label_name, actor_login FROM present_labels WHERE target_number = $1 ORDER BY 1`, issue.Number)
			}
		}
	}
	r.pass(time.Hour)
	r.backfill()
	r.deliver(afterRead...)
	r.want("48", countSQL)
	r.wantTruth()
}

func TestGitLabConfidentialIssuesAreNeverPublic(t *testing.T) {
	r := seededLab(t, fakegitlab.Behaviour{WorkItems: true})
	r.serve("PUBLIC_READ=true")
	open, secret := r.world.Open(r.repo, forge.Issue, r.bob, "Open", r.docs), r.world.OpenConfidential(r.repo, r.bob, "Secret", r.bug)
	r.flush()
	r.pass(time.Hour)
	r.backfill()
	r.wantTruth()
	public := func(path string) response { return send(http.MethodGet, r.server.URL+path, http.Header{}, nil) }
	r.expect(public(targetPath(open)+"/labels"), 200, "docs")
	r.expect(r.call(http.MethodGet, targetPath(secret)+"/labels", ""), 200, "bug")
	for _, path := range []string{targetPath(secret) + "/labels", targetPath(secret) + "/label-events", fmt.Sprintf("/api/v1/repos/%s/label-events", repoPath(r.repo))} {
		if body := public(path).Body; slices.ContainsFunc([]string{`"bug"`, "Secret"}, func(s string) bool { return strings.Contains(body, s) }) {
			t.Errorf("%s shows a confidential issue: %s", path, body)
		}
	}

	r.world.SetConfidential(open, true, r.ann)
	r.flush()
	r.expect(public(targetPath(open)+"/labels"), 404, "")
	r.pass(time.Hour)
	r.world.SetConfidential(open, false, r.ann)
	r.flush()
	r.expect(public(targetPath(open)+"/labels"), 200, "docs")

	// No hook says that a public project keeps its issues to its members, so none undoes it.
	r.lab.SetBehaviour(fakegitlab.Behaviour{MembersOnly: true})
	r.backfill()
	r.world.AddLabel(open, r.bug, r.ann)
	r.flush()
	r.expect(public(targetPath(open)+"/labels"), 404, "")

	// A token that can no longer see it must not take it for deleted.
	r.lab.SetBehaviour(fakegitlab.Behaviour{Guest: true})
	r.try("backfill", "--full", r.repo.FullName())
	r.wantTruth()
}

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/fake/forge"
)

func TestGitLabReadsOnlyWhatChanged(t *testing.T) {
	r := seededLab(t, fakegitlab.Behaviour{})
	for range 120 {
		r.world.AddLabel(r.open(forge.Issue), r.bug, r.ann)
	}
	busy := r.open(forge.PR)
	r.world.AddLabel(busy, r.bug, r.ann)
	r.pass(10 * time.Second)
	if c, s := r.backfill(), r.lab.Stats(); c.Points != s.Requests || s.Events != 121 || s.Requests > 2*121+20 {
		t.Errorf("counts %+v, stats %+v: want about two requests a target", c, s)
	}
	// The hook is lost, and updated_at stands still.
	r.pass(40 * time.Second)
	r.world.RemoveLabel(busy, r.bug, r.ann)
	r.pass(time.Hour)
	r.backfill()
	r.wantTruth()
	r.backfill()
	if s := r.lab.Stats(); s.Events != 122 {
		t.Errorf("two more runs read %d timelines, want one", s.Events-121)
	}
}

func TestGitLabBackfillOutlastsLimitsAndFaults(t *testing.T) {
	r := newLabRig(t, fakegitlab.Options{Points: 25, Window: time.Second})
	r.seed()
	for range 40 {
		r.world.AddLabel(r.open(forge.Issue), r.bug, r.ann)
	}
	faults := map[int]fakegitlab.Fault{2: fakegitlab.RateLimited, 12: fakegitlab.CutShort, 14: fakegitlab.HTML502, 20: fakegitlab.RetryAfterOnly, 40: fakegitlab.QuotaRemains}
	r.lab.Before(func(req fakegitlab.Request) fakegitlab.Fault { return faults[req.N] })
	r.backfill()
	r.wantTruth()
	if s := r.lab.Stats(); len(s.Faults) != len(faults) || s.Events > 80 {
		t.Errorf("stats %+v: want every fault met, and little read twice", s)
	}
}

func TestGitLabSubgroupsURLsAndMovedProjects(t *testing.T) {
	r := seededLab(t, fakegitlab.Behaviour{})
	r.repo = r.world.NewRepoWith(r.world.NewAccount("acme/tools/go", forge.Org), "lint", r.host.repo)
	shared := r.world.NewGroupLabel(r.owner, "shared")
	r.world.SetRole(r.repo, r.bob, forge.RoleTriage, r.ann)
	r.world.SetRole(r.repo, r.ann, forge.RoleAdmin, r.ann)
	r.world.AddLabel(r.open(forge.Issue), shared, r.ann)
	r.world.AddLabel(r.open(forge.PR), shared, r.bob) // number 1 as well
	r.pass(time.Hour)
	address := "http://" + r.repo.FullName()
	r.run("backfill", address+"/-/issues?state=all")
	r.want("issue 1 OWNER; pr 1 COLLABORATOR", `SELECT target_type, target_number, actor_association FROM present_labels ORDER BY 1`)

	r.world.TransferRepo(r.repo, r.owner, r.ann)
	r.run("backfill", address)
	r.wantTruth()
	for ref, want := range map[string]string{address + "/-/work_items/1": "ann", address + "/-/merge_requests/1/diffs#note_5": "bob", r.repo.FullName() + "!1": "bob"} {
		if out := r.run("history", "--json", ref); !strings.Contains(out, fmt.Sprintf("%q", want)) {
			t.Errorf("history of %s does not name %s:\n%s", ref, want, out)
		}
	}
}

func TestGitLabMovedIssueKeepsItsCredit(t *testing.T) {
	for _, age := range []time.Duration{time.Second, time.Hour} {
		t.Run(fmt.Sprint("after ", age), func(t *testing.T) {
			r := seededLab(t, fakegitlab.Behaviour{})
			r.serve()
			other := r.world.NewRepoWith(r.owner, "other", r.host.repo)
			r.world.NewLabel(other, "bug", r.ann)
			old := r.world.Open(r.repo, forge.Issue, r.ann, "A title", r.bug, r.docs, r.world.NewGroupLabel(r.owner, "shared"))
			r.pass(age)
			r.world.Transfer(old, other, r.bob, fakegitlab.Move())
			r.flush()
			r.pass(time.Hour)
			r.backfill()
			const sql = `SELECT action, label_name, actor_login, state FROM label_events WHERE repo_full_name = $1 ORDER BY event_id`
			const history = "labeled bug ann confirmed; labeled docs ann confirmed; labeled shared ann confirmed"
			r.want(history, sql, r.repo.FullName())
			r.want(history+"; unlabeled docs bob confirmed", sql, other.FullName())
			r.want("bug ann; shared ann", presentSQL)
			r.wantTruth()
		})
	}
}

func TestGitLabPromotedLabel(t *testing.T) {
	r := seededLab(t, fakegitlab.Behaviour{})
	r.serve()
	r.world.AddLabel(r.open(forge.Issue), r.bug, r.bob)
	r.flush()
	r.pass(time.Hour)
	r.backfill()
	id := r.query(`SELECT id FROM label_events`)
	r.world.PromoteLabel(r.bug)
	r.backfill("--full")
	r.want(id, `SELECT id FROM label_events`)
	r.want("bug bob", presentSQL)
	r.wantTruth()
}

func TestGitLabNullsNeverReplaceWhatIsKnown(t *testing.T) {
	r := seededLab(t, fakegitlab.Behaviour{})
	r.serve()
	issue := r.open(forge.Issue)
	r.world.AddLabel(issue, r.bug, r.bob) // known from a read
	r.courier.Take()
	r.pass(time.Hour)
	r.backfill()
	r.world.AddLabel(issue, r.docs, r.bob) // known from its hook
	r.flush()
	r.pass(time.Hour)
	r.world.RemoveLabel(issue, r.docs, r.bob) // never known
	r.world.DeleteLabel(r.bug, r.ann)
	r.world.DeleteLabel(r.docs, r.ann)
	r.world.DeleteAccount(r.bob)
	r.pass(time.Hour)
	r.backfill("--full")
	r.want("labeled bug bob confirmed; labeled docs bob confirmed; unlabeled (deleted label) <nil> confirmed", rowsSQL)
	r.want("", presentSQL)
}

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
		r.World.AddLabel(r.Open(forge.Issue), r.Bug, r.Ann)
	}
	busy := r.Open(forge.PR)
	r.World.AddLabel(busy, r.Bug, r.Ann)
	r.Pass(10 * time.Second)
	if c, s := r.backfill(), r.lab.Stats(); c.Points != s.Requests || s.Events != 121 || s.Requests > 2*121+20 {
		t.Errorf("counts %+v, stats %+v: want about two requests a target", c, s)
	}
	// The hook is lost, and updated_at stands still.
	r.Pass(40 * time.Second)
	r.World.RemoveLabel(busy, r.Bug, r.Ann)
	r.Pass(time.Hour)
	r.backfill()
	r.WantTruth()
	r.backfill()
	if s := r.lab.Stats(); s.Events != 122 {
		t.Errorf("two more runs read %d timelines, want one", s.Events-121)
	}
}

func TestGitLabBackfillOutlastsLimitsAndFaults(t *testing.T) {
	r := newLabRig(t, fakegitlab.Options{Points: 25, Window: time.Second})
	r.seed()
	for range 40 {
		r.World.AddLabel(r.Open(forge.Issue), r.Bug, r.Ann)
	}
	faults := map[int]fakegitlab.Fault{2: fakegitlab.RateLimited, 12: fakegitlab.CutShort, 14: fakegitlab.HTML502, 20: fakegitlab.RetryAfterOnly, 40: fakegitlab.QuotaRemains}
	r.lab.Before(func(req fakegitlab.Request) fakegitlab.Fault { return faults[req.N] })
	r.backfill()
	r.WantTruth()
	if s := r.lab.Stats(); len(s.Faults) != len(faults) || s.Events > 80 {
		t.Errorf("stats %+v: want every fault met, and little read twice", s)
	}
}

func TestGitLabSubgroupsURLsAndMovedProjects(t *testing.T) {
	r := seededLab(t, fakegitlab.Behaviour{})
	r.Repo = r.World.NewRepoWith(r.World.NewAccount("acme/tools/go", forge.Org), "lint", r.repoSettings)
	shared := r.World.NewGroupLabel(r.Owner, "shared")
	r.World.SetRole(r.Repo, r.Bob, forge.RoleTriage, r.Ann)
	r.World.SetRole(r.Repo, r.Ann, forge.RoleAdmin, r.Ann)
	r.World.AddLabel(r.Open(forge.Issue), shared, r.Ann)
	r.World.AddLabel(r.Open(forge.PR), shared, r.Bob) // number 1 as well
	r.Pass(time.Hour)
	address := "http://" + r.Repo.FullName()
	r.run("backfill", address+"/-/issues?state=all")
	r.Want("issue 1 OWNER; pr 1 COLLABORATOR", `SELECT target_type, target_number, actor_association FROM present_labels ORDER BY 1`)

	r.World.TransferRepo(r.Repo, r.Owner, r.Ann)
	r.run("backfill", address)
	r.WantTruth()
	for ref, want := range map[string]string{address + "/-/work_items/1": "ann", address + "/-/merge_requests/1/diffs#note_5": "bob", r.Repo.FullName() + "!1": "bob"} {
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
			other := r.World.NewRepoWith(r.Owner, "other", r.repoSettings)
			r.World.NewLabel(other, "bug", r.Ann)
			old := r.World.Open(r.Repo, forge.Issue, r.Ann, "A title", r.Bug, r.Docs, r.World.NewGroupLabel(r.Owner, "shared"))
			r.Pass(age)
			r.World.Transfer(old, other, r.Bob, fakegitlab.Move())
			r.Flush()
			r.Pass(time.Hour)
			r.backfill()
			const sql = `SELECT action, label_name, actor_login, state FROM label_events WHERE repo_full_name = $1 ORDER BY event_id`
			const history = "labeled bug ann confirmed; labeled docs ann confirmed; labeled shared ann confirmed"
			r.Want(history, sql, r.Repo.FullName())
			r.Want(history+"; unlabeled docs bob confirmed", sql, other.FullName())
			r.Want("bug ann; shared ann", presentSQL)
			r.WantTruth()
		})
	}
}

func TestGitLabPromotedLabel(t *testing.T) {
	r := seededLab(t, fakegitlab.Behaviour{})
	r.serve()
	r.World.AddLabel(r.Open(forge.Issue), r.Bug, r.Bob)
	r.Flush()
	r.Pass(time.Hour)
	r.backfill()
	id := r.Query(`SELECT id FROM label_events`)
	r.World.PromoteLabel(r.Bug)
	r.backfill("--full")
	r.Want(id, `SELECT id FROM label_events`)
	r.Want("bug bob", presentSQL)
	r.WantTruth()
}

func TestGitLabNullsNeverReplaceWhatIsKnown(t *testing.T) {
	r := seededLab(t, fakegitlab.Behaviour{})
	r.serve()
	issue := r.Open(forge.Issue)
	r.World.AddLabel(issue, r.Bug, r.Bob) // known from a read
	r.Courier.Take()
	r.Pass(time.Hour)
	r.backfill()
	r.World.AddLabel(issue, r.Docs, r.Bob) // known from its hook
	r.Flush()
	r.Pass(time.Hour)
	r.World.RemoveLabel(issue, r.Docs, r.Bob) // never known
	r.World.DeleteLabel(r.Bug, r.Ann)
	r.World.DeleteLabel(r.Docs, r.Ann)
	r.World.DeleteAccount(r.Bob)
	r.Pass(time.Hour)
	r.backfill("--full")
	r.Want("labeled bug bob confirmed; labeled docs bob confirmed; unlabeled (deleted label) <nil> confirmed", rowsSQL)
	r.Want("", presentSQL)
}

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/fake/forge"
)

func TestGitLab15IsReadWholeThroughTimeoutsAndItsCache(t *testing.T) {
	r := seededLab(t, fakegitlab.Behaviour{Flaws: fakegitlab.Flaws{SortsByID: true, Cache: fakegitlab.CacheHasNames, HeavyPage: 40, NamesakesShift: true, OAuth: true}})
	for i := range 99 {
		r.World.NewLabel(r.Repo, fmt.Sprint("area ", i), r.Ann)
	}
	labels := []*forge.Label{r.Bug, r.World.NewGroupLabel(r.Owner, "bug")}
	for i := range 120 { // as an import makes them: the newest first
		r.Pass(-time.Hour)
		r.World.Open(r.Repo, forge.PR, r.Bob, "A title", labels[i%2])
	}
	r.Pass(121 * time.Hour)
	r.backfill()
	r.WantTruth()
}

func TestGitLabReadThatFallsShortOfTheCountSaysSo(t *testing.T) {
	r := seededLab(t, fakegitlab.Behaviour{Flaws: fakegitlab.Flaws{ListedUpTo: 2}})
	for range 5 {
		r.World.AddLabel(r.Open(forge.PR), r.Bug, r.Ann)
	}
	r.Pass(time.Hour)
	for _, command := range []string{"backfill", "verify"} {
		if stdout, stderr, _ := r.try(command, r.Repo.FullName()); !strings.Contains(stdout+stderr, "3 of the 5") {
			t.Errorf("%s says:\n%s%s", command, stdout, stderr)
		}
	}
}

func TestGitLabHiddenThingsStay(t *testing.T) {
	r := seededLab(t, fakegitlab.Behaviour{NewGhost: true})
	r.serve()
	r.World.AddLabel(r.Open(forge.PR), r.Bug, r.Bob)
	r.World.AddLabel(r.World.OpenObjective(r.Repo, r.Ann, "Ship it"), r.Docs, r.Ann)
	r.Flush()
	readAgain := func(when string) {
		t.Helper()
		r.Pass(time.Hour)
		// An absence is believed only a minute after the last news of the thing.
		r.Query(`UPDATE lt_targets SET marked_at = marked_at - interval '2 minutes'`)
		r.Query(`UPDATE lt_labels SET listed_by = listed_by - interval '2 minutes'`)
		r.backfill("--full")
		const want = "bug bob confirmed; docs ann provisional"
		if got := r.Query(`SELECT label_name, actor_login, state FROM present_labels ORDER BY 1`); got != want {
			t.Errorf("%s: %q, want %q", when, got, want)
		}
	}
	readAgain("with an objective")
	r.World.DeleteAccount(r.Bob)
	readAgain("with the Ghost in bob's place")
	r.World.SetIssuesOff(r.Repo, true)
	r.lab.SetBehaviour(fakegitlab.Behaviour{Flaws: fakegitlab.Flaws{MergeRequestsOff: true}})
	readAgain("with issues and merge requests off")
}

func TestGitLabProjectLeavesItsGroup(t *testing.T) {
	r := seededLab(t, fakegitlab.Behaviour{})
	r.World.AddLabel(r.Open(forge.Issue), r.World.NewGroupLabel(r.Owner, "bounty"), r.Bob)
	r.Pass(time.Hour)
	r.backfill()
	r.World.LeaveGroup(r.Repo, r.World.NewAccount("elsewhere", forge.Org), r.Ann)
	r.Query(`UPDATE lt_labels SET listed_by = listed_by - interval '2 minutes'`)
	r.backfill("--full")
	r.Want("bounty bob", presentSQL)
	r.Want("1 0", `SELECT count(*), count(ended_at) FROM label_intervals`)
}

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
		r.world.NewLabel(r.repo, fmt.Sprint("area ", i), r.ann)
	}
	labels := []*forge.Label{r.bug, r.world.NewGroupLabel(r.owner, "bug")}
	for i := range 120 { // as an import makes them: the newest first
		r.pass(-time.Hour)
		r.world.Open(r.repo, forge.PR, r.bob, "A title", labels[i%2])
	}
	r.pass(121 * time.Hour)
	r.backfill()
	r.wantTruth()
}

func TestGitLabReadThatFallsShortOfTheCountSaysSo(t *testing.T) {
	r := seededLab(t, fakegitlab.Behaviour{Flaws: fakegitlab.Flaws{ListedUpTo: 2}})
	for range 5 {
		r.world.AddLabel(r.open(forge.PR), r.bug, r.ann)
	}
	r.pass(time.Hour)
	for _, command := range []string{"backfill", "verify"} {
		if stdout, stderr, _ := r.try(command, r.repo.FullName()); !strings.Contains(stdout+stderr, "3 of the 5") {
			t.Errorf("%s says:\n%s%s", command, stdout, stderr)
		}
	}
}

func TestGitLabHiddenThingsStay(t *testing.T) {
	r := seededLab(t, fakegitlab.Behaviour{NewGhost: true})
	r.serve()
	r.world.AddLabel(r.open(forge.PR), r.bug, r.bob)
	r.world.AddLabel(r.world.OpenObjective(r.repo, r.ann, "Ship it"), r.docs, r.ann)
	r.flush()
	readAgain := func(when string) {
		t.Helper()
		r.pass(time.Hour)
		// An absence is believed only a minute after the last news of the thing.
		r.query(`UPDATE lt_targets SET marked_at = marked_at - interval '2 minutes'`)
		r.query(`UPDATE lt_labels SET listed_by = listed_by - interval '2 minutes'`)
		r.backfill("--full")
		const want = "bug bob confirmed; docs ann provisional"
		if got := r.query(`SELECT label_name, actor_login, state FROM present_labels ORDER BY 1`); got != want {
			t.Errorf("%s: %q, want %q", when, got, want)
		}
	}
	readAgain("with an objective")
	r.world.DeleteAccount(r.bob)
	readAgain("with the Ghost in bob's place")
	r.world.SetIssuesOff(r.repo, true)
	r.lab.SetBehaviour(fakegitlab.Behaviour{Flaws: fakegitlab.Flaws{MergeRequestsOff: true}})
	readAgain("with issues and merge requests off")
}

func TestGitLabProjectLeavesItsGroup(t *testing.T) {
	r := seededLab(t, fakegitlab.Behaviour{})
	r.world.AddLabel(r.open(forge.Issue), r.world.NewGroupLabel(r.owner, "bounty"), r.bob)
	r.pass(time.Hour)
	r.backfill()
	r.world.LeaveGroup(r.repo, r.world.NewAccount("elsewhere", forge.Org), r.ann)
	r.query(`UPDATE lt_labels SET listed_by = listed_by - interval '2 minutes'`)
	r.backfill("--full")
	r.want("bounty bob", presentSQL)
	r.want("1 0", `SELECT count(*), count(ended_at) FROM label_intervals`)
}

package backfill_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/testrig"
)

func TestQueriesFitGitHubsSchema(t *testing.T) {
	schema, err := os.ReadFile(testrig.Reference(t, "github", "schema.graphql"))
	if err != nil {
		t.Fatal(err)
	}
	r := newRig(t, fakegithub.Options{Schema: string(schema)})
	targets := r.Fill(4)
	r.Deepen(targets[0])
	r.backfill()
	r.World.AddLabel(targets[0], r.Docs, r.Ann)
	r.backfill() // the end of a long timeline
	r.Deepen(targets[1])
	r.World.AddLabel(targets[2], r.Docs, r.Ann)
	r.read(schedule.Request{Days: 30})
	r.hub.FailNext(fakegithub.NoFault, fakegithub.Timeout502)
	r.Query(`UPDATE lt_syncs SET page_size = 1`) // and then 0, which only names the targets
	r.read(schedule.Request{Full: true})
	r.WantTruth()
	r.flaw(flaws{Pulls: fakegithub.PullsOffEmpty})
	r.read(full)
	if s, queries := r.hub.Stats(), r.hub.Queries(); s.Invalid > 0 || len(queries) < 7 {
		t.Errorf("%d of these were refused, or some kind was not sent:\n%s", s.Invalid, strings.Join(queries, "\n"))
	}
}

func TestBackfillCost(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.Fill(2960)
	if c, charged := r.backfill(), r.hub.Stats().Points; c.Points != charged || c.Targets != 2960 || charged > 2+2960/74 {
		t.Errorf("a full read reports %+v and was charged %d points, want 74 targets a point", c, charged)
	}
	r.World.Clock.UseRealTime()
	for _, want := range []int{2, 3} {
		before := r.hub.Stats().Points
		if c := r.backfill(); c.Targets != 0 || r.hub.Stats().Points-before != want {
			t.Errorf("a run with nothing new reports %+v, want %d points", c, want)
		}
		for i := range 100 {
			r.World.NewLabel(r.Repo, fmt.Sprint(want, "-", i), r.Ann)
		}
	}
}

// TestEveryFaultOnEveryKindOfRequest fails a walk, a listing of changes and a read by number.
func TestEveryFaultOnEveryKindOfRequest(t *testing.T) {
	t.Parallel()
	for _, fault := range fakegithub.AllFaults() {
		if fault == fakegithub.SecondaryBlind {
			continue // a minute's wait; see TestWaitsHoldNoWorker
		}
		t.Run(string(fault), func(t *testing.T) {
			r := seeded(t, fakegithub.Behaviour{})
			targets := r.Fill(6)
			r.hub.FailNext(fault, fakegithub.NoFault, fault)
			r.backfill()
			r.WantTruth()
			r.World.AddLabel(targets[1], r.Docs, r.Ann)
			r.World.RemoveLabel(targets[2], r.Bug, r.Ann)
			r.Pass(time.Hour)
			r.hub.FailNext(fakegithub.NoFault, fault, fakegithub.NoFault, fault)
			r.backfill()
			r.WantTruth()
			if s := r.hub.Stats(); s.Early > 0 || s.Faults[fault] < 2 {
				t.Errorf("stats %+v: want the fault met, and no request too early", s)
			}
		})
	}
}

func TestPagesShrinkAndGrowBack(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{HeavyPage: 10})
	r.Fill(900)
	var sizes []int
	r.hub.Before(func(req fakegithub.Request) fakegithub.Fault {
		var size int
		if _, err := fmt.Sscan(fmt.Sprint(req.Variables["size"]), &size); err == nil {
			if sizes = append(sizes, size); len(sizes) == 5 {
				r.hub.SetBehaviour(fakegithub.Behaviour{})
			}
		}
		return fakegithub.NoFault
	})
	r.backfill()
	r.hub.Before(nil)
	r.WantTruth()
	if slices.Min(sizes) > 10 || sizes[len(sizes)-1] != 74 {
		t.Errorf("the pages were %v", sizes)
	}
}

func TestTargetEditedDuringAWalkIsNotMissed(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	targets := r.Fill(500)
	r.backfill()
	for _, target := range targets {
		r.World.AddLabel(target, r.Docs, r.Ann)
		r.Pass(time.Second)
	}
	// Each is on a page yet to come, and jumps to the head of the list.
	var edits atomic.Int32
	r.hub.Before(func(req fakegithub.Request) fakegithub.Fault {
		if req.Variables["pullsAfter"] != nil {
			r.Pass(time.Second)
			r.World.RemoveLabel(targets[edits.Add(1)], r.Bug, r.Ann)
		}
		return fakegithub.NoFault
	})
	r.backfill()
	r.WantTruth()
	if edits.Load() < 2 {
		t.Errorf("only %d targets were edited", edits.Load())
	}
}

func TestDaysLimitsAReadByUpdateTime(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	targets := r.Fill(6)
	r.World.Clock.UseRealTime()
	r.World.AddLabel(targets[0], r.Docs, r.Ann) // the oldest, by creation
	if c := r.read(schedule.Request{Days: 1}); c.Targets != 1 || c.New != 2 {
		t.Errorf("one day's read counts %+v", c)
	}
	r.backfill() // what that left out is still to be read
	r.WantTruth()
}

func TestHiddenTargetIsNotReadOverAndOver(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.serve()
	r.World.Phantom(r.Open(forge.Issue), forge.Labeled, r.Bug, r.Bob)
	r.Flush()
	r.backfill()
	// That read was too soon to settle the doubt, and the next is overdue.
	r.Query(`UPDATE lt_sightings SET received_at = received_at - interval '1 hour'`)
	r.Query(`UPDATE lt_targets SET read_began_at = read_began_at - interval '1 hour', marked_at = marked_at - interval '1 hour', read_due_at = now()`)
	r.World.SetIssuesOff(r.Repo, true)
	r.backfill()
	r.Want("true", `SELECT read_due_at IS NULL FROM lt_targets`)
}

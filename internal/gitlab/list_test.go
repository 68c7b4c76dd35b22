package gitlab

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

func TestWalkSkipsNothingWhileItemsComeAndGo(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			b, rng := newBed(t, fakegitlab.Options{}), rand.New(rand.NewPCG(seed, 0))
			l := provider.Listing{Size: 2 + rng.IntN(3)}
			if seed%2 == 1 {
				l.Since = b.Clock.Now()
			}
			var targets []*forge.Target
			for i := range 90 {
				if rng.IntN([]int{1, 5, 40}[seed%3]) == 0 { // from no ties to pages of them
					b.Clock.Advance(time.Second)
				}
				targets = append(targets, b.Open(b.repo, []forge.TargetType{forge.Issue, forge.Issue, forge.PR}[i%3], b.ann, "x"))
			}
			changes := 25
			seen := b.walk(l, func() {
				if changes--; changes < 0 {
					return
				}
				b.Clock.Advance(time.Second)
				b.Touch(targets[rng.IntN(len(targets))])
				b.issue()
				if victim := targets[rng.IntN(len(targets))]; victim.Type == forge.Issue && victim.Gone == "" {
					b.Delete(victim, b.ann)
				}
			})
			for _, target := range targets {
				if target.Gone == "" && !seen[keyOf(target)] {
					t.Errorf("%s was skipped", keyOf(target))
				}
			}
		})
	}
}

func TestWalkLooksBackOverTheThrottle(t *testing.T) {
	b := newBed(t, fakegitlab.Options{})
	old := b.issue()
	b.Clock.Advance(time.Hour)
	busy := b.issue()
	b.AddLabel(busy, b.bug, b.ann)
	b.Clock.Advance(50 * time.Second)
	since := b.Clock.Now()
	b.RemoveLabel(busy, b.bug, b.ann)
	if seen := b.walk(provider.Listing{Since: since, Size: 50}, func() {}); !busy.UpdatedAt.Before(since.Add(-time.Second)) || !seen[keyOf(busy)] || seen[keyOf(old)] {
		t.Errorf("saw %v, want only %s, updated at %v", seen, keyOf(busy), busy.UpdatedAt)
	}
	if b.snapshot(busy).Settled {
		t.Error("settled while a label edit can still leave updated_at alone")
	}
	if b.Clock.Advance(70 * time.Second); !b.snapshot(busy).Settled {
		t.Error("not settled after two minutes")
	}
	if _, err := b.reader(b.repo).List(t.Context(), provider.Listing{Cursor: "Y3Vyc29y"}); !errors.Is(err, provider.ErrCursor) {
		t.Errorf("a foreign cursor: %v", err)
	}
}

func TestIssuesTurnedOffAreHiddenNotGone(t *testing.T) {
	b := newBed(t, fakegitlab.Options{})
	issue, mr := b.issue(), b.Open(b.repo, forge.PR, b.ann, "x")
	b.SetIssuesOff(b.repo, true)
	if seen := b.walk(provider.Listing{Size: 50}, func() {}); len(seen) != 1 || !seen[keyOf(mr)] {
		t.Errorf("saw %v, want the merge request", seen)
	}
	if o := b.outcome(issue); o != (provider.Outcome{}) {
		t.Errorf("outcome %+v", o)
	}
	b.fake.FailNext(fakegitlab.Forbidden)
	b.SetIssuesOff(b.repo, false)
	if _, err := b.reader(b.repo).List(t.Context(), provider.Listing{Size: 50}); !errors.Is(err, provider.ErrForbidden) {
		t.Errorf("a 403 with issues on: %v", err)
	}
}

func TestCatalogueFollowsAMovedProject(t *testing.T) {
	b := newBed(t, fakegitlab.Options{Behaviour: fakegitlab.Behaviour{MaxPerPage: 1}})
	shared := b.NewGroupLabel(b.NewAccount("acme", forge.Org), "bug")
	underOldName := b.reader(b.repo)
	b.RenameRepo(b.repo, "gadgets", b.ann)
	b.SetPrivate(b.repo, true)
	c := must(underOldName.Catalogue(t.Context()))
	if c.Repo.FullName != b.repo.FullName() || c.Repo.ID != b.repo.ID || !c.Repo.Private || !c.Now.Equal(b.Clock.Now().Truncate(time.Second)) ||
		len(c.Labels) != 2 || !hasLabel(c.Labels, timeline.LabelID(shared.ID)) {
		t.Errorf("catalogue %+v", c)
	}

	b.fake.Before(func(r fakegitlab.Request) fakegitlab.Fault {
		if r.Query.Get("page") == "2" {
			b.DeleteLabel(b.bug, b.ann)
		}
		return fakegitlab.NoFault
	})
	if c, err := underOldName.Catalogue(t.Context()); err == nil {
		t.Errorf("labels shifted between pages, and yet: %+v", c.Labels)
	}
	for _, name := range []string{b.repo.Host + "/acme/none", "elsewhere.example/acme/tools/gadgets"} {
		if _, err := b.source.Open(timeline.Repo{FullName: name}).Catalogue(t.Context()); !errors.Is(err, timeline.ErrNotFound) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

package gitlab

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

func flawedBed(t *testing.T, f fakegitlab.Flaws) *bed {
	return newBed(t, fakegitlab.Options{Behaviour: fakegitlab.Behaviour{Flaws: f}})
}

func (b *bed) catalogue() provider.Catalogue { return must(b.reader(b.repo).Catalogue(b.t.Context())) }

func (b *bed) mergeRequests(n int) (keys []timeline.TargetKey) {
	for range n {
		keys = append(keys, keyOf(b.Open(b.repo, forge.PR, b.ann, "x", b.bug)))
	}
	return keys
}

func TestNamesakesAcrossAPagesEdgeAreBothListed(t *testing.T) {
	b := flawedBed(t, fakegitlab.Flaws{NamesakesShift: true})
	for i := range perPage - 1 {
		b.NewLabel(b.repo, fmt.Sprint("area ", i), b.ann)
	}
	shared := b.NewGroupLabel(b.repo.Owner, "bug")
	if c := b.catalogue(); c.LabelsPartial || len(c.Labels) != perPage+1 || !hasLabel(c.Labels, timeline.LabelID(shared.ID)) {
		t.Errorf("%d labels, partial %t", len(c.Labels), c.LabelsPartial)
	}

	// The search is cut into pages too.
	b.DeleteLabel(b.repo.LabelNamed("area 0"), b.ann)
	b.fake.SetBehaviour(fakegitlab.Behaviour{MaxPerPage: 1, Flaws: fakegitlab.Flaws{NamesakesShift: true}})
	if c := b.catalogue(); !c.LabelsPartial || len(c.Labels) != perPage-1 {
		t.Errorf("with one that never comes: %d labels, partial %t", len(c.Labels), c.LabelsPartial)
	}
}

func TestCachedMergeRequestsStillGiveLabelIDs(t *testing.T) {
	for _, cache := range []fakegitlab.Cache{fakegitlab.CacheEmpty, fakegitlab.CacheHasNames} {
		t.Run(fmt.Sprint(cache), func(t *testing.T) {
			b := flawedBed(t, fakegitlab.Flaws{Cache: cache})
			docs, shared := b.NewLabel(b.repo, "docs", b.ann), b.NewGroupLabel(b.repo.Owner, "bug")
			for _, labels := range [][]*forge.Label{{}, {b.bug, docs}, {docs, shared}, {b.bug, shared}} {
				mr := b.Open(b.repo, forge.PR, b.ann, "x", b.bug)
				b.RemoveLabel(mr, b.bug, b.ann)
				b.EditLabels(mr, b.ann, labels, nil)
				b.walk(provider.Listing{Size: 50}, func() {})
				before, got := b.fake.Stats(), b.snapshot(mr).Labels
				if len(got) != len(labels) || slices.ContainsFunc(labels, func(l *forge.Label) bool { return !hasLabel(got, timeline.LabelID(l.ID)) }) {
					t.Errorf("merge request %d has %v", mr.Number, got)
				}
				// Our own walk must not be what spoils the cache.
				if requests := b.fake.Stats().Requests - before.Requests; cache == fakegitlab.CacheEmpty && requests != 2 {
					t.Errorf("it took %d requests", requests)
				}
			}
		})
	}
}

func TestA408AsksForLessEvenAmongItemsOfOneInstant(t *testing.T) {
	b := flawedBed(t, fakegitlab.Flaws{})
	keys := b.mergeRequests(30)
	l := provider.Listing{Size: 5, Cursor: start(timeline.PR).String()}
	for range 2 {
		l.Cursor = must(b.reader(b.repo).List(t.Context(), l)).Next
	}
	b.fake.SetBehaviour(fakegitlab.Behaviour{Flaws: fakegitlab.Flaws{HeavyPage: 4}})
	_, listErr := b.reader(b.repo).List(t.Context(), l)
	_, readErr := b.reader(b.repo).Read(t.Context(), keys)
	if !errors.Is(listErr, provider.ErrTooHeavy) || !errors.Is(readErr, provider.ErrTooHeavy) {
		t.Errorf("list: %v; read: %v", listErr, readErr)
	}
	if l.Size = 2; len(b.walk(l, func() {})) != len(keys) {
		t.Error("smaller pages do not give them all")
	}
}

func TestAWalkMeetsGitLabsCountWhenIDsAndDatesDisagree(t *testing.T) {
	b := flawedBed(t, fakegitlab.Flaws{SortsByID: true})
	b.issues(3)
	for range 250 { // as an import makes them: the newest first
		b.Clock.Advance(-time.Hour)
		b.mergeRequests(1)
	}
	if seen, c := b.walk(provider.Listing{Size: 50}, func() {}), b.catalogue(); len(seen) != 253 || c.Targets != 253 {
		t.Errorf("walked %d of a count of %d, want 253", len(seen), c.Targets)
	}
	if b.SetIssuesOff(b.repo, true); b.catalogue().Targets != 250 {
		t.Error("issues are counted though they are off")
	}
}

func TestWithEverythingOffNoLabelIsDeletedAndNoTargetGone(t *testing.T) {
	b := flawedBed(t, fakegitlab.Flaws{MergeRequestsOff: true})
	mr := b.Open(b.repo, forge.PR, b.ann, "x", b.bug)
	if c := b.catalogue(); c.LabelsPartial || len(c.Labels) != 1 {
		t.Errorf("with issues on: %+v", c)
	}
	b.SetIssuesOff(b.repo, true)
	if c, o := b.catalogue(), b.outcome(mr); !c.LabelsPartial || len(c.Labels) != 0 || o != (provider.Outcome{}) {
		t.Errorf("catalogue %+v, outcome %+v", c, o)
	}
}

func TestAnObjectiveIsHiddenNotGone(t *testing.T) {
	b := flawedBed(t, fakegitlab.Flaws{})
	objective, deleted := b.OpenObjective(b.repo, b.ann, "x", b.bug), b.issue()
	b.Delete(deleted, b.ann)
	if o, d := b.outcome(objective), b.outcome(deleted); o != (provider.Outcome{}) || d.Gone != timeline.Missing {
		t.Errorf("the objective: %+v; a deleted issue: %+v", o, d)
	}
	b.fake.Before(func(r fakegitlab.Request) fakegitlab.Fault {
		if r.Query.Has("query") {
			return fakegitlab.Broken500
		}
		return fakegitlab.NoFault
	})
	if o := b.outcome(objective); o.Gone != "" || o.Err == nil {
		t.Errorf("with GraphQL failing: %+v", o)
	}
	b.fake.Before(nil)
	b.fake.SetBehaviour(fakegitlab.Behaviour{Flaws: fakegitlab.Flaws{NoWorkItems: true}})
	if o := b.outcome(deleted); o.Gone != timeline.Missing {
		t.Errorf("before there were work items: %+v", o)
	}
}

func TestAnOAuthTokenIsTaken(t *testing.T) {
	if c := flawedBed(t, fakegitlab.Flaws{OAuth: true}).catalogue(); len(c.Labels) != 1 {
		t.Errorf("catalogue %+v", c)
	}
}

func TestABadEntrySpoilsNoList(t *testing.T) {
	r := stubReader(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `[null,{"id":1,"iid":1,"name":"bug","updated_at":"2026-03-01T12:00:00Z"}]`)
	})
	if page, err := r.List(t.Context(), provider.Listing{Size: 50}); err != nil || len(page.Stubs) != 1 || len(page.Gaps) != 1 || page.Next == "" {
		t.Errorf("page %+v, %v", page, err)
	}
	if labels, partial, err := r.labels(t.Context()); err != nil || len(labels) != 1 || !partial {
		t.Errorf("labels %v, partial %t, %v", labels, partial, err)
	}
}

package reconcile

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/fake/forge"
	"labeltrail/internal/fake/mirror"
	"labeltrail/internal/timeline"
)

// A few seeds beyond the usual ones fail: docs/dedup.md has how many, and why.
var moreMirrors = flag.Uint64("more-mirrors", 1, "generate this many times as many mirrors")

// importsOf returns a target's rows as evidence, and as they are stored.
func importsOf(h mirror.History, number int) (imports []timeline.Import, stored []timeline.Row) {
	for n, r := range h.Rows {
		if r.Number != number {
			continue
		}
		i := timeline.Import{ID: r.ID, LabelName: r.Label, Action: timeline.Action(r.Action), Actor: timeline.Actor{ID: r.ActorID, Login: r.Login}, At: r.At}
		i.Shared = r.Action == forge.Unlabeled && slices.ContainsFunc(h.Rows[max(n-2, 0):min(n+3, len(h.Rows))], func(o mirror.Row) bool {
			return o.Number != r.Number && o.At.Equal(r.At) && o.Label == r.Label && o.Action == r.Action
		})
		imports, stored = append(imports, i), append(stored, timeline.Row{ID: r.ID})
	}
	return imports, stored
}

// readOf returns what a read of a target at a time would show.
func readOf(t forge.TrueTarget, repo *forge.Repo, now time.Time) timeline.Evidence {
	ev := timeline.Evidence{Read: &timeline.Read{BeganAt: now}, Labels: timeline.Labels{}}
	for _, l := range repo.Labels {
		ev.Labels[timeline.LabelID(l.ID)] = timeline.Label{ID: timeline.LabelID(l.ID), Name: l.Name}
	}
	for _, e := range t.Events {
		label := timeline.Label{ID: timeline.LabelID(e.LabelID), Name: e.LabelName, Deleted: e.LabelDeleted}
		ev.Labels[label.ID], ev.Read.Through = label, e.ID
		ev.Events = append(ev.Events, timeline.Event{ID: e.ID, Order: e.ID, Label: label, Action: timeline.Action(e.Action), Actor: timeline.Actor{ID: e.ActorID}, At: e.At})
	}
	for _, l := range t.Present {
		ev.Read.Labels = append(ev.Read.Labels, timeline.LabelID(l.LabelID))
	}
	return ev
}

func dump(h mirror.History, t forge.TrueTarget, stands func(int64) bool) string {
	var lines []string
	for _, r := range h.Rows {
		if r.Number == t.Number {
			lines = append(lines, fmt.Sprintf("%s %-12q %-9s %-12s row %d, %s, stands: %v", r.At.Format("02 15:04:05.000"), r.Label, r.Action, r.Login, r.ID, r.Kind, stands(r.ID)))
		}
	}
	for _, e := range t.Events {
		lines = append(lines, fmt.Sprintf("%s %-12q %-9s by %d, event %d, label %d", e.At.Format("02 15:04:05"), e.LabelName, e.Action, e.ActorID, e.ID, e.LabelID))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func TestMirrorsLoseNothingAndEndEqualToTheTruth(t *testing.T) {
	kinds, folded, before, after, actions := map[mirror.Kind]int{}, 0, 0, 0, 0
	for seed := range 120 * *moreMirrors {
		w := forge.New()
		w.Clock.Set(epoch)
		h := mirror.Generate(w, mirror.Options{Seed: seed, Targets: 12, Steps: 120, Faults: .06, Backfills: 3, LabelChanges: int(seed % 5), NoKey: seed%4 == 3})
		for _, r := range h.Rows {
			kinds[r.Kind]++
		}
		folded += h.Folded
		standing := map[int64]bool{}
		stands := func(id int64) bool { return standing[id] }
		truth := w.Truth()
		for _, target := range truth.Targets {
			imports, stored := importsOf(h, target.Number)
			lastID := int64(1 << 40)
			settle := func(ev timeline.Evidence) Result {
				ev.Imports = slices.Clone(imports)
				res := Target(ev, window)
				rand.New(rand.NewPCG(seed, 3)).Shuffle(len(imports), reflect.Swapper(ev.Imports))
				if !reflect.DeepEqual(res, Target(ev, window)) {
					t.Fatalf("seed %d: the order of the imports changed the result", seed)
				}
				stored = applied(stored, Diff(stored, res.Rows), &lastID)
				if again := Diff(stored, Target(ev, window).Rows); !again.Empty() {
					t.Fatalf("seed %d: a second merge wants %+v", seed, again)
				}
				return res
			}
			settle(timeline.Evidence{})
			for _, r := range stored {
				standing[r.ID] = true
			}
			if seed%5 == 0 && seed%4 != 3 {
				before, after, actions = before+len(imports), after+len(stored), actions+len(target.Events)
			}

			res := settle(readOf(target, h.Repo, w.Clock.Now().Add(time.Hour)))
			fail := func(format string, args ...any) {
				t.Errorf("seed %d, #%d: %s\n%s", seed, target.Number, fmt.Sprintf(format, args...), dump(h, target, stands))
			}
			for _, r := range res.Rows {
				if r.State != timeline.Confirmed {
					fail("row %d is left over", r.ID)
				}
				if len(r.Imports) > 0 && r.ID > 1<<40 && !slices.ContainsFunc(r.Imports, stands) {
					fail("event %d has a new row", r.EventID)
				}
			}
			for _, i := range imports {
				if r := h.Rows[i.ID-1]; r.Kind == mirror.Copied && slices.Contains(res.MadeUp, i.ID) {
					fail("the copy %d was taken for made up", i.ID)
				}
			}
		}
		for _, e := range h.Lost(stands, window) {
			t.Errorf("seed %d: event %d was lost\n%s", seed, e.ID, dump(h, truthOf(truth, e), stands))
		}
	}
	if len(kinds) != 9 || folded == 0 {
		t.Errorf("the mirrors had %d folded events and the kinds %v, want every kind", folded, kinds)
	}
	// Keeping every row would lose nothing either.
	if surplus := float64(after-actions) / float64(before-actions); surplus > .4 {
		t.Errorf("%d rows of %d actions became %d: %.0f%% of the surplus stayed", before, actions, after, 100*surplus)
	}
}

// A provider may drop a deleted label's events. Its rows are then all that is left of them.
func TestRowsOfVanishedEventsStay(t *testing.T) {
	for seed := range 50 * *moreMirrors {
		w := forge.New()
		w.Clock.Set(epoch)
		h := mirror.Generate(w, mirror.Options{Seed: seed, Targets: 12, Steps: 120, Faults: .04, Backfills: 3, LabelChanges: 2})
		standing := map[int64]bool{}
		stands := func(id int64) bool { return standing[id] }
		truth := w.Truth()
		for _, target := range truth.Targets {
			target.Events = slices.DeleteFunc(slices.Clone(target.Events), func(e forge.TrueEvent) bool { return e.LabelDeleted })
			ev := readOf(target, h.Repo, w.Clock.Now().Add(time.Hour))
			ev.Imports, _ = importsOf(h, target.Number)
			for _, r := range Target(ev, window).Rows {
				if r.State == timeline.Unconfirmed {
					standing[r.Imports[0]] = true
				}
			}
		}
		for _, e := range h.Lost(stands, window) {
			if e.Label.Deleted {
				t.Errorf("seed %d: event %d was lost\n%s", seed, e.ID, dump(h, truthOf(truth, e), stands))
			}
		}
	}
}

func truthOf(truth forge.Truth, e *forge.Event) forge.TrueTarget {
	return truth.Targets[slices.IndexFunc(truth.Targets, func(t forge.TrueTarget) bool { return t.Number == e.Target.Number })]
}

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

// mirrorRun is one generated mirror.
type mirrorRun struct {
	*testing.T
	mirror.History
	seed  uint64
	truth forge.Truth
	now   time.Time
}

func generateMirror(t *testing.T, seed uint64) mirrorRun {
	w := forge.New()
	w.Clock.Set(epoch)
	h := mirror.Generate(w, mirror.Options{Seed: seed, Targets: 12, Steps: 120, Faults: .06, Backfills: 3, LabelChanges: int(seed % 5), NoKey: seed%4 == 3})
	return mirrorRun{t, h, seed, w.Truth(), w.Clock.Now().Add(time.Hour)}
}

// read returns a target's evidence after a backfill.
func (m mirrorRun) read(target forge.TrueTarget) timeline.Evidence {
	ev := readOf(target, m.Repo, m.now)
	ev.Imports, _ = importsOf(m.History, target.Number)
	return ev
}

// wantEveryEvent checks a backfill that shows every event. It counts the surplus rows, and
// the copies that are archived as made up where they should be as merged.
func (m mirrorRun) wantEveryEvent() (surplus, misfiled int) {
	for _, target := range m.truth.Targets {
		res := Target(m.read(target), window)
		confirmed := slices.DeleteFunc(slices.Clone(res.Rows), func(r Row) bool { return r.State == timeline.Unconfirmed })
		surplus += len(res.Rows) - len(confirmed)
		if !slices.EqualFunc(confirmed, target.Events, func(r Row, e forge.TrueEvent) bool { return r.EventID == e.ID && r.Actor.ID == e.ActorID }) {
			m.Errorf("seed %d, #%d: the rows that count are not the events: %s", m.seed, target.Number, describe(res))
		}
		for _, id := range res.MadeUp {
			if m.Rows[id-1].Kind == mirror.Copied {
				misfiled++
			}
		}
	}
	return surplus, misfiled
}

// wantVanishedEventsKept checks a backfill from a provider that drops a deleted label's
// events, of which the mirror's rows are then all that is left. It returns how many were lost
// in the two ways that no rule can prevent.
func (m mirrorRun) wantVanishedEventsKept() (unavoidable int) {
	standing := map[int64]bool{}
	stands := func(id int64) bool { return standing[id] }
	for _, target := range m.truth.Targets {
		shown := slices.DeleteFunc(slices.Clone(target.Events), func(e forge.TrueEvent) bool { return e.LabelDeleted })
		if len(shown) == len(target.Events) {
			continue
		}
		target.Events = shown
		for _, r := range Target(m.read(target), window).Rows {
			if r.State == timeline.Unconfirmed {
				standing[r.Imports[0]] = true
			}
		}
	}
	for _, e := range m.Lost(stands, window) {
		switch {
		case !e.Label.Deleted:
		case m.LooksLikeRepeat(e) || m.LooksLikeTwin(e, window):
			unavoidable++
		default:
			m.Errorf("seed %d: event %d was lost\n%s", m.seed, e.ID, dump(m.History, truthOf(m.truth, e), stands))
		}
	}
	return unavoidable
}

// convert runs dedup alone, with no read. It returns the rows that stay, and the actions
// that have none until the backfill.
func (m mirrorRun) convert() (rows, hidden int) {
	standing := map[int64]bool{}
	for _, target := range m.truth.Targets {
		imports, _ := importsOf(m.History, target.Number)
		for _, r := range Target(timeline.Evidence{Imports: imports}, window).Rows {
			standing[r.Imports[0]] = true
		}
	}
	return len(standing), len(m.Lost(func(id int64) bool { return standing[id] }, window))
}

// The budgets are shares of the actions. docs/dedup.md states them, with the measured figures.
const (
	surplusBudget = 2e-3
	rareBudget    = 2e-5
)

func TestMirrorsLoseNothingAndKeepLittleSurplus(t *testing.T) {
	t.Parallel()
	var actions, surplus, misfiled, hidden, unavoidable int
	var plain struct{ before, after, actions int } // of mirrors with a key, whose labels never change
	for seed := range 1200 * *moreMirrors {
		m, events := generateMirror(t, seed), 0
		for _, target := range m.truth.Targets {
			events += len(target.Events)
		}
		rows, lost := m.convert()
		kept, madeUp := m.wantEveryEvent()
		actions, hidden, surplus, misfiled = actions+events, hidden+lost, surplus+kept, misfiled+madeUp
		unavoidable += m.wantVanishedEventsKept()
		if seed%5 == 0 && seed%4 != 3 {
			plain.before, plain.after, plain.actions = plain.before+len(m.Rows), plain.after+rows, plain.actions+events
		}
	}
	within := func(what string, n, of int, budget float64) {
		t.Logf("%s: %d of %d", what, n, of)
		if float64(n) > budget*float64(of) {
			t.Errorf("%s: over the budget of %g", what, budget)
		}
	}
	within("surplus rows after the backfill", surplus, actions, surplusBudget)
	within("actions with no row until the backfill", hidden, actions, rareBudget)
	within("vanished events that look like a repeat or a twin", unavoidable, actions, rareBudget)
	within("copies archived as made up", misfiled, actions, rareBudget)
	// Keeping every row would lose nothing either.
	within("surplus rows that dedup alone leaves", plain.after-plain.actions, plain.before-plain.actions, .4)
}

func TestMirrorsConvertInPlaceInAnyOrder(t *testing.T) {
	t.Parallel()
	kinds, folded := map[mirror.Kind]int{}, 0
	for seed := range 120 * *moreMirrors {
		m := generateMirror(t, seed)
		for _, r := range m.Rows {
			kinds[r.Kind]++
		}
		folded += m.Folded
		for _, target := range m.truth.Targets {
			const firstNewID = 1 << 40
			imports, stored := importsOf(m.History, target.Number)
			lastID := int64(firstNewID)
			merge := func(ev timeline.Evidence) Result {
				res := Target(ev, window)
				rand.New(rand.NewPCG(seed, 3)).Shuffle(len(imports), reflect.Swapper(ev.Imports))
				again := Target(ev, window)
				if !sameResult(res, again) {
					t.Fatalf("seed %d: the order of the imports changed the result", seed)
				}
				stored = applied(stored, Diff(stored, res.Rows), &lastID)
				if changes := Diff(stored, again.Rows); !changes.Empty() {
					t.Fatalf("seed %d: a second merge wants %+v", seed, changes)
				}
				return res
			}
			merge(timeline.Evidence{Imports: imports})
			converted := slices.Clone(stored)
			stood := func(id int64) bool { return indexOf(converted, id) >= 0 }
			for _, r := range merge(m.read(target)).Rows {
				if len(r.Imports) > 0 && r.ID > firstNewID && !slices.ContainsFunc(r.Imports, stood) {
					t.Errorf("seed %d: event %d has a new row\n%s", seed, r.EventID, dump(m.History, target, stood))
				}
			}
		}
	}
	if len(kinds) != 9 || folded == 0 {
		t.Errorf("the mirrors had %d folded events and the kinds %v, want every kind", folded, kinds)
	}
}

func truthOf(truth forge.Truth, e *forge.Event) forge.TrueTarget {
	return truth.Targets[slices.IndexFunc(truth.Targets, func(t forge.TrueTarget) bool { return t.Number == e.Target.Number })]
}

package reconcile

import (
	"flag"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/timeline"
)

var histories = flag.Uint64("histories", usualHistories, "how many histories TestAccuracy makes; with another number it only prints its counts")

const usualHistories = 2000

// flawedHistory is one target's true actions, and what the timeline and the webhooks say of them.
type flawedHistory struct {
	actions   []timeline.Event
	events    []timeline.Event
	sightings []timeline.Sighting
	actionOf  map[int64]timeline.Event // by the ID of a sighting
}

// Actor 3's account and labels 3 and 4 have been deleted, so the timeline does not name them.
func newFlawedHistory(r *rand.Rand) flawedHistory {
	h := flawedHistory{actionOf: map[int64]timeline.Event{}}
	oneIn := func(n int) bool { return r.IntN(n) == 0 }
	pick := func(from ...int) int { return from[r.IntN(len(from))] }
	on, now, labels := map[timeline.LabelID]bool{}, 0, pick(1, 2, 2, 4)
	for i := range int64(1 + r.IntN(20)) {
		now += pick(0, 1, 8, 45, 100, 4000)
		a := timeline.Event{
			ID: i + 1, Order: i + 1, At: sec(now), Action: timeline.Labeled,
			Label: timeline.Label{ID: timeline.LabelID(1 + r.IntN(labels))}, Actor: timeline.Actor{ID: 1 + r.Int64N(3)},
		}
		if on[a.Label.ID] {
			a.Action = timeline.Unlabeled
		}
		on[a.Label.ID], h.actions = !on[a.Label.ID], append(h.actions, a)

		e := a
		if e.Actor.ID == 3 || oneIn(20) {
			e.Actor = timeline.Actor{}
		}
		if e.Label.ID >= 3 {
			e.Label = timeline.Label{}
		}
		if !oneIn(100) {
			h.events = append(h.events, e)
		}

		s := timeline.Sighting{Label: a.Label, Action: a.Action, Actor: a.Actor, At: sec(now + pick(0, 0, 0, 0, 1, -1, 3, 28))}
		if oneIn(40) {
			s.At = sec(now + pick(-400, -50, 200, 900))
		}
		if e.Actor.Known() && oneIn(40) {
			s.Actor.ID = 9 // an App that acted for that person
		}
		for range pick(0, 1, 1, 1, 1, 1, 1, 1, 1, 2) {
			s.ID, s.ReceivedAt = r.Int64()+1, later(s.At, a.At).Add(time.Duration(pick(1, 1, 1, 2, 30, 9000))*time.Second)
			h.sightings, h.actionOf[s.ID] = append(h.sightings, s), a
		}
	}
	return h
}

// countErrors adds the ways in which the rows differ from the actions that ev tells of.
func (h flawedHistory) countErrors(counts map[string]int, when string, ev timeline.Evidence) {
	type kind struct {
		label  timeline.LabelID
		action timeline.Action
	}
	told, surplus := map[int64]bool{}, map[kind]int{}
	for _, e := range ev.Events {
		told[e.ID] = true
	}
	for _, s := range ev.Sightings {
		told[h.actionOf[s.ID].ID] = true
	}
	for id := range told {
		surplus[kind{h.actions[id-1].Label.ID, h.actions[id-1].Action}]--
	}
	count := func(what string, wrong bool) {
		if wrong {
			counts[when+": "+what]++
		}
	}
	for _, row := range Target(ev, window).Rows {
		counts[when+": rows"]++
		if row.EventID == 0 {
			surplus[kind{row.Label, row.Action}]++
			continue
		}
		a := h.actions[row.EventID-1]
		surplus[kind{a.Label.ID, a.Action}]++
		count("no actor", !row.Actor.Known())
		count("wrong actor", row.Actor.Known() && row.Actor != a.Actor)
		count("no label", row.Label == 0)
		count("wrong label", row.Label != 0 && row.Label != a.Label.ID)
	}
	for _, n := range surplus {
		counts[when+": extra rows"] += max(n, 0)
		counts[when+": missing rows"] += max(-n, 0)
	}
}

// Where the timeline hides actors and labels, and webhooks are lost, doubled and misdated, some
// errors are certain. A change to pairing must not make more of them.
func TestAccuracy(t *testing.T) {
	counts := map[string]int{}
	for seed := range *histories {
		r := rand.New(rand.NewPCG(seed, 9))
		h := newFlawedHistory(r)
		end := h.actions[len(h.actions)-1].At.Add(4 * time.Hour)
		h.countErrors(counts, "covered", knownAt(h.events, h.sightings, end, end))

		read := h.actions[r.IntN(len(h.actions))].At.Add(time.Duration(1+r.IntN(6)) * time.Second)
		ev := knownAt(h.events, h.sightings, read.Add(2*time.Minute), read.Add(-time.Duration(r.IntN(3))*time.Second))
		ev.Read.BeganAt = read // the API lags
		h.countErrors(counts, "between reads", ev)
		ev.Gone, ev.GoneAt = timeline.Deleted, read.Add(2*time.Minute)
		h.countErrors(counts, "gone", ev)
	}
	most := map[string]map[string]int{
		"covered":       {"extra rows": 171, "missing rows": 102, "no actor": 876, "wrong actor": 78, "no label": 280, "wrong label": 67},
		"between reads": {"extra rows": 700, "missing rows": 83, "no actor": 1111, "wrong actor": 78, "no label": 387, "wrong label": 34},
		"gone":          {"extra rows": 685, "missing rows": 83, "no actor": 1111, "wrong actor": 78, "no label": 387, "wrong label": 34},
	}
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%-30s %d", key, counts[key])
		when, what, _ := strings.Cut(key, ": ")
		if limit, isError := most[when][what]; isError && *histories == usualHistories && counts[key] > limit {
			t.Errorf("%s rose from %d to %d", key, limit, counts[key])
		}
	}
}

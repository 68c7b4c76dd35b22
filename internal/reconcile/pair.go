package reconcile

import (
	"slices"
	"time"

	"labeltrail/internal/reconcile/match"
	"labeltrail/internal/timeline"
)

// Pairing decides which webhook told of which event, for labels and states alike. It is one
// assignment at the least total cost (cost.go). Sightings that are left may be repeats, and a
// paired one may name a hidden actor (naming.go).
//
// The examples in these files are written as in the tests: "+5A" is an add at second 5 by A, and
// "-5?" a removal whose actor the timeline hides. The window is 120 s.

// maxFarEvents bounds how many events to each side a sighting tries when its window has none.
const maxFarEvents = 32

// item is a sighting, with what its cost depends on.
type item struct {
	*timeline.Sighting
	history *history

	undated     bool // its time lay ahead, and is now its arrival
	eventNear   bool // its history has an event of its action within the window
	fitsNamed   bool // and the timeline names its sender on one of those
	reverseNear bool // a sighting of the opposite action lies within the window
	isCopy      bool // an earlier sighting says just the same, as when one webhook comes under two ids
	hasCopy     bool // an earlier or a later one does
}

// pair gives sightings to the events of every history, and leaves the rest in unpaired.
func (d *derivation) pair() {
	items, events := make([]item, 0, len(d.Sightings)), make([]*entry, 0, len(d.Events))
	for _, h := range d.histories {
		for _, e := range h.events {
			e.slot, events = len(events), append(events, e)
		}
		items = d.appendItems(items, h)
	}
	if len(items) == 0 {
		return
	}
	taken := match.Solve(len(items), len(events), func(i int, isTaken func(int) bool, offer func(int, match.Cost)) {
		s := &items[i]
		try := func(e *entry) {
			if cost, ok := d.cost(s, e); ok {
				offer(e.slot, cost)
			}
		}
		h := s.history
		for j := range h.index.Search(sightingPoint(s.Sighting), func(j int) bool { return isTaken(h.candidates[j].slot) }) {
			try(h.candidates[j])
		}
		if !s.eventNear && d.Read.Covers(*s.Sighting) {
			at := match.FirstAt(h.events, s.At)
			for _, e := range h.events[max(at-maxFarEvents, 0):min(at+maxFarEvents, len(h.events))] {
				try(e)
			}
		}
	})
	for i, s := range items {
		if taken[i] < 0 {
			s.history.unpaired = append(s.history.unpaired, s.Sighting)
			continue
		}
		e := events[taken[i]]
		if d.attach(e, s.Sighting); e.label == 0 {
			e.label = s.history.label
		}
	}
	for _, h := range d.histories {
		d.attachRepeats(h)
	}
}

// appendItems takes a history's sightings out of unpaired, and makes it ready to be searched.
func (d *derivation) appendItems(items []item, h *history) []item {
	if len(h.unpaired) == 0 {
		return items
	}
	own, first := d.index(h.events), len(items)
	if h.candidates, h.index = h.events, own; len(h.standIns) > 0 {
		h.candidates = slices.SortedFunc(slices.Values(slices.Concat(h.events, h.standIns)), (*entry).compare)
		h.index = d.index(h.candidates)
	}
	for _, s := range h.unpaired {
		it := item{Sighting: s, history: h}
		// Nothing happens after its own arrival, unless it is our clock that is slow: then
		// the event lies as far ahead.
		if isAhead(s.At, s.ReceivedAt) && !own.Any(sightingPoint(s), func(j int) bool { return s.Actor.MayBe(h.events[j].actor) }) {
			it.Sighting, it.undated = new(*s), true
			it.At = s.ReceivedAt
		}
		for j := range own.Near(sightingPoint(it.Sighting)) {
			it.eventNear, it.fitsNamed = true, it.fitsNamed || h.events[j].namesSender(s)
		}
		items = append(items, it)
	}
	h.unpaired = nil
	added := items[first:]
	slices.SortFunc(added, func(a, b item) int { return compareSightings(a.Sighting, b.Sighting) })
	if len(h.candidates) > 0 {
		d.markCopies(added)
		d.markReversals(h, added)
	}
	return items
}

// markReversals notes when each event was undone, and which sightings have their opposite near.
func (d *derivation) markReversals(h *history, items []item) {
	sightings := match.NewIndex(match.Points(items, func(s item) match.Point { return sightingPoint(s.Sighting) }), d.window, match.All)
	for i := range items {
		s := &items[i]
		s.reverseNear = !s.eventNear && sightings.Any(match.Point{At: s.At, Action: h.opposite(s.Action)}, match.All)
		isNew := d.mayBeNew(s.Sighting) || (!s.eventNear && !d.Read.Covers(*s.Sighting))
		if j := match.FirstAfter(h.events, s.At) - 1; isNew && j >= 0 && h.events[j].action != s.Action {
			h.events[j].undoneAt = soonest(h.events[j].undoneAt, s.At)
		}
	}
	for j := len(h.events) - 2; j >= 0; j-- {
		e, next := h.events[j], h.events[j+1]
		if e.action == next.action {
			e.undoneAt = soonest(e.undoneAt, next.undoneAt)
		} else {
			e.undoneAt = soonest(e.undoneAt, next.at)
		}
	}
}

// attachRepeats gives each covered sighting that is left to the nearest paired event. The read
// would have shown another action, so it is the same webhook under another id.
//
//	events +0A, sightings +0A +0A: one row
func (d *derivation) attachRepeats(h *history) {
	if len(h.unpaired) == 0 {
		return
	}
	type anchor struct {
		at    time.Time
		event *entry
	}
	var anchors []anchor
	for _, e := range h.candidates {
		if e.sighting == nil || (e.label != h.label && d.Labels.Resolve(e.sighting.Label) != h.label) {
			continue
		}
		// The copy of a misdated webhook is as far off as the first.
		if anchors = append(anchors, anchor{e.at, e}); !d.inWindow(e.at, e.sighting.At) {
			anchors = append(anchors, anchor{e.sighting.At, e})
		}
	}
	slices.SortStableFunc(anchors, func(a, b anchor) int { return a.at.Compare(b.at) })
	index := match.NewIndex(match.Points(anchors, func(a anchor) match.Point {
		return match.Point{At: a.at, Action: a.event.action, ActorID: a.event.actor.ID}
	}), d.window, match.All)
	h.unpaired = slices.DeleteFunc(h.unpaired, func(s *timeline.Sighting) bool {
		if !d.Read.Covers(*s) {
			return false
		}
		var best *entry
		var least match.Cost
		for i := range index.Near(sightingPoint(s)) {
			e := anchors[i].event
			if c := match.PairCost(s.Actor.MayBe(e.actor), match.Gap(anchors[i].at, s.At)); best == nil || c.Less(least) {
				best, least = e, c
			}
		}
		if best != nil {
			best.repeats = append(best.repeats, s)
		}
		return best != nil
	})
}

// attachAll makes the pairs that match.Assign chose, and returns the sightings left over.
func (d *derivation) attachAll(sightings []*timeline.Sighting, events []*entry, taken []int) []*timeline.Sighting {
	var left []*timeline.Sighting
	for i, s := range sightings {
		if taken[i] < 0 {
			left = append(left, s)
		} else {
			d.attach(events[taken[i]], s)
		}
	}
	return left
}

func sightingPoint(s *timeline.Sighting) match.Point {
	return match.Point{At: s.At, Action: s.Action, ActorID: s.Actor.ID}
}

// index makes entries, which are in history order, searchable.
func (d *derivation) index(entries []*entry) *match.Index {
	points := match.Points(entries, func(e *entry) match.Point { return match.Point{At: e.at, Action: e.action, ActorID: e.actor.ID} })
	return match.NewIndex(points, d.window, match.All)
}

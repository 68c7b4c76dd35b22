package reconcile

import (
	"slices"
	"time"

	"labeltrail/internal/reconcile/match"
	"labeltrail/internal/timeline"
)

// pairInWindow pairs a label's sightings with its events one to one: the most pairs,
// then the most equal actors, then the least time apart.
func (d *derivation) pairInWindow(h *labelHistory) {
	if len(h.unpaired) == 0 || len(h.events) == 0 {
		return
	}
	if !slices.ContainsFunc(h.events, func(e *entry) bool { return !e.actor.Known() }) {
		d.pairFreeEvents(h, nil)
		return
	}
	// A null actor is learnt from its sighting, so pairs of differing actors wait: to make
	// room for one, a sighting could be pushed onto another person's event.
	fitsNamed := make([]bool, len(h.unpaired))
	for i, s := range h.unpaired {
		fitsNamed[i] = d.fitsNamedEvent(s)
	}
	d.pairFreeEvents(h, fitsNamed)
	d.pairFreeEvents(h, nil)
}

// pairFreeEvents is one pass of pairInWindow. With fitsNamed, actors may not differ.
func (d *derivation) pairFreeEvents(h *labelHistory, fitsNamed []bool) {
	// A sighting left unpaired is a new action, which later ones may not pair across.
	// That can leave more of them unpaired, so repeat until nothing changes.
	isNew := make([]bool, len(h.unpaired))
	sightings := match.Points(h.unpaired, sightingPoint)
	for floors := d.floors(h, isNew); ; {
		taken := match.Assign(sightings, d.index(h.events, isFree),
			func(i, j int) (match.Cost, bool) {
				s, e := h.unpaired[i], h.events[j]
				same := s.Actor.MayBe(e.actor)
				if fitsNamed != nil && !same {
					return match.Cost{}, false
				}
				if e.at.Before(s.At) && d.mayBeNew(s) && (!same || (j < floors[i] && !d.isLastChance(s, e))) {
					return match.Cost{}, false
				}
				c := match.PairCost(same, match.Gap(s.At, e.at))
				if fitsNamed != nil && fitsNamed[i] && !e.actor.Known() {
					c.Guesses = 1
				}
				return c, true
			})
		for i, j := range taken {
			isNew[i] = isNew[i] || j < 0
		}
		before := floors
		if floors = d.floors(h, isNew); slices.Equal(floors, before) {
			h.unpaired = d.attachAll(h.unpaired, h.events, taken)
			return
		}
	}
}

// mayBeNew reports whether s may describe something that happened after the last
// read began, by both clocks. Payload times are whole seconds, so that second itself is in doubt.
func (d *derivation) mayBeNew(s *timeline.Sighting) bool {
	return d.Read != nil && !soonest(s.At, s.ReceivedAt).Before(d.Read.BeganAt.Truncate(time.Second))
}

// isLastChance reports whether s lies as near e as e's own webhook would, on a target that is
// gone. No read will show whether s is a new action, and it is far likelier to be e. An event
// with no actor is left out, since it would take the sender's.
func (d *derivation) isLastChance(s *timeline.Sighting, e *entry) bool {
	return d.Gone != "" && e.actor.Known() && match.Gap(s.At, e.at) <= match.UsualSkew
}

// floors returns, for each sighting that may be new, the index of the first event
// that has no opposite action between itself and the sighting.
func (d *derivation) floors(h *labelHistory, isNew []bool) []int {
	floors := make([]int, len(h.unpaired))
	var afterAdd, afterRemove int
	pass := func(a timeline.Action, floor int) {
		if a == timeline.Labeled {
			afterAdd = max(afterAdd, floor)
		} else {
			afterRemove = max(afterRemove, floor)
		}
	}
	events, sightings := 0, 0
	for i, s := range h.unpaired {
		if !d.mayBeNew(s) {
			continue
		}
		for ; events < len(h.events) && !h.events[events].at.After(s.At); events++ {
			pass(h.events[events].action, events+1)
		}
		for ; sightings < len(h.unpaired) && !h.unpaired[sightings].At.After(s.At); sightings++ {
			if o := h.unpaired[sightings]; isNew[sightings] && !d.Read.Covers(*o) {
				pass(o.Action, match.FirstAfter(h.events, o.At))
			}
		}
		if floors[i] = afterAdd; s.Action == timeline.Labeled {
			floors[i] = afterRemove
		}
	}
	return floors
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

// attach makes s evidence for e. The timeline's actor wins; only a sighting inside
// the window may fill in an unknown one.
func (d *derivation) attach(e *entry, s *timeline.Sighting) {
	if e.sighting == nil {
		e.sighting = s
	} else {
		e.repeats = append(e.repeats, s)
	}
	if d.inWindow(s.At, e.at) && !d.mayBeMovers(s, e) && (e.actor.Known() || !d.mayBeAnothersRepeat(s)) {
		e.actor = e.actor.Or(s.Actor)
	}
}

// fits reports whether s has e's action, and can have its actor.
func (e *entry) fits(s *timeline.Sighting) bool {
	return e.action == s.Action && s.Actor.MayBe(e.actor)
}

func isFree(e *entry) bool   { return e.sighting == nil }
func isPaired(e *entry) bool { return e.sighting != nil }

func sightingPoint(s *timeline.Sighting) match.Point {
	return match.Point{At: s.At, Action: s.Action, ActorID: s.Actor.ID}
}

// index makes the usable ones among some entries, which are in history order, searchable.
func (d *derivation) index(entries []*entry, usable func(*entry) bool) *match.Index {
	points := match.Points(entries, func(e *entry) match.Point { return match.Point{At: e.at, Action: e.action, ActorID: e.actor.ID} })
	return match.NewIndex(points, d.window, func(i int) bool { return usable(entries[i]) })
}

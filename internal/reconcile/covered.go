package reconcile

import (
	"slices"

	"labeltrail/internal/reconcile/match"
	"labeltrail/internal/timeline"
)

// pairOutsideWindow lets a covered sighting take a free event further away: a
// payload's time is the target's last update, which anything else can move.
func (d *derivation) pairOutsideWindow(h *labelHistory) {
	for left := -1; left != len(h.unpaired); {
		left = len(h.unpaired) // one pair can open the way for another
		h.unpaired = slices.DeleteFunc(h.unpaired, func(s *timeline.Sighting) bool {
			if !d.Read.Covers(*s) {
				return false
			}
			e, later := d.freeEvent(h, s, -1), d.freeEvent(h, s, +1)
			if e == nil || (later != nil && match.Gap(later.at, s.At) < match.Gap(e.at, s.At)) {
				e = later
			}
			if e != nil {
				d.attach(e, s)
			}
			return e != nil
		})
	}
}

// freeEvent walks from s back (step -1) or on (+1) in time to the first event that
// s can be, for as long as the order allows. Beyond the window it passes only events
// whose own sightings are as far off, so it never reaches into older history.
func (d *derivation) freeEvent(h *labelHistory, s *timeline.Sighting, step int) *entry {
	i := match.FirstAt(h.events, s.At) + min(step, 0)
	for n := 0; n < match.MaxWalk && 0 <= i && i < len(h.events); n, i = n+1, i+step {
		e := h.events[i]
		switch {
		case e.at.After(s.ReceivedAt.Add(d.window)):
			return nil // it happened after the delivery arrived
		case e.sighting == nil && e.fits(s):
			return e
		case d.inWindow(e.at, s.At):
		case e.sighting == nil:
			return nil
		case !d.inWindow(e.sighting.At, s.At) && e.sighting.At.Compare(s.At) == step:
			return nil // that pair lies wholly on this side of s, so ours would cross it
		}
	}
	return nil
}

// absorbRepeats folds covered sightings that are still unpaired into the event that
// they repeat.
func (d *derivation) absorbRepeats(h *labelHistory) {
	if len(h.unpaired) == 0 || len(h.events) == 0 {
		return
	}
	d.absorbNearEvents(h, h.events)
	// An event paired outside the window is repeated by sightings near its own sighting.
	d.absorbNearSightings(h, slices.DeleteFunc(slices.Clone(h.events), func(e *entry) bool {
		return isFree(e) || d.inWindow(e.at, e.sighting.At)
	}))
}

// absorbNearEvents folds covered sightings into the paired events within their window.
func (d *derivation) absorbNearEvents(h *labelHistory, events []*entry) {
	d.absorb(h, events, d.index(events, isPaired))
}

// absorbNearSightings folds covered sightings into the events whose own sightings are within
// their window. It reorders paired.
func (d *derivation) absorbNearSightings(h *labelHistory, paired []*entry) {
	slices.SortStableFunc(paired, func(a, b *entry) int { return a.sighting.At.Compare(b.sighting.At) })
	points := match.Points(paired, func(e *entry) match.Point { return sightingPoint(e.sighting) })
	d.absorb(h, paired, match.NewIndex(points, d.window, match.All))
}

// absorb attaches each covered sighting to the likeliest event that the index has near it.
func (d *derivation) absorb(h *labelHistory, events []*entry, index *match.Index) {
	h.unpaired = slices.DeleteFunc(h.unpaired, func(s *timeline.Sighting) bool {
		if !d.Read.Covers(*s) {
			return false
		}
		var best *entry
		var least match.Cost
		for i := range index.Near(sightingPoint(s)) {
			e := events[i]
			if e.label != h.label && e.sighting.Label.ID != s.Label.ID {
				continue
			}
			gap := min(match.Gap(e.at, s.At), match.Gap(e.sighting.At, s.At))
			if c := match.PairCost(s.Actor.MayBe(e.actor), gap); best == nil || c.Less(least) {
				best, least = e, c
			}
		}
		if best != nil {
			d.attach(best, s)
		}
		return best != nil
	})
}

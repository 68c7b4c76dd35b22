package reconcile

import (
	"slices"

	"labeltrail/internal/reconcile/match"
	"labeltrail/internal/timeline"
)

// An event with no actor, or no label, fits any sighting. So that it is not credited to
// the wrong person or label, it learns nothing from a sighting that may be another's.

// fitsNamedEvent reports whether the timeline has an event in the window that s describes in
// full: its label, its action and its sender.
func (d *derivation) fitsNamedEvent(s *timeline.Sighting) bool {
	events := d.history(d.Labels.Resolve(s.Label)).events
	return slices.ContainsFunc(match.Within(events, s.At, d.window), func(e *entry) bool {
		return e.action == s.Action && e.event.Actor.Known() && e.event.Actor.MayBe(s.Actor)
	})
}

// hasDuplicate reports whether another sighting says just what s does, as happens when one
// webhook comes under two ids.
func (d *derivation) hasDuplicate(s *timeline.Sighting) bool {
	return slices.ContainsFunc(d.Sightings, func(o timeline.Sighting) bool {
		return o.ID != s.ID && o.At.Equal(s.At) && o.Label.ID == s.Label.ID && o.Action == s.Action && o.Actor.ID == s.Actor.ID
	})
}

// mayRepeat reports whether s can be a copy of the sighting of an event of its own label.
func (d *derivation) mayRepeat(h *labelHistory, s *timeline.Sighting) bool {
	isPaired := func(e *entry) bool { return e.action == s.Action && e.sighting != nil }
	return slices.ContainsFunc(match.Within(h.events, s.At, d.window), isPaired) && d.hasDuplicate(s)
}

// mayBeAnothersRepeat reports whether s can be a second delivery of an event whose actor is known.
func (d *derivation) mayBeAnothersRepeat(s *timeline.Sighting) bool {
	return d.fitsNamedEvent(s) && d.hasDuplicate(s)
}

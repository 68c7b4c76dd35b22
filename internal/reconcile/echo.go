package reconcile

import (
	"slices"

	"labeltrail/internal/timeline"
)

// An event with no actor, or no label, fits any sighting. So that it is not credited to
// the wrong person or label, it learns nothing from a sighting that may be another's.

// spokenFor reports whether the timeline has an event in the window that s describes in
// full: its label, its action and its sender.
func (m *merge) spokenFor(s *timeline.Sighting) bool {
	events := m.thread(m.resolve(s.Label)).events
	lo, hi := m.around(events, s.At)
	return slices.ContainsFunc(events[lo:hi], func(e *entry) bool {
		return e.action == s.Action && e.event.Actor.Known() && e.event.Actor.MayBe(s.Actor)
	})
}

// hasTwin reports whether another sighting says just what s does, as happens when one
// webhook comes under two ids.
func (m *merge) hasTwin(s *timeline.Sighting) bool {
	return slices.ContainsFunc(m.Sightings, func(o timeline.Sighting) bool {
		return o.ID != s.ID && o.At.Equal(s.At) && o.Label.ID == s.Label.ID && o.Action == s.Action && o.Actor.ID == s.Actor.ID
	})
}

// mayRepeat reports whether s can be a copy of the sighting of an event of its own label.
func (m *merge) mayRepeat(t *thread, s *timeline.Sighting) bool {
	lo, hi := m.around(t.events, s.At)
	return slices.ContainsFunc(t.events[lo:hi], func(e *entry) bool { return e.action == s.Action && e.sighting != nil }) && m.hasTwin(s)
}

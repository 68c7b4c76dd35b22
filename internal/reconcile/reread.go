package reconcile

import (
	"slices"
	"time"

	"labeltrail/internal/reconcile/match"
	"labeltrail/internal/timeline"
)

// firstRetry is the least wait before a lagging API is asked again.
const firstRetry = 4 * time.Second

// nextRead says when a further read could change the rows. Sightings that arrived
// after the last read began are left out: storing one already marks its target.
func (d *derivation) nextRead(entries []*entry) time.Time {
	if d.Read == nil {
		return time.Time{}
	}
	began := d.Read.BeganAt
	var next time.Time
	readBy := func(t time.Time) { next = soonest(next, t) }
	// readAgainFor asks for a read once the API must have caught up with s, by either clock.
	// If eager, it also asks sooner, at twice the sighting's age each time.
	readAgainFor := func(s *timeline.Sighting, eager bool) {
		final := s.ReceivedAt
		if s.At.After(final) {
			final = s.At
		}
		if final = final.Add(timeline.Lag); !began.Before(final) || !began.After(s.ReceivedAt) {
			return
		}
		readBy(final)
		if eager {
			readBy(began.Add(max(firstRetry, began.Sub(s.ReceivedAt))))
		}
	}
	// A mirror's backfill that only copies known events costs no read.
	provisional := slices.ContainsFunc(entries, func(e *entry) bool { return e.state == timeline.Provisional })
	for _, i := range d.Imports {
		if !d.Read.CoversImport(i) && (provisional || !i.Copied()) {
			readBy(i.At.Add(timeline.Lag))
		}
	}
	for _, e := range entries {
		switch s := e.sighting; {
		case e.event == nil && s == nil:
		case e.event == nil:
			readAgainFor(s, true)
		case isAfter(d.Read, e):
			readBy(began.Add(timeline.Lag))
		case s != nil && (match.Gap(s.At, e.at) > match.UsualSkew || !s.Actor.MayBe(e.event.Actor)):
			readAgainFor(s, false)
		}
		for _, s := range e.repeats {
			readAgainFor(s, false)
		}
	}
	return next
}

// soonest returns the earlier of two times, where zero means never.
func soonest(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

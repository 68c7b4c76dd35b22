package reconcile

import (
	"time"

	"labeltrail/internal/timeline"
)

const (
	// firstRetry is the least wait before a lagging API is asked again.
	firstRetry = 4 * time.Second
	// usualSkew is how far a payload's time lies from its event's, nine times in ten.
	usualSkew = 5 * time.Second
)

// nextRead says when a further read could change the rows. Sightings that arrived
// after the last read began are left out: storing one already marks its target.
func (m *merge) nextRead(entries []*entry) time.Time {
	if m.Read == nil {
		return time.Time{}
	}
	began := m.Read.BeganAt
	var next time.Time
	want := func(t time.Time) {
		if next.IsZero() || t.Before(next) {
			next = t
		}
	}
	// doubt asks for a read once the API must have caught up with s, by either clock.
	// If eager, it also asks sooner, at twice the sighting's age each time.
	doubt := func(s *timeline.Sighting, eager bool) {
		final := s.ReceivedAt
		if s.At.After(final) {
			final = s.At
		}
		if final = final.Add(timeline.Lag); !began.Before(final) || !began.After(s.ReceivedAt) {
			return
		}
		want(final)
		if eager {
			want(began.Add(max(firstRetry, began.Sub(s.ReceivedAt))))
		}
	}
	for _, i := range m.Imports {
		if !m.Read.CoversImport(i) {
			want(i.At.Add(timeline.Lag))
		}
	}
	for _, e := range entries {
		switch s := e.sighting; {
		case e.event == nil && s == nil:
		case e.event == nil:
			doubt(s, true)
		case m.overtakesRead(e):
			want(began.Add(timeline.Lag))
		case s != nil && (apart(s.At, e.at) > usualSkew || !s.Actor.MayBe(e.event.Actor)):
			doubt(s, false)
		}
		for _, s := range e.repeats {
			doubt(s, false)
		}
	}
	return next
}

package reconcile

import (
	"slices"
	"time"

	"labeltrail/internal/reconcile/match"
	"labeltrail/internal/timeline"
)

// A payload's time is only what its sender says. Nothing happens after its own arrival, and
// a stale payload can be dated long before the action that it tells of.

// maxClockLead is how far a provider's clock may run ahead of the database's before its
// times are disbelieved.
const maxClockLead = 2 * time.Minute

// isAhead reports whether a time is too late for something that arrived at another.
func isAhead(t, arrival time.Time) bool { return t.After(arrival.Add(maxClockLead)) }

// redateSightings dates each sighting that lies ahead at its arrival. One whose own event
// lies as far ahead keeps its time, for then it is our clock that is slow.
func (d *derivation) redateSightings() {
	if !slices.ContainsFunc(d.Sightings, func(s timeline.Sighting) bool { return isAhead(s.At, s.ReceivedAt) }) {
		return
	}
	d.Sightings, d.undated = slices.Clone(d.Sightings), map[*timeline.Sighting]bool{}
	events := map[*labelHistory]*match.Index{}
	for i := range d.Sightings {
		s := &d.Sightings[i]
		if !isAhead(s.At, s.ReceivedAt) {
			continue
		}
		h := d.history(d.Labels.Resolve(s.Label))
		if events[h] == nil {
			events[h] = d.index(h.events, isFree)
		}
		if !events[h].Any(sightingPoint(s), func(i int) bool { return h.events[i].fits(s) }) {
			s.At, d.undated[s] = s.ReceivedAt, true
		}
	}
}

// pairByArrival gives a covered sighting that nothing else accounts for a free event that
// fits it, whatever lies between the two. The event must precede its arrival, and follow its
// time unless that was disbelieved.
func (d *derivation) pairByArrival(h *labelHistory) {
	if len(h.unpaired) == 0 || len(h.events) == 0 {
		return
	}
	free, before := slices.DeleteFunc(slices.Clone(h.events), isPaired), len(h.unpaired)
	h.unpaired = slices.DeleteFunc(h.unpaired, func(s *timeline.Sighting) bool {
		if !d.Read.Covers(*s) {
			return false
		}
		// The one nearest its arrival is the likeliest.
		end := match.FirstAfter(free, s.ReceivedAt.Add(maxClockLead))
		for i := end - 1; i >= max(0, end-match.MaxWalk) && (d.undated[s] || free[i].at.After(s.At)); i-- {
			if isFree(free[i]) && free[i].fits(s) {
				d.attach(free[i], s)
				return true
			}
		}
		return false
	})
	if len(h.unpaired) < before {
		d.absorbRepeats(h)
	}
}

// describeByDelivery is describe without the times that lie ahead, also those that an earlier
// release has stored. A description dated ahead counts as new, but cannot outrank the next.
func (r *Record) describeByDelivery(by timeline.Target, now time.Time) {
	ahead := func(t time.Time) bool { return isAhead(t, now) }
	forget(ahead, &r.UpdatedAt, &r.ClosedAt, &r.MergedAt)
	if ahead(by.UpdatedAt) {
		by.UpdatedAt = r.UpdatedAt
		by.Confidential = by.Confidential || r.Confidential // it may yet be an old one
	}
	forget(ahead, &by.CreatedAt, &by.ClosedAt, &by.MergedAt, &by.MovedInAt)
	r.describe(by)
}

func forget(wrong func(time.Time) bool, times ...*time.Time) {
	for _, t := range times {
		if wrong(*t) {
			*t = time.Time{}
		}
	}
}

// describeByRead is describe without the stored times that a read shows to be too late, even
// if they have since passed.
func (r *Record) describeByRead(read timeline.Target, began time.Time) {
	// A read that began well after the last delivery has seen all that is stored.
	seenAll := began.After(later(r.MarkedAt, r.UpdatedAt).Add(timeline.Lag))
	wrong := func(t time.Time) bool {
		return isAhead(t, read.UpdatedAt) && !read.UpdatedAt.IsZero() && (seenAll || isAhead(t, began))
	}
	forget(wrong, &r.UpdatedAt, &r.ClosedAt, &r.MergedAt)
	if began.After(r.MarkedAt) && began.After(r.UpdatedAt.Add(timeline.Lag)) && !read.UpdatedAt.IsZero() {
		r.UpdatedAt = read.UpdatedAt // it covers the stored description, though that be dated a little later
	}
	r.describe(read)
}

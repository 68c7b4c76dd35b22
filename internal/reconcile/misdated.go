package reconcile

import (
	"time"

	"labeltrail/internal/timeline"
)

// A payload's time is only what its sender says. Nothing happens after its own arrival, and
// a stale payload can be dated long before the action that it tells of.

// maxClockLead is how far a provider's clock may run ahead of the database's before its
// times are disbelieved.
const maxClockLead = 2 * time.Minute

// isAhead reports whether a time is too late for something that arrived at another.
func isAhead(t, arrival time.Time) bool { return t.After(arrival.Add(maxClockLead)) }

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

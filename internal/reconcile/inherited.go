package reconcile

import (
	"slices"
	"time"

	"labeltrail/internal/reconcile/match"
	"labeltrail/internal/timeline"
)

// GitLab copies an issue's events, with their times and actors, to its clone. They stay rows,
// since the provider shows them, but they were done to another issue.

// isInherited reports whether something happened before the target existed.
func (d *derivation) isInherited(at time.Time) bool {
	return at.Before(d.CreatedAt.Add(-match.UsualSkew))
}

// arrivedAt returns when the target came with a history of labels, or zero if it did not.
func (d *derivation) arrivedAt() time.Time {
	if d.MovedInAt.IsZero() && slices.ContainsFunc(d.Events, func(e timeline.Event) bool { return d.isInherited(e.At) }) {
		return d.CreatedAt
	}
	return d.MovedInAt
}

// sinceCreation cuts off the inherited part of the intervals. A label that came along is on
// from the creation, and is credited to nobody: whoever put it on the original did not
// choose to put it here, and a clone must not earn a second bounty in their name.
func (d *derivation) sinceCreation(intervals []interval) []interval {
	kept := intervals[:0]
	for _, i := range intervals {
		if d.isInherited(i.end) && !i.end.IsZero() {
			continue
		}
		if d.isInherited(i.credits[0].from) {
			own := slices.DeleteFunc(i.credits, func(c credit) bool { return d.isInherited(c.from) })
			i.credits, i.earliestStart = slices.Insert(own, 0, credit{from: d.CreatedAt}), time.Time{}
			for _, t := range []*time.Time{&i.earliestEnd, &i.end} {
				if !t.IsZero() {
					*t = later(*t, d.CreatedAt)
				}
			}
		}
		kept = append(kept, i)
	}
	return kept
}

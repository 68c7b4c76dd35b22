package reconcile

import (
	"cmp"
	"slices"
	"time"

	"labeltrail/internal/reconcile/match"
	"labeltrail/internal/timeline"
)

// explain gives a state change what its event and its webhook say of a close.
func (d *derivation) explain(change timeline.StateChange, e *entry) timeline.StateChange {
	if change.Action != timeline.Close {
		return change
	}
	for _, r := range d.States {
		if e.event != nil && r.ID == e.event.ID {
			change.Reason = cmp.Or(r.Reason, change.Reason)
		} else if e.sighting != nil && r.ID == e.sighting.ID {
			change.Reason = cmp.Or(change.Reason, r.Reason)
		}
	}
	for _, c := range d.Closers {
		if e.event != nil && c.CloseID == e.event.ID {
			change.Closer = c.PullKey
		}
	}
	return change
}

// findClosers gives a closer to the closes that name none. The second record of one close
// has that of the first. An issue that was completed by hand has its linked pull request,
// if exactly one was merged since it was last opened.
func (d *derivation) findClosers(changes []timeline.StateChange) {
	opened := d.CreatedAt
	var standing *timeline.StateChange
	for i := range changes {
		switch c := &changes[i]; {
		case c.State == timeline.Unconfirmed:
		case c.Action == timeline.Reopen:
			opened, standing = c.At, nil
		case c.Action == timeline.Close:
			if standing != nil {
				c.Closer = cmp.Or(c.Closer, standing.Closer)
			} else if c.Reason == timeline.Completed {
				c.Closer = cmp.Or(c.Closer, d.onlyLinked(opened, c.At.Add(match.UsualSkew)))
			}
			standing = c
		}
	}
}

func (d *derivation) onlyLinked(from, until time.Time) timeline.PullKey {
	linked := slices.DeleteFunc(slices.Clone(d.Closers), func(c timeline.Closer) bool {
		return c.CloseID != 0 || c.MergedAt.Before(from) || c.MergedAt.After(until)
	})
	if len(linked) != 1 {
		return timeline.PullKey{}
	}
	return linked[0].PullKey
}

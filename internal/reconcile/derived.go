package reconcile

import "labeltrail/internal/timeline"

// Derived returns what is to be stored beside the rows. It names rows by the IDs that they
// have now, so call it after Diff, and after new rows have been given theirs.
func (r Result) Derived() timeline.Derived {
	derived := timeline.Derived{Life: r.Life, States: r.States, Intervals: make([]timeline.Interval, 0, len(r.intervals))}
	for _, in := range r.intervals {
		for n, c := range in.credits {
			i := timeline.Interval{
				Label: in.label, Continues: n > 0, StartedAt: c.from, State: timeline.Confirmed,
				EarliestEnd: in.earliestEnd, EndedAt: in.end, EndReason: in.reason, PushedSince: c.pushedSince,
			}
			if before := len(derived.Intervals) - 1; before >= 0 && derived.Intervals[before].Label == in.label {
				i.Seq = derived.Intervals[before].Seq + 1
			}
			if n == 0 {
				i.EarliestStart = in.earliestStart
			}
			i.StartsAfterClose, i.EndsAfterClose = c.byAdd && followsClose(r.States, c.add), followsClose(r.States, in.removal)
			if n+1 < len(in.credits) {
				next := in.credits[n+1]
				i.CreditUntil, i.EndsAfterClose = next.from, next.byAdd && followsClose(r.States, next.add)
			}
			if add := c.add; add != nil {
				i.Actor, i.AppliedAt, i.State, i.WithOpening = add.actor, add.at, add.state, add.withOpening
			}
			if c.byAdd {
				i.RowID, i.SeenName, i.ByWebhook = c.add.row.ID, c.add.row.SeenName, c.add.sighting != nil
			}
			if e := in.removal; e != nil {
				i.EndRowID, i.EndedBy, i.EndState = e.row.ID, e.actor, e.state
			}
			derived.Intervals = append(derived.Intervals, i)
		}
	}
	for _, s := range r.signs {
		derived.Signs = append(derived.Signs, timeline.Sign{
			RowID: s.on.row.ID, Kind: s.kind, Label: s.label, Actor: s.on.actor, At: s.on.at, WithOpening: s.on.withOpening,
			RemovalRowID: rowID(s.removal), EarlierRowID: rowID(s.earlier),
		})
	}
	return derived
}

func rowID(e *entry) int64 {
	if e == nil {
		return 0
	}
	return e.row.ID
}

// Present returns the intervals of the labels that are on, deleted ones included.
func Present(intervals []timeline.Interval) (present []timeline.Interval) {
	for _, i := range intervals {
		if i.EndedAt.IsZero() && i.CreditUntil.IsZero() {
			present = append(present, i)
		}
	}
	return present
}

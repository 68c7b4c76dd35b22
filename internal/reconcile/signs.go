package reconcile

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"labeltrail/internal/timeline"
)

// sign is a sign of gaming, in terms of entries.
type sign struct {
	kind             timeline.SignKind
	on               *entry
	label            timeline.LabelID
	removal, earlier *entry
}

// signs finds the signs that one target's evidence decides.
func (d *derivation) signs(entries []*entry, res Result, successors map[timeline.LabelID]timeline.LabelID) (found []sign) {
	type lastRows struct{ row, add *entry }
	last := make(map[timeline.LabelID]lastRows, len(d.histories))
	credited := creditedThoughUnconfirmed(res.intervals)
	for _, e := range entries {
		if d.isInherited(e.at) {
			continue
		}
		label, isAdd := cmp.Or(successors[e.label], e.label), e.action == timeline.Labeled
		mark := func(kind timeline.SignKind, holds bool) {
			if holds {
				found = append(found, sign{kind: kind, on: e, label: label})
			}
		}
		unconfirmed := e.state == timeline.Unconfirmed
		mark(timeline.SignUnconfirmed, unconfirmed)
		if unconfirmed && !credited[e] {
			continue // it did nothing
		}
		at := e.at
		if followsClose(res.States, e) {
			at = at.Add(1)
		}
		merged := !res.Life.MergedAt.IsZero() && at.After(res.Life.MergedAt)
		mark(timeline.SignOwnTarget, isAdd && sameAccount(e.actor, d.Author))
		mark(timeline.SignAfterMerge, merged)
		mark(timeline.SignAfterClose, !merged && closedAt(res.Life, at))
		if unconfirmed || label == 0 {
			continue
		}
		before := last[label]
		if isAdd && before.row != nil && before.row.action == timeline.Unlabeled && (byOthers(e, before.row) || byOthers(e, before.add)) {
			found = append(found, sign{timeline.SignPutBack, e, label, before.row, before.add})
		}
		if before.row = e; isAdd {
			before.add = e
		}
		last[label] = before
	}
	return found
}

func creditedThoughUnconfirmed(intervals []interval) (credited map[*entry]bool) {
	for _, i := range intervals {
		if add := i.credits[0].add; add != nil && add.state == timeline.Unconfirmed {
			if credited == nil {
				credited = map[*entry]bool{}
			}
			credited[add] = true
		}
	}
	return credited
}

// closedAt reports whether the target was closed, and not by its merge, at a time. An action
// in the very instant of a close or a reopening, in no known order, may have come on the open side of it.
func closedAt(life timeline.Life, at time.Time) bool {
	return slices.ContainsFunc(life.Closed, func(p timeline.Period) bool {
		if p.Until.IsZero() {
			return at.After(p.From) && life.Status == timeline.Closed
		}
		return at.After(p.From) && at.Before(p.Until)
	})
}

// sameAccount reports whether two actors are known to be one.
func sameAccount(a, b timeline.Actor) bool {
	if a.ID != 0 && b.ID != 0 {
		return a.ID == b.ID
	}
	return a.Login != "" && strings.EqualFold(a.Login, b.Login)
}

// byOthers reports whether two actions are known to be by different accounts.
func byOthers(a, b *entry) bool {
	return b != nil && a.actor.ID != 0 && b.actor.ID != 0 && a.actor.ID != b.actor.ID
}

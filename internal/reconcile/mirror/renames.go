package mirror

import (
	"slices"
	"time"

	"labeltrail/internal/reconcile/match"
	"labeltrail/internal/timeline"
)

// followRenames marks the pairs of rows that the mirror made up for a rename, and lets the
// events of each new name account for the rows under the old. A pair is one if both names
// are one label's, or if a read covers it and shows no swap.
func (p *placer) followRenames(groups []*group) {
	var removals []*row
	for _, g := range groups {
		for _, r := range g.rows {
			if r.mayStartRename() {
				removals = append(removals, r)
			}
		}
	}
	// The newest first, so that a label passes back along a chain of names.
	slices.SortStableFunc(removals, func(a, b *row) int { return b.At.Compare(a.At) })
	for _, r := range removals {
		from, to := r.group, r.renameHalf.group
		if !p.nameOneLabel(from, to) && (!p.Read.CoversImport(*r.Import) || p.mayBeSwap(r, r.renameHalf)) {
			continue
		}
		if len(from.labels) == 0 && from.renamedTo == nil && !p.nameInUse(from.name) {
			from.renamedTo = to
		}
		for _, label := range to.labels {
			if !slices.Contains(from.labels, label) {
				from.labels = append(from.labels, label)
			}
		}
		p.markMadeUp(r)
		if add := r.renameHalf; slices.Contains(to.rows, add) { // else it went with the row that it duplicates
			p.markMadeUp(add)
		}
	}
}

// nameOneLabel reports whether the evidence knows one label by both groups' names.
func (p *placer) nameOneLabel(a, b *group) bool {
	label := p.labelOf(a)
	return label == p.labelOf(b) && !slices.ContainsFunc(slices.Concat(a.labels, b.labels), func(l timeline.LabelID) bool { return l != label })
}

// mayBeSwap reports whether a removal and an add of one instant can be real: one edit can
// exchange two labels, and its webhooks arrive together.
func (p *placer) mayBeSwap(removal, add *row) bool {
	// A rename leaves rows only where the label was on, which an earlier event should show.
	wasOn := match.FirstAfter(p.eventsOf(add.group.labels), add.At) > 0
	if !wasOn && !removal.Shared {
		return true
	}
	// One twin is enough, since the other label may be deleted, and its events with it.
	return removal.Actor.MayBe(add.Actor) && (p.hasTwin(removal, nil) || p.hasTwin(add, removal.group.rows) || p.swappedEarlier(removal, add))
}

// swappedEarlier reports whether the two rows can be late webhooks of two events that lie
// side by side further back.
func (p *placer) swappedEarlier(removal, add *row) bool {
	adds := p.eventsOf(add.group.labels)
	return slices.ContainsFunc(p.eventsOf(removal.group.labels), func(e *Entry) bool {
		isOtherHalf := func(o *Entry) bool { return o.Label != e.Label && add.fits(o) }
		return removal.fits(e) && e.At.Before(removal.At) && slices.ContainsFunc(match.Within(adds, e.At, match.UsualSkew), isOtherHalf)
	})
}

// fits reports whether r has e's action, and can have its actor.
func (r *row) fits(e *Entry) bool { return r.Action == e.Action && r.Actor.MayBe(e.Actor) }

// hasTwin reports whether an event or a copy in the window can be a hook's action, and lies
// no nearer to a rival row. With an add at 0:00, a hook "old" at 0:01 and a hook "new" at 0:40,
// the add is the first hook's, and the second was made up for a rename.
func (p *placer) hasTwin(hook *row, rivals []*row) bool {
	isTwin := func(at time.Time, action timeline.Action, actor timeline.Actor) bool {
		return action == hook.Action && hook.Actor.MayBe(actor) && !slices.ContainsFunc(match.Within(rivals, at, p.window), func(r *row) bool {
			return r.Action == action && r.Actor.MayBe(actor) && match.Gap(r.At, at) < match.Gap(hook.At, at)
		})
	}
	return slices.ContainsFunc(match.Within(p.eventsOf(hook.group.labels), hook.At, p.window), func(e *Entry) bool { return isTwin(e.At, e.Action, e.Actor) }) ||
		slices.ContainsFunc(match.Within(hook.group.rows, hook.At, p.window), func(r *row) bool { return r != hook && r.Copied() && isTwin(r.At, r.Action, r.Actor) })
}

// formerLabel finds the label that once had a group's name, where no rows tell of the
// rename: the one whose events account best for all that is left of the group.
func (p *placer) formerLabel(g *group) (label timeline.LabelID, found bool) {
	rows := p.pending(g)
	if len(rows) == 0 {
		return 0, false
	}
	inUse := p.nameInUse(g.name)
	if inUse && len(g.labels) == 0 && p.Read.HasLabel(p.labelOf(g)) {
		return 0, false // the label is on under this very name, so its events have vanished
	}
	var least match.Cost
	for _, candidate := range p.labelIDs {
		if slices.Contains(g.labels, candidate) {
			continue
		}
		if c, ok := p.accountsFor(candidate, rows, inUse); ok && (!found || c.Less(least)) {
			label, least, found = candidate, c, true
		}
	}
	return label, found
}

// accountsFor says whether, and how well, a label's events account for rows of another
// name. If a label still has that name, the rows are more likely its own.
func (p *placer) accountsFor(label timeline.LabelID, rows []*row, nameInUse bool) (total match.Cost, ok bool) {
	events, near := p.byLabel[label], false
	for _, r := range rows {
		e := copiedEvent(events, r)
		copied := r.Copied() && e != nil && r.Actor.MayBe(e.Actor)
		if !copied {
			e = p.repeatedEvent(events, r)
		}
		switch {
		case copied:
			if nameInUse && slices.ContainsFunc(e.copies, func(o *row) bool { return max(o.ID-r.ID, r.ID-o.ID) <= runGap }) {
				return match.Cost{}, false // one backfill saw both names
			}
			near, total = true, total.Plus(match.PairCost(len(e.copies) == 0, 0))
		case r.likelyCopied() && (e == nil || r.copiesOtherThan(e)):
			return match.Cost{}, false
		case e == nil && r.Action == timeline.Unlabeled && p.isDeleted(label): // made up for its deletion
			total.Unpaired++
		case e == nil, r.Shared && !p.isDeleted(label) && !p.inWindow(e.At, r.At):
			return match.Cost{}, false
		case p.inWindow(e.At, r.At):
			if !p.hasEventWithoutHook(events, r) {
				return match.Cost{}, false // a label has one name at a time
			}
			near, total = true, total.Plus(match.PairCost(true, match.Gap(e.At, r.At)))
		default:
			total.Unpaired++
		}
	}
	return total, near
}

// hasEventWithoutHook reports whether r fits an event in the window that has had no timely
// webhook under another name.
func (p *placer) hasEventWithoutHook(events []*Entry, r *row) bool {
	return slices.ContainsFunc(match.Within(events, r.At, p.window), func(e *Entry) bool {
		return r.fits(e) && (len(e.hooks) == 0 || !p.inWindow(e.hooks[0].At, e.At))
	})
}

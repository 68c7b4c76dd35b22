package reconcile

import (
	"slices"
	"time"

	"labeltrail/internal/timeline"
)

// followRenames returns the covered pairs of rows that the mirror made up for a rename,
// and lets the events of each new name answer for the rows under the old.
func (m *merge) followRenames(piles []*pile) (madeUp []*item) {
	var removals []*item
	for _, p := range piles {
		for _, it := range m.open(p) {
			if it.partner != nil && it.Action == timeline.Unlabeled && !m.isSwap(it, it.partner) {
				removals = append(removals, it)
			}
		}
	}
	// The newest first, so that a label passes back along a chain of names.
	slices.SortStableFunc(removals, func(a, b *item) int { return b.At.Compare(a.At) })
	for _, it := range removals {
		from, to := it.pile, it.partner.pile
		if len(from.labels) == 0 && from.renamedTo == nil && !m.listed(from.name) {
			from.renamedTo = to
		}
		for _, label := range to.labels {
			if !slices.Contains(from.labels, label) {
				from.labels = append(from.labels, label)
			}
		}
		it.placed, madeUp = true, append(madeUp, it)
		if add := it.partner; slices.Contains(to.items, add) { // else it went with the row that it duplicates
			add.placed, madeUp = true, append(madeUp, add)
		}
	}
	return madeUp
}

// isSwap reports whether a removal and an add of one instant are real: one edit can
// exchange two labels, and its webhooks arrive together.
func (m *merge) isSwap(removal, add *item) bool {
	if !removal.Actor.MayBe(add.Actor) {
		return false
	}
	// One side is enough, for the other's label may have gone and taken its events along.
	if at, found := m.witness(removal); found && !removal.pile.addedBetween(at, removal.At) {
		return true
	}
	// A rename's add can follow a real one closely, but that one had the old name. It can
	// also come just before one.
	if at, found := m.witness(add); found && !removal.pile.addedBetween(at, removal.At) && (!at.After(add.At) || !m.hadOldName(removal, add)) {
		return true
	}
	// If the webhooks came late, the two events lie side by side further back.
	for _, e := range m.eventsOf(removal.pile.labels) {
		if e.action == timeline.Unlabeled && e.at.Before(removal.At) && removal.Actor.MayBe(e.actor) &&
			slices.ContainsFunc(m.eventsOf(add.pile.labels), func(o *entry) bool {
				return o.label != e.label && o.action == timeline.Labeled && add.Actor.MayBe(o.actor) && apart(o.at, e.at) <= usualSkew
			}) {
			return true
		}
	}
	return false
}

// hadOldName reports whether the added label once went by the removed one's name: no label
// here has that name, and an earlier add under it fits an event that had no webhook of its own.
func (m *merge) hadOldName(removal, add *item) bool {
	told := func(p *pile, e *entry) bool {
		return slices.ContainsFunc(p.items, func(it *item) bool {
			return it != add && !it.Copied() && m.mayBeTwin(it, e.at, e.action, e.actor)
		})
	}
	return len(removal.pile.labels) == 0 && slices.ContainsFunc(m.eventsOf(add.pile.labels), func(e *entry) bool {
		return e.action == timeline.Labeled && e.at.Before(removal.At) && told(removal.pile, e) && !told(add.pile, e)
	})
}

// mayBeTwin reports whether a hook can tell of an action.
func (m *merge) mayBeTwin(hook *item, at time.Time, action timeline.Action, actor timeline.Actor) bool {
	return action == hook.Action && hook.Actor.MayBe(actor) && apart(at, hook.At) <= m.window
}

// witness returns the time of the newest copy or event that a hook can be the twin of.
func (m *merge) witness(hook *item) (at time.Time, found bool) {
	see := func(when time.Time, action timeline.Action, actor timeline.Actor) {
		if m.mayBeTwin(hook, when, action, actor) && (!found || when.After(at)) {
			at, found = when, true
		}
	}
	for _, e := range m.eventsOf(hook.pile.labels) {
		see(e.at, e.action, e.actor)
	}
	for _, it := range hook.pile.items {
		if it != hook && it.Copied() {
			see(it.At, it.Action, it.Actor)
		}
	}
	return at, found
}

// addedBetween reports whether the pile has an add from one time until before another.
func (p *pile) addedBetween(from, to time.Time) bool {
	return slices.ContainsFunc(p.items, func(it *item) bool { return it.Action == timeline.Labeled && !it.At.Before(from) && it.At.Before(to) })
}

// listed reports whether the repository now has a label of that name.
func (m *merge) listed(name string) bool { return !m.gone(m.resolve(timeline.NamedLabel(name))) }

// formerLabel finds the label that once had a pile's name, where no rows tell of the
// rename: the one whose events account best for all that is left of the pile.
func (m *merge) formerLabel(p *pile) (label timeline.LabelID, found bool) {
	items := m.open(p)
	if len(items) == 0 {
		return 0, false
	}
	listed := m.listed(p.name)
	if listed && len(p.labels) == 0 && m.shown(m.home(p)) {
		return 0, false // the label is on under this very name, so its events have vanished
	}
	var least cost
	for _, t := range m.threads {
		if len(t.events) == 0 || slices.Contains(p.labels, t.label) {
			continue
		}
		if c, ok := m.accountsFor(t, items, listed); ok && (!found || c.less(least)) {
			label, least, found = t.label, c, true
		}
	}
	return label, found
}

// accountsFor says whether, and how well, a label's events account for rows of another
// name. If a label still has that name, the rows are more likely its own.
func (m *merge) accountsFor(t *thread, items []*item, listed bool) (total cost, ok bool) {
	near, late := false, 0
	for _, it := range items {
		e := copiedEvent(t.events, it)
		copied := it.Copied() && e != nil && it.Actor.MayBe(e.actor)
		if !copied {
			e = m.repeatedEvent(t.events, it)
		}
		switch {
		case copied:
			if slices.ContainsFunc(e.copies, func(o *item) bool { return listed && max(o.ID-it.ID, it.ID-o.ID) <= runGap }) {
				return cost{}, false // one backfill saw both names
			}
			near, total = true, total.plus(pairCost(len(e.copies) == 0, 0))
		case it.likelyCopied() && (e == nil || it.copiedAfter(e)):
			return cost{}, false
		case e == nil && it.Action == timeline.Unlabeled && m.gone(t.label): // made up for its deletion
			total.unpaired++
		case e == nil, it.Shared && !m.gone(t.label) && apart(e.at, it.At) > m.window:
			return cost{}, false
		case apart(e.at, it.At) <= m.window:
			if m.hookedAlready(t, it) {
				return cost{}, false
			}
			near, total = true, total.plus(pairCost(true, apart(e.at, it.At)))
		default:
			if len(e.hooks) == 0 {
				late++
			}
			total.unpaired++
		}
	}
	return total, near || (late == len(items) && !listed && sameAction(items))
}

// sameAction reports whether the rows could all be of one delivery.
func sameAction(items []*item) bool {
	return !slices.ContainsFunc(items, func(it *item) bool { return !it.sameAs(items[0]) })
}

// hookedAlready reports whether every event near it that it could be has had a webhook
// under another name. A label has one name at a time.
func (m *merge) hookedAlready(t *thread, it *item) bool {
	lo, hi := m.around(t.events, it.At)
	return !slices.ContainsFunc(t.events[lo:hi], func(e *entry) bool {
		return e.action == it.Action && it.Actor.MayBe(e.actor) && (len(e.hooks) == 0 || apart(e.hooks[0].At, e.at) > m.window)
	})
}

package reconcile

import (
	"slices"
	"strings"

	"labeltrail/internal/timeline"
)

// answer gives imports to the events that account for them, and returns those that the
// mirror made up.
func (m *merge) answer(piles []*pile) (madeUp []*item) {
	for _, p := range piles {
		p.labels = m.labelsNamed(p.name)
	}
	madeUp = m.followRenames(piles)
	for _, p := range piles {
		m.pairNear(p)
	}
	for _, p := range piles {
		madeUp = append(madeUp, m.settle(p)...)
	}
	for _, p := range piles {
		if label, found := m.formerLabel(p); found {
			p.labels = append(p.labels, label)
			m.pairNear(p)
			madeUp = append(madeUp, m.settle(p)...)
		}
		// The label went, and took its events along. Only the shared instant tells,
		// and that no backfill ever saw the removal.
		open := m.open(p)
		for _, it := range open {
			if it.Shared && !it.likelyCopied() && !slices.ContainsFunc(open, func(o *item) bool {
				return o != it && o.Copied() && o.Action == it.Action && apart(o.At, it.At) <= m.window
			}) {
				it.placed, madeUp = true, append(madeUp, it)
			}
		}
	}
	return madeUp
}

// labelsNamed returns the labels whose events here bear a name, now or as first read.
// A provider allows no two names that differ by case alone.
func (m *merge) labelsNamed(name string) (labels []timeline.LabelID) {
	for _, t := range m.threads {
		if t.label != 0 && slices.ContainsFunc(t.events, func(e *entry) bool {
			return strings.EqualFold(name, m.Labels[t.label].Name) || strings.EqualFold(name, e.event.Label.Name) ||
				(e.sighting != nil && name == e.sighting.Label.Name)
		}) {
			labels = append(labels, t.label)
		}
	}
	return labels
}

// eventsOf returns the events of some labels, in history order.
func (m *merge) eventsOf(labels []timeline.LabelID) (events []*entry) {
	for _, label := range labels {
		events = append(events, m.thread(label).events...)
	}
	if len(labels) > 1 {
		slices.SortFunc(events, (*entry).compare)
	}
	return events
}

// open returns a pile's items that the last read covers, and nothing yet accounts for.
func (m *merge) open(p *pile) []*item {
	return slices.DeleteFunc(slices.Clone(p.items), func(it *item) bool { return it.placed || !m.Read.CoversImport(*it.Import) })
}

// gone reports whether the repository no longer has a label.
func (m *merge) gone(label timeline.LabelID) bool {
	return !m.shown(label) && (label <= 0 || m.Labels[label].Deleted || slices.Contains(m.Unlisted, label))
}

// pairNear pairs copies with the events of their very second, and covered hooks with
// those inside the window. An event takes one of each.
func (m *merge) pairNear(p *pile) {
	events := m.eventsOf(p.labels)
	if len(events) == 0 {
		return
	}
	for _, it := range p.items {
		if !it.placed && it.Copied() {
			if e := copiedEvent(events, it); e != nil {
				m.take(e, it, true)
			}
		}
	}
	hooks := m.open(p)
	taken := assign(len(hooks), len(events),
		func(i int) (int, int) { return m.around(events, hooks[i].At) },
		func(i, j int) (cost, bool) {
			it, e := hooks[i], events[j]
			same := it.Actor.MayBe(e.actor)
			// A row that may be made up must not lend its actor to an older removal.
			passed := it.Shared && j+1 < len(events) && events[j+1].action != it.Action && events[j+1].at.Before(it.At)
			return pairCost(same, apart(it.At, e.at)), it.Action == e.action && len(e.hooks) == 0 && !passed && !it.copiedAfter(e) &&
				(same || !e.at.After(it.At))
		})
	for i, j := range taken {
		if j >= 0 {
			m.take(events[j], hooks[i], false)
		}
	}
}

// likelyCopied reports whether more than its whole second says that a row is a copy.
func (it *item) likelyCopied() bool {
	return it.inRun || (it.Copied() && it.Actor.ID == 0)
}

// copiedAfter reports whether it is the copy of some other event than e, one that has
// vanished. A backfill goes in order, so it would have copied an earlier e first.
func (it *item) copiedAfter(e *entry) bool {
	return it.likelyCopied() && (e.at.After(it.At) || slices.ContainsFunc(e.copies, func(o *item) bool { return o.ID < it.ID }))
}

// copiedEvent returns the event that it is a copy of: one of its second and action,
// by its actor if there is one, and not yet copied under its name if there is one.
func copiedEvent(events []*entry, it *item) (best *entry) {
	least := 0
	for _, e := range events[firstAt(events, it.At):firstAt(events, it.At.Add(1))] {
		rank := 0
		if !it.Actor.MayBe(e.actor) {
			rank += 2
		}
		if slices.ContainsFunc(e.copies, func(o *item) bool { return o.pile == it.pile }) {
			rank++
		}
		if e.action == it.Action && (best == nil || rank < least) {
			best, least = e, rank
		}
	}
	return best
}

// settle deals with the covered rows that have no event near them. One is made up for
// the label's deletion, or came late, or repeats an earlier event; or else its event has
// vanished, and it stays. settle returns the first kind.
func (m *merge) settle(p *pile) (madeUp []*item) {
	events := m.eventsOf(p.labels)
	if len(events) == 0 {
		return nil
	}
	var stayed *item
	for _, it := range m.open(p) {
		e, n := m.repeatedEvent(events, it), firstAt(events, it.At.Add(1))
		if n == 0 {
			if e != nil && !it.copiedAfter(e) {
				m.take(e, it, false)
			}
			continue
		}
		last := events[n-1]
		isEnd := !slices.ContainsFunc(events[n:], func(o *entry) bool { return o.label == last.label })
		before := last.action
		if stayed != nil && stayed.At.After(last.at) {
			before = stayed.Action
		}
		switch gone := m.gone(last.label); {
		case isEnd && gone && it.Action == timeline.Unlabeled && !it.copiedAfter(last) && (last.action == timeline.Labeled || e == nil || it.Shared):
			it.placed, madeUp = true, append(madeUp, it)
		case e == nil,
			it.copiedAfter(e) && it.Action != before,
			// It alone explains why the label is on, or off.
			n == len(events) && !gone && it.Action != last.action && m.shown(last.label) == (it.Action == timeline.Labeled):
			stayed = it
		default:
			m.take(e, it, false)
		}
	}
	return madeUp
}

// repeatedEvent returns the event that a hook came late for, or else the one that it
// repeats: the newest of its action and actor. A later one counts only if no earlier does,
// and only inside the window, for the mirror's clock may have been slow.
func (m *merge) repeatedEvent(events []*entry, it *item) (found *entry) {
	fits := func(e *entry) bool { return e.action == it.Action && it.Actor.MayBe(e.actor) }
	n := firstAt(events, it.At.Add(1))
	for i := n - 1; i >= 0 && (found == nil || n-i <= maxWalk); i-- {
		switch e := events[i]; {
		case !fits(e):
		case len(e.hooks) == 0 || (found == nil && apart(e.at, it.At) <= m.window):
			return e
		case found == nil:
			found = e
		}
	}
	if _, hi := m.around(events, it.At); found == nil {
		if i := slices.IndexFunc(events[n:hi], fits); i >= 0 {
			return events[n+i]
		}
	}
	return found
}

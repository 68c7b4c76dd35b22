package reconcile

import (
	"slices"
	"time"

	"labeltrail/internal/timeline"
)

// copyLimit is how many of a timeline's events a mirror's backfill reads.
const copyLimit = 30

// horizon is how far a target's timeline is known, from copies and events.
type horizon struct {
	at       time.Time // the newest
	lastCopy int64     // the id of the copy written last, unless the timeline was cut short
}

func (m *merge) horizon(piles []*pile) (h horizon) {
	copies := 0
	for _, p := range piles {
		for _, it := range p.items {
			if it.Copied() {
				copies++
			}
			if it.likelyCopied() {
				h.lastCopy = max(h.lastCopy, it.ID)
				if it.At.After(h.at) {
					h.at = it.At
				}
			}
		}
	}
	if copies >= copyLimit/2 { // the natural key may have folded some
		h.lastCopy = 0
	}
	for _, e := range m.Events {
		if e.At.After(h.at) {
			h.at = e.At
		}
	}
	return h
}

// passed reports whether the timeline was read after a hook arrived, and so holds its action.
func (h horizon) passed(it *item) bool { return it.At.Before(h.at) || it.ID < h.lastCopy }

// arrival is a hook or a sighting that looks for its twin.
type arrival struct {
	at     time.Time
	action timeline.Action
	actor  timeline.Actor
	known  bool // its action is surely among the entries, unless the natural key folded it
}

// keep turns what is left of a pile into rows: one for each copy, and one for each hook
// that has no sure twin.
func (m *merge) keep(p *pile, seen horizon) {
	if !slices.ContainsFunc(p.items, func(it *item) bool { return !it.placed }) {
		return
	}
	t := m.thread(m.home(p))
	add := func(it *item, asCopy bool) *entry {
		e := &entry{label: t.label, action: it.Action, at: it.At, seq: seqImports + it.ID, state: timeline.Provisional}
		if m.Read.CoversImport(*it.Import) {
			e.state = timeline.Unconfirmed
		}
		m.take(e, it, asCopy)
		t.kept = append(t.kept, e)
		return e
	}
	anchors := m.eventsOf(p.labels)
	renamed := slices.ContainsFunc(p.items, func(it *item) bool { return it.partner != nil && it.Action == timeline.Unlabeled })
	var hooks []*item
	var arrivals []arrival
	for _, it := range p.items {
		switch {
		case it.placed:
		case it.Copied():
			anchors = append(anchors, add(it, true))
		default:
			hooks = append(hooks, it)
			// No timeline holds a row that was made up, as a label's last removal can be.
			genuine := it.partner == nil && (it.Action == timeline.Labeled || it != p.items[len(p.items)-1])
			arrivals = append(arrivals, arrival{it.At, it.Action, it.Actor, genuine && seen.passed(it)})
		}
	}
	slices.SortFunc(anchors, (*entry).compare)
	for i, e := range anchors {
		e.doubtful = e.state == timeline.Provisional && (renamed || (i > 0 && anchors[i-1].action == e.action))
	}
	for i, j := range m.align(arrivals, anchors, func(e *entry) bool { return len(e.hooks) == 0 }) {
		it := hooks[i]
		if j >= 0 {
			m.take(anchors[j], it, false)
			continue
		}
		e := add(it, false)
		lo, hi := m.around(anchors, it.At)
		e.doubtful = e.state == timeline.Provisional && (it.partner != nil || it.Shared || seen.passed(it) || p.hasEarlier(it) ||
			slices.ContainsFunc(anchors[lo:hi], func(o *entry) bool { return o.action == it.Action }))
	}
}

// hasEarlier reports whether it could repeat an earlier row.
func (p *pile) hasEarlier(it *item) bool {
	return p.items[slices.IndexFunc(p.items, func(o *item) bool { return o.Action == it.Action && o.Actor.MayBe(it.Actor) })] != it
}

// joinSightings pairs the sightings that have no event with the rows that imports yield,
// as when a mirror and a server both get a delivery.
func (m *merge) joinSightings(t *thread) {
	if len(t.loose) == 0 || len(t.kept) == 0 {
		return
	}
	slices.SortFunc(t.kept, (*entry).compare)
	arrivals := make([]arrival, len(t.loose))
	for i, s := range t.loose {
		arrivals[i] = arrival{at: s.At, action: s.Action, actor: s.Actor}
	}
	t.loose = m.pairAll(t.loose, t.kept, m.align(arrivals, t.kept, func(*entry) bool { return true }))
	for _, e := range t.kept {
		if e.sighting != nil && !m.Read.Covers(*e.sighting) {
			e.state = timeline.Provisional
		}
	}
}

// align pairs arrivals with free entries where no read can tell, and returns each one's
// entry or -1. It gives up any pair that could hide a real action or change their order.
func (m *merge) align(arrivals []arrival, entries []*entry, free func(*entry) bool) []int {
	if len(arrivals) == 0 || len(entries) == 0 {
		return slices.Repeat([]int{-1}, len(arrivals))
	}
	taken := assign(len(arrivals), len(entries),
		func(i int) (int, int) { return m.around(entries, arrivals[i].at) },
		func(i, j int) (cost, bool) {
			a, e := arrivals[i], entries[j]
			return pairCost(true, apart(a.at, e.at)), a.action == e.action && a.actor.MayBe(e.actor) && free(e)
		})
	twins := slices.Repeat([]int{-1}, len(entries))
	for i, j := range taken {
		if j >= 0 {
			twins[j] = i
		}
	}
	var left *arrival // the last that keeps a row of its own
	for i, j := range taken {
		a := &arrivals[i]
		// Moving a back to its twin's time must not let an earlier arrival have the last word.
		if j < 0 || crosses(*a, i, j, entries, twins) || overtaken(arrivals[i:], taken[i:], entries[j]) ||
			(left != nil && !left.at.Before(entries[j].at) && (left.action != a.action || !left.actor.MayBe(a.actor))) {
			taken[i], left = -1, a
		}
	}
	return taken
}

// crosses reports whether an opposite action lies between arrival i and entry j, so that
// the two may be an action and its repetition. One whose own twin keeps the order does not.
func crosses(a arrival, i, j int, entries []*entry, twins []int) bool {
	for k := j + 1; k < len(entries) && !entries[k].at.After(a.at); k++ {
		// The natural key folds add, remove, add within one second into the first two.
		folds := entries[k].at.Equal(entries[k-1].at)
		if entries[k].action != a.action && twins[k] < i && (folds || !a.known) {
			return true
		}
	}
	for k := j - 1; k >= 0 && entries[k].at.After(a.at); k-- {
		if entries[k].action != a.action && (twins[k] < 0 || twins[k] > i) {
			return true
		}
	}
	return false
}

// overtaken reports whether an opposite action arrives between the first arrival and
// its entry, and has no later entry of its own. The entry is then a repetition.
func overtaken(arrivals []arrival, taken []int, e *entry) bool {
	for k := 1; k < len(arrivals) && !arrivals[k].at.After(e.at); k++ {
		if arrivals[k].action != e.action && taken[k] < taken[0] {
			return true
		}
	}
	return false
}

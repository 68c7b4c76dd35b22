package reconcile

import (
	"cmp"
	"slices"

	"labeltrail/internal/reconcile/match"
	"labeltrail/internal/timeline"
)

// Rows without an event sort after, or else before, every event of the same instant.
const (
	seqAfterEvents  = 1 << 62
	seqBeforeEvents = -1 << 62
)

// ordered returns one entry for each action of every history, in history order.
func (d *derivation) ordered() []*entry {
	entries := make([]*entry, 0, max(len(d.Events), len(d.Imports)))
	for _, h := range d.histories {
		d.order(h)
		entries = append(entries, h.rows...)
	}
	slices.SortFunc(entries, func(a, b *entry) int { return cmp.Or(a.compare(b), cmp.Compare(a.label, b.label)) })
	return entries
}

// order turns the leftover sightings into rows and puts all of a history's rows in order.
func (d *derivation) order(h *history) {
	h.rows = make([]*entry, 0, len(h.events)+len(h.unpaired))
	on := len(h.events) == 0 && d.Read.HasLabel(h.label)
	add := func(entries []*entry) {
		for _, e := range entries {
			h.rows = append(h.rows, e)
			if e.state != timeline.Unconfirmed {
				on = e.action == h.on
			}
		}
	}
	events := h.events
	if len(h.imported) > 0 {
		events = slices.Concat(events, h.imported)
		slices.SortFunc(events, (*entry).compare)
	}
	for unpaired := h.unpaired; len(unpaired) > 0; {
		at, n := unpaired[0].At, 1
		for n < len(unpaired) && unpaired[n].At.Equal(at) {
			n++
		}
		lo, hi := match.FirstAt(events, at), match.FirstAfter(events, at)
		var replays, fresh []*timeline.Sighting
		shown := map[timeline.Action]bool{}
		for _, e := range events[lo:hi] {
			shown[e.action] = true
		}
		for _, s := range unpaired[:n] {
			// The read showed this very action in this very second, so s is likely
			// a replay of it and must not outlast what followed.
			if !d.mayBeNew(s) && shown[s.Action] {
				replays = append(replays, s)
			} else {
				fresh = append(fresh, s)
			}
		}
		add(events[:lo])
		add(d.orderInstant(h, replays, on, seqBeforeEvents))
		add(events[lo:hi])
		add(d.orderInstant(h, fresh, on, seqAfterEvents))
		events, unpaired = events[hi:], unpaired[n:]
	}
	add(events)
}

// orderInstant orders sightings of one instant by what is possible: a label is added only
// when off, and removed only when on.
func (d *derivation) orderInstant(h *history, sightings []*timeline.Sighting, on bool, seq int64) []*entry {
	entries := make([]*entry, 0, len(sightings))
	var adds, removals []*timeline.Sighting
	for _, s := range sightings {
		if s.Action == h.on {
			adds = append(adds, s)
		} else {
			removals = append(removals, s)
		}
	}
	oneWay := len(adds) == 0 || len(removals) == 0
	unconfirmed := map[timeline.Actor]*entry{}
	for range sightings {
		next := &adds
		if len(adds) == 0 || (on && len(removals) > 0) {
			next = &removals
		}
		s := (*next)[0]
		*next = (*next)[1:]
		e := &entry{sighting: s, label: h.label, action: s.Action, at: s.At, seq: seq + int64(len(entries)), state: timeline.Provisional, actor: s.Actor}
		if d.Read.Covers(*s) {
			// With nothing between them, two that say the same are one webhook under two ids.
			if first := unconfirmed[s.Actor]; first != nil && oneWay {
				first.repeats = append(first.repeats, s)
				continue
			}
			e.state, unconfirmed[s.Actor] = timeline.Unconfirmed, e
		} else {
			on = s.Action == h.on
		}
		entries = append(entries, e)
	}
	return entries
}

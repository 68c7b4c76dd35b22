package facts

import (
	"cmp"
	"slices"
	"time"

	"labeltrail/internal/timeline"
)

const (
	// RedeliveryWindow is how long a provider keeps a delivery to be made again.
	RedeliveryWindow = 72 * time.Hour
	// lookBack is how many earlier changes a webhook is compared with, which keeps the work linear.
	lookBack = 100
)

// Change is one change of the value.
type Change struct {
	From, To string
	At       time.Time // when it was learnt of
	By       timeline.Actor
	Reported bool // a webhook has told of it
}

// step is a change with its place in time.
type step struct {
	Change
	dated  bool      // it happened at At, and not at some time since seenAt
	seenAt time.Time // when the value before it was last seen
	after  time.Time // the start of its stretch: a webhook from before cannot tell of it
	inner  bool      // a late webhook has split it off the step that follows, so it bounds no period
}

// walk goes through a value's observations, one stretch at a time. A stretch runs from one
// sighting of the value to the next.
type walk struct {
	value   string
	seenAt  time.Time
	deleted bool
	changes []step
	late    []Observation // webhooks that moved nothing, and have found no change to tell of
}

// doubt says how likely a webhook is to be old news, and so must not date a change.
type doubt int

const (
	fresh    doubt = iota // it leads on from the value, and is like no earlier change
	repeated              // it leads on, but is like an earlier one:  a→b, b→a, a→b
	skips                 // both its values are new, so one was lost:  a, then b→c
	awaited               // it leads on, but a listing has shown just that change:  a, b, a, then a→b
	stale                 // it cannot be the latest:  b, then a→b
)

func (w *walk) doubtOf(o Observation) doubt {
	earlier := func(fits func(step) bool) bool { return slices.ContainsFunc(recent(w.changes), fits) }
	switch {
	case w.deleted || o.Value == w.value:
		return stale
	case o.Former != w.value:
		if earlier(func(c step) bool { return c.From == o.Former || c.From == o.Value }) {
			return stale
		}
		return skips
	case earlier(func(c step) bool { return c.awaits(o) }):
		return awaited
	case earlier(func(c step) bool { return c.From == o.Former && (c.To == o.Value || !c.Reported) }):
		return repeated
	}
	return fresh
}

func recent[T any](all []T) []T { return all[max(0, len(all)-lookBack):] }

// awaits reports whether o is just the webhook that the change lacks.
func (c step) awaits(o Observation) bool {
	return c.From == o.Former && c.To == o.Value && c.mayOwn(o)
}

func (c step) mayOwn(o Observation) bool {
	return !c.Reported && !o.At.Before(c.after) && o.At.Sub(c.At) <= RedeliveryWindow
}

// reading is one way to take a stretch's webhooks.
type reading struct {
	walk            // with only the recent changes
	inherited   int // how many of those are from before the stretch
	lost        int // webhooks that it supposes lost
	unexplained int // webhooks that it takes for repeats, or for older than any observation
}

// read lets the webhooks up to some doubt date a change each.
func (w *walk) read(webhooks []Observation, limit doubt) reading {
	r := reading{walk: *w, inherited: len(recent(w.changes))}
	r.changes, r.late = slices.Clone(recent(w.changes)), nil
	for _, o := range webhooks {
		if r.doubtOf(o) > limit {
			if r.late = append(r.late, o); !slices.ContainsFunc(recent(r.changes), func(c step) bool { return c.awaits(o) }) {
				r.unexplained++
			}
			continue
		}
		if o.Former != r.value {
			r.lost++
			r.move(step{Change: Change{To: o.Former, At: o.At}, after: w.seenAt})
		}
		r.move(step{Change: Change{To: o.Value, At: o.At, By: o.Actor, Reported: true}, dated: true})
	}
	return r
}

func (w *walk) move(s step) {
	s.From, s.seenAt = w.value, w.seenAt
	w.changes, w.value, w.seenAt = append(w.changes, s), s.To, s.At
}

func (w *walk) adopt(r reading) {
	w.value, w.seenAt, w.changes, w.late = r.value, r.seenAt, append(w.changes, r.changes[r.inherited:]...), append(w.late, r.late...)
}

// openStretch takes the webhooks since the value was last seen. The next sighting may overrule it.
func (w *walk) openStretch(webhooks []Observation) {
	w.adopt(w.read(webhooks, skips))
	w.creditLate()
}

// closeStretch takes the reading of the webhooks that best explains the sighting after them.
func (w *walk) closeStretch(webhooks []Observation, seen Observation) {
	start := w.seenAt
	if len(webhooks) > 0 {
		readings := []reading{w.read(webhooks, fresh), w.read(webhooks, repeated), w.read(webhooks, skips), w.read(webhooks, awaited)}
		if fitting := slices.DeleteFunc(slices.Clone(readings), func(r reading) bool { return r.value != seen.Value }); len(fitting) > 0 {
			w.adopt(slices.MinFunc(fitting, func(a, b reading) int { return cmp.Or(a.lost-b.lost, a.unexplained-b.unexplained) }))
		} else { // a webhook was lost in any case, so those that came are believed
			w.adopt(slices.MinFunc(readings, func(a, b reading) int { return a.unexplained - b.unexplained }))
		}
	}
	if seen.Value != w.value {
		w.move(step{Change: Change{To: seen.Value, At: seen.At}, after: start})
	}
	w.seenAt, w.deleted = seen.At, w.deleted || seen.Source == Deletion
	if len(webhooks) > 0 {
		w.creditLate()
	}
}

// creditLate gives the undated changes their late webhooks. One may make room for another:
// in a→e, b→c has no place until a→b has come.
func (w *walk) creditLate() {
	w.late = recent(w.late)
	for before := -1; len(w.late) != before; {
		before = len(w.late)
		w.late = slices.DeleteFunc(w.late, w.credit)
	}
}

// credit reports whether a late webhook has found its change.
func (w *walk) credit(o Observation) bool {
	latest := func(fits func(step) bool) int {
		for i := len(w.changes) - 1; i >= max(0, len(w.changes)-lookBack); i-- {
			if fits(w.changes[i]) {
				return i
			}
		}
		return -1
	}
	same := func(c step) bool { return c.From == o.Former && c.To == o.Value }
	i := latest(func(c step) bool { return same(c) && !c.Reported && !o.At.Before(c.after) })
	if i < 0 && latest(same) >= 0 {
		return true // a repeat
	}
	if i < 0 {
		// A listing saw a→c, and this is a→b or b→c.
		if i = latest(func(c step) bool { return (c.From == o.Former || c.To == o.Value) && c.mayOwn(o) }); i < 0 {
			return false
		}
		head, via := w.changes[i], o.Value
		if head.From != o.Former {
			via = o.Former
		}
		head.To, head.inner, w.changes[i].From = via, true, via
		if w.changes = slices.Insert(w.changes, i, head); !same(head) {
			i++
		}
	}
	w.changes[i].By, w.changes[i].Reported = o.Actor, true
	return true
}

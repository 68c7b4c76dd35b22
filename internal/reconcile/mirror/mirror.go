// Package mirror holds every heuristic about the rows that dedup imports from a mirror.
//
// A mirror wrote up to two rows for an action: a copy of its timeline event, and a hook,
// timed when the webhook arrived. It named labels and kept no ids. It also made up rows
// for a label's rename or deletion. Place sorts these out in three steps:
//
//  1. Rows are grouped by label name, and exact duplicates are folded (group.go).
//  2. Rows are matched to the events that account for them (events.go, renames.go).
//  3. What is left pairs up where there is no doubt, and yields entries (unmatched.go).
//
// Like reconcile, which is its only caller, it is pure and ignores the order of its input.
package mirror

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"labeltrail/internal/reconcile/match"
	"labeltrail/internal/timeline"
)

// Entry is one action, with the imports that stand for it.
type Entry struct {
	Event    *timeline.Event    // nil if the action is known from imports alone
	Sighting *timeline.Sighting // the one paired with Event, if any
	Label    timeline.LabelID
	Action   timeline.Action
	Actor    timeline.Actor
	At       time.Time
	Seq      int64
	State    timeline.State
	Doubtful bool // it has no event, and a read may show that it is no action of its own

	// Witnesses are those of its imports that can be nothing else, and so can say who acted.
	Witnesses []*timeline.Import

	copies, hooks []*row
}

// Place gives each of ev's imports to an entry, or finds it made up.
//
// events are the target's events, each label's in history order. An import may fill in the
// Label of one if that is zero; the caller names its actor. unmatched are new entries, for the
// actions that no event accounts for. madeUp are the imports that stand for no action.
func Place(ev timeline.Evidence, window time.Duration, events []*Entry) (unmatched []*Entry, madeUp []int64) {
	p := &placer{Evidence: ev, window: window}
	p.indexEvents(events)
	groups := groupByName(ev.Imports)
	for _, g := range groups {
		g.labels = p.labelsNamed(g.name)
	}
	p.followRenames(groups)
	if ev.Read != nil || len(events) > 0 {
		p.matchImportsToEvents(groups)
		p.labelBlankedEvents(events)
	}
	known := p.horizon(groups)
	for _, g := range groups {
		unmatched = append(unmatched, p.keepUnmatched(g, known)...)
	}
	return unmatched, p.madeUp
}

// PairSightings pairs one label's sightings that have no event with its unmatched entries,
// as when a mirror and a server both get a delivery. Both lists are in history order. It
// returns the index of each sighting's entry, or -1.
func PairSightings(sightings []*timeline.Sighting, unmatched []*Entry, window time.Duration) []int {
	arrivals := make([]arrival, len(sightings))
	for i, s := range sightings {
		arrivals[i] = arrival{at: s.At, action: s.Action, actor: s.Actor}
	}
	return align(arrivals, unmatched, window, func(*Entry) bool { return true })
}

// Names returns the label's name in the entry's first hook and in its first copy. Each is
// empty if there is no such import.
func (e *Entry) Names() (inHook, inCopy string) {
	if len(e.hooks) > 0 {
		inHook = e.hooks[0].LabelName
	}
	if len(e.copies) > 0 {
		inCopy = e.copies[0].LabelName
	}
	return inHook, inCopy
}

// Imports returns the ids of the entry's imports. A copy under the label's present name
// comes first: it is right as it stands, and holds the key that the mirror will try again.
func (e *Entry) Imports(presentName string) (ids []int64) {
	rows := slices.Concat(e.copies, e.hooks)
	if i := slices.IndexFunc(e.copies, func(r *row) bool { return r.LabelName == presentName }); i > 0 {
		rows[0], rows[i] = rows[i], rows[0]
	}
	for _, r := range rows {
		ids = append(append(ids, r.ID), r.duplicates...)
	}
	return ids
}

// Absorb makes another entry's imports repeats of e.
func (e *Entry) Absorb(o *Entry) { e.hooks = slices.Concat(e.hooks, o.hooks, o.copies) }

// Time implements match.Timed.
func (e *Entry) Time() time.Time { return e.At }

func (e *Entry) point() match.Point {
	return match.Point{At: e.At, Action: e.Action, ActorID: e.Actor.ID}
}

// compare puts entries in history order.
func (e *Entry) compare(o *Entry) int {
	if c := cmp.Or(e.At.Compare(o.At), cmp.Compare(e.Seq, o.Seq)); c != 0 || e.Event == nil || o.Event == nil {
		return c
	}
	return cmp.Compare(e.Event.ID, o.Event.ID)
}

// placer is one run of Place.
type placer struct {
	timeline.Evidence
	window   time.Duration
	byLabel  map[timeline.LabelID][]*Entry // the events, in history order
	labelIDs []timeline.LabelID            // the keys of byLabel, ascending
	madeUp   []int64
}

func (p *placer) indexEvents(events []*Entry) {
	p.byLabel = map[timeline.LabelID][]*Entry{}
	for _, e := range events {
		p.byLabel[e.Label] = append(p.byLabel[e.Label], e)
	}
	p.labelIDs = slices.Sorted(maps.Keys(p.byLabel))
}

// eventsOf returns the events of some labels, in history order.
func (p *placer) eventsOf(labels []timeline.LabelID) (events []*Entry) {
	for _, label := range labels {
		events = append(events, p.byLabel[label]...)
	}
	if len(labels) > 1 {
		slices.SortFunc(events, (*Entry).compare)
	}
	return events
}

func (p *placer) inWindow(a, b time.Time) bool { return match.Gap(a, b) <= p.window }

func (p *placer) attachCopy(e *Entry, r *row) {
	e.copies = append(e.copies, r)
	p.markPlaced(e, r)
}

func (p *placer) attachHook(e *Entry, r *row) {
	e.hooks = append(e.hooks, r)
	p.markPlaced(e, r)
}

// markPlaced notes that e accounts for r. As with a sighting, only a row inside the window
// may fill in an unknown actor.
func (p *placer) markPlaced(e *Entry, r *row) {
	r.placed = true
	if p.inWindow(r.At, e.At) {
		e.Actor = e.Actor.Or(r.Actor)
	}
	if p.isWitness(e, r) {
		e.Witnesses = append(e.Witnesses, r.Import)
	}
}

// isWitness reports whether r is surely of e's label and was not made up. It is not if it copies
// another second, or if another label that has had its name has a like event in the window.
func (p *placer) isWitness(e *Entry, r *row) bool {
	if r.Copied() && !r.At.Equal(e.At) || !r.Copied() && (r.renameHalf != nil || r.Shared) {
		return false
	}
	return !slices.ContainsFunc(r.group.labels, func(label timeline.LabelID) bool {
		return label != e.Label && slices.ContainsFunc(match.Within(p.byLabel[label], r.At, p.window), r.fits)
	})
}

func (p *placer) markMadeUp(r *row) {
	r.placed = true
	p.madeUp = append(append(p.madeUp, r.ID), r.duplicates...)
}

// Package reconcile makes every decision about a target's evidence: what a delivery or a
// read adds to it (Record), and what it yields (Target): rows, intervals, signs and state
// changes. It is pure, and knows no database, clock or provider.
//
// Why each action gets exactly one row: every timeline event yields one row, and
// events are told apart by id, so a read can neither double nor fold them. A
// sighting yields a row only while no event accounts for it. Once a read covers a
// sighting, the event behind it is known, so the sighting is paired with an event,
// or is a repeat of one, or is set apart as unconfirmed.
//
// Rows imported from a mirror are held to the same rule: one yields a row only while
// nothing else accounts for it. Package mirror has the heuristics for that.
//
// Why the order of arrival cannot matter: Target is a pure function of the set of
// evidence, which it first sorts by the providers' times and ids. No pairing is
// remembered, so a wrong one is undone as soon as more is known.
package reconcile

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"labeltrail/internal/reconcile/match"
	"labeltrail/internal/reconcile/mirror"
	"labeltrail/internal/timeline"
)

// Version numbers the rules of this package. Raise it with any change that derives something
// else from the same evidence: stored targets are then derived again in the background.
const Version = 4

// Row is a derived row with the evidence that it accounts for.
type Row struct {
	timeline.Row
	Sightings []int64 // the paired sighting first, then its repeats
	Imports   []int64 // the one that best stands for the row first
	Doubtful  bool    // it rests on imports alone, and a read may show that it is no action of its own
}

// Result is what a target's evidence yields.
type Result struct {
	Rows   []Row   // in history order, with no IDs
	MadeUp []int64 // imports that stand for a label's rename or deletion, and yield no row
	// NextRead is when the target should be read again; zero if there is no need.
	NextRead time.Time
	Life     timeline.Life
	States   []timeline.StateChange // in history order
	// Replaced is the labels that a move swapped for a namesake.
	Replaced []timeline.LabelID

	intervals []interval
	signs     []sign
	bounds    []timeline.Observation // those that an interval rests on
}

// entry is a row in the making: an event, a sighting, imports, or several of these paired.
type entry struct {
	event       *timeline.Event
	sighting    *timeline.Sighting
	repeats     []*timeline.Sighting
	imports     *mirror.Entry // nil on a target without imports
	label       timeline.LabelID
	action      timeline.Action
	at          time.Time
	seq         int64
	state       timeline.State
	actor       timeline.Actor
	row         *Row // once it is made
	withOpening bool

	slot     int       // its number in the assignment
	undoneAt time.Time // of the next opposite action; zero if there is none
}

// history is the evidence about one thing that is turned on and off: a label on the target,
// or its being closed, merged or a draft.
type history struct {
	label    timeline.LabelID // zero for a state
	on, off  timeline.Action
	events   []*entry             // by time, then the provider's order
	standIns []*entry             // events of other histories that may once have been its own
	unpaired []*timeline.Sighting // not accounted for; by time, once pairing is done
	imported []*entry             // imports that no event accounts for
	rows     []*entry             // events, imports and unpaired sightings, in history order

	candidates []*entry     // events and standIns, in history order
	index      *match.Index // of candidates
}

func (h *history) opposite(a timeline.Action) timeline.Action {
	if a == h.on {
		return h.off
	}
	return h.on
}

// derivation is one run of the reconciler.
type derivation struct {
	timeline.Evidence
	window    time.Duration
	histories []*history // by label id
	stateRead time.Time  // when a further read could settle a state change

	mayDuplicateNamedEvent map[*timeline.Sighting]bool // see mayNameActor
}

// Target derives all that follows from one target's evidence. A sighting and an event can be
// one action when their times are at most window apart. It does not change ev.
func Target(ev timeline.Evidence, window time.Duration) Result {
	d := &derivation{Evidence: ev, window: window}
	d.Sightings, d.MovedInAt = withoutFalseOpenings(ev.Sightings), d.arrivedAt()
	entries, madeUp := d.entries()
	res := Result{Rows: make([]Row, len(entries)), MadeUp: madeUp}
	for i, e := range entries {
		res.Rows[i] = d.row(e)
		e.row, e.withOpening = &res.Rows[i], d.withOpening(e)
	}
	res.Life, res.States = d.life()
	res.NextRead = soonest(d.nextRead(entries), d.stateRead)
	res.intervals, res.bounds = d.intervals()
	successors := d.joinNamesakes(&res.intervals)
	res.intervals = d.sinceCreation(res.intervals)
	res.Replaced = slices.Sorted(maps.Keys(successors))
	res.signs = d.signs(entries, res, successors)
	return res
}

// entries pairs the evidence, and returns one entry for each action, in history order.
func (d *derivation) entries() (entries []*entry, madeUp []int64) {
	d.groupByLabel()
	d.findStandIns()
	d.pair()
	d.refileBlankedEvents()
	d.absorbAddsOfMove()
	if len(d.Imports) > 0 {
		madeUp = d.placeImports()
	}
	return d.ordered(), madeUp
}

func eventEntry(e *timeline.Event) entry {
	return entry{event: e, label: e.Label.ID, action: e.Action, at: e.At, seq: e.Order, state: timeline.Confirmed, actor: e.Actor}
}

func (d *derivation) groupByLabel() {
	entries := make([]entry, len(d.Events))
	for i := range d.Events {
		entries[i] = eventEntry(&d.Events[i])
		h := d.history(entries[i].label)
		h.events = append(h.events, &entries[i])
	}
	for _, h := range d.histories {
		slices.SortFunc(h.events, (*entry).compare)
	}
	for i := range d.Sightings {
		h := d.history(d.Labels.Resolve(d.Sightings[i].Label))
		h.unpaired = append(h.unpaired, &d.Sightings[i])
	}
	if d.Read != nil {
		for _, label := range d.Read.Labels {
			d.history(label)
		}
	}
	for _, o := range d.Observations {
		d.history(o.Label)
	}
}

// history returns the history of a label, making it if need be.
func (d *derivation) history(label timeline.LabelID) *history {
	i, found := slices.BinarySearchFunc(d.histories, label, func(h *history, id timeline.LabelID) int {
		return cmp.Compare(h.label, id)
	})
	if !found {
		d.histories = slices.Insert(d.histories, i, &history{label: label, on: timeline.Labeled, off: timeline.Unlabeled})
	}
	return d.histories[i]
}

func (d *derivation) row(e *entry) Row {
	r := Row{Row: timeline.Row{Label: e.label, Action: e.action, Actor: e.actor, At: e.at, Seq: e.seq, State: e.state}}
	if e.event != nil {
		r.EventID, r.NodeID, r.SeenName = e.event.ID, e.event.NodeID, e.event.Label.Name
	}
	if e.sighting != nil {
		r.SightingID, r.SeenName = e.sighting.ID, e.sighting.Label.Name
		r.Sightings = append(r.Sightings, e.sighting.ID)
	}
	for _, s := range e.repeats {
		r.Sightings = append(r.Sightings, s.ID)
	}
	r.LabelName = d.Labels.Name(e.label, r.SeenName)
	if e.imports != nil {
		d.addImports(&r, e)
	}
	return r
}

// Time implements match.Timed.
func (e *entry) Time() time.Time { return e.at }

// compare puts entries in history order.
func (e *entry) compare(o *entry) int {
	if c := cmp.Or(e.at.Compare(o.at), cmp.Compare(e.seq, o.seq)); c != 0 || e.event == nil || o.event == nil {
		return c
	}
	return cmp.Compare(e.event.ID, o.event.ID)
}

func compareSightings(a, b *timeline.Sighting) int {
	return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Actor.ID, b.Actor.ID), cmp.Compare(a.ID, b.ID))
}

func (d *derivation) inWindow(a, b time.Time) bool { return match.Gap(a, b) <= d.window }

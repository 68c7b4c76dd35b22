// Package reconcile derives a target's rows and present labels from its evidence.
//
// Why each action gets exactly one row: every timeline event yields one row, and
// events are told apart by id, so a read can neither double nor fold them. A
// sighting yields a row only while no event accounts for it. Once a read covers a
// sighting, the event behind it is known, so the sighting is paired with an event,
// or is a repeat of one, or is set apart as unconfirmed.
//
// Rows imported from a mirror are held to the same rule: one yields a row only while
// nothing else accounts for it. See imports.go.
//
// Why the order of arrival cannot matter: Target is a pure function of the set of
// evidence, which it first sorts by the providers' times and ids. No pairing is
// remembered, so a wrong one is undone as soon as more is known.
package reconcile

import (
	"cmp"
	"slices"
	"time"

	"labeltrail/internal/timeline"
)

// Row is a derived row with the evidence that it accounts for.
type Row struct {
	timeline.Row
	Sightings []int64 // the paired sighting first, then its repeats
	Imports   []int64 // the one that best stands for the row first
	Doubtful  bool    // it rests on imports alone, and a read may show that it is no action of its own
}

// Result is what a target's evidence yields.
type Result struct {
	Rows   []Row                 // in history order, with no IDs
	Labels []timeline.LabelState // by label id
	MadeUp []int64               // imports that stand for a label's rename or deletion, and yield no row
	// NextRead is when the target should be read again; zero if there is no need.
	NextRead time.Time
}

// entry is a row in the making: an event, a sighting, imports, or several of these paired.
type entry struct {
	event    *timeline.Event
	sighting *timeline.Sighting
	repeats  []*timeline.Sighting
	copies   []*item // imports that a mirror copied from the timeline
	hooks    []*item // imports that it made of webhooks
	doubtful bool
	label    timeline.LabelID
	action   timeline.Action
	at       time.Time
	seq      int64
	state    timeline.State
	actor    timeline.Actor
}

// thread is the evidence about one label on the target.
type thread struct {
	label  timeline.LabelID
	events []*entry             // by time, then the provider's order
	loose  []*timeline.Sighting // not yet accounted for, by time
	kept   []*entry             // imports that no event accounts for
	rows   []*entry             // all of these, in history order
}

// merge is one run of the reconciler.
type merge struct {
	timeline.Evidence
	window  time.Duration
	threads []*thread // by label id
}

// Target derives one target's rows. A sighting and an event can be one action when
// their times are at most window apart. It does not change ev.
func Target(ev timeline.Evidence, window time.Duration) Result {
	m := &merge{Evidence: ev, window: window}
	m.sortIntoThreads()
	for _, t := range m.threads {
		m.pairInWindow(t)
	}
	m.pairAcrossLabels()
	for _, t := range m.threads {
		m.pairOutsideWindow(t)
		m.absorbRepeats(t)
	}
	m.absorbEchoesOfMove()

	var res Result
	if len(ev.Imports) > 0 {
		res.MadeUp = m.placeImports()
	}
	entries := make([]*entry, 0, max(len(ev.Events), len(ev.Imports)))
	for _, t := range m.threads {
		m.order(t)
		entries = append(entries, t.rows...)
	}
	slices.SortFunc(entries, func(a, b *entry) int {
		return cmp.Or(a.compare(b), cmp.Compare(a.label, b.label))
	})
	res.Rows = make([]Row, len(entries))
	for i, e := range entries {
		res.Rows[i] = m.row(e)
	}
	res.Labels = m.labelStates()
	res.NextRead = m.nextRead(entries)
	return res
}

func (m *merge) sortIntoThreads() {
	entries := make([]entry, len(m.Events))
	for i := range m.Events {
		e := &m.Events[i]
		entries[i] = entry{event: e, label: e.Label.ID, action: e.Action, at: e.At, seq: e.Order, state: timeline.Confirmed, actor: e.Actor}
		t := m.thread(e.Label.ID)
		t.events = append(t.events, &entries[i])
	}
	for i := range m.Sightings {
		t := m.thread(m.resolve(m.Sightings[i].Label))
		t.loose = append(t.loose, &m.Sightings[i])
	}
	if m.Read != nil {
		for _, label := range m.Read.Labels {
			m.thread(label)
		}
	}
	for _, t := range m.threads {
		slices.SortFunc(t.events, (*entry).compare)
		slices.SortFunc(t.loose, compareSightings)
	}
}

// thread returns the thread of a label, making it if need be.
func (m *merge) thread(label timeline.LabelID) *thread {
	i, found := slices.BinarySearchFunc(m.threads, label, func(t *thread, id timeline.LabelID) int {
		return cmp.Compare(t.label, id)
	})
	if !found {
		m.threads = slices.Insert(m.threads, i, &thread{label: label})
	}
	return m.threads[i]
}

// resolve gives a label known only by name the id of the live label with that name.
func (m *merge) resolve(label timeline.Label) timeline.LabelID {
	id := label.ID
	if id < 0 {
		for _, known := range m.Labels {
			if !known.Deleted && known.Name == label.Name {
				id = max(id, known.ID)
			}
		}
	}
	return id
}

// name returns a label's name now, or else the one that the evidence used.
func (m *merge) name(id timeline.LabelID, seen string) string {
	return cmp.Or(m.Labels[id].Name, seen, timeline.UnknownLabelName)
}

func (m *merge) row(e *entry) Row {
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
	r.LabelName = m.name(e.label, r.SeenName)
	if len(e.copies)+len(e.hooks) > 0 {
		m.addImports(&r, e)
	}
	return r
}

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

// firstAt returns the index of the first entry at or after t.
func firstAt(entries []*entry, t time.Time) int {
	i, _ := slices.BinarySearchFunc(entries, t, func(e *entry, t time.Time) int { return e.at.Compare(t) })
	return i
}

// around returns the range of entries within the window of t.
func (m *merge) around(entries []*entry, t time.Time) (lo, hi int) {
	return firstAt(entries, t.Add(-m.window)), firstAt(entries, t.Add(m.window+1))
}

func apart(a, b time.Time) time.Duration { return a.Sub(b).Abs() }

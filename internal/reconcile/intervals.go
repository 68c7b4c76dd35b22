package reconcile

import (
	"cmp"
	"slices"
	"time"

	"labeltrail/internal/timeline"
)

// interval is a stretch for which a label was on, in terms of entries.
type interval struct {
	label   timeline.LabelID
	credits []credit // the first is its start
	removal *entry
	reason  timeline.EndReason // empty while the label is on
	end     time.Time
	// Each of these is zero unless that end is a guess.
	earliestStart, earliestEnd time.Time
	name                       string // the label's, in the evidence that first showed it on with no add
}

// credit says who is credited with a label from a time on.
type credit struct {
	from  time.Time
	add   *entry // nil if nobody is
	byAdd bool   // that add is what happened at from

	pushedSince timeline.Maybe
}

func (i *interval) lastCredit() credit { return i.credits[len(i.credits)-1] }

// replay is the one definition of when a label is on. It goes through a label's rows and
// what reads showed of it, oldest first. Rows turn the label on and off; a read that
// disagrees with them wins, and the moment of that change is a guess.
type replay struct {
	*derivation
	rows  []*entry
	next  int    // the first of rows not yet replayed
	last  *entry // the last replayed that counts
	event *entry // the last replayed event, by the provider's order

	done []interval
	on   *interval             // nil while the label is off
	sure time.Time             // the last moment at which it was surely so
	seen *timeline.Observation // the read that gave sure, if one did
	used []timeline.Observation
}

// intervals returns every label's intervals, and the observations that bound their guesses.
func (d *derivation) intervals() (all []interval, used []timeline.Observation) {
	for _, h := range d.histories {
		r := replay{derivation: d, rows: h.rows, sure: d.CreatedAt, done: all, used: used}
		if h.label == 0 {
			r.runUnnamed()
		} else {
			r.run(h.label)
		}
		all, used = r.done, r.used
	}
	d.notePushes(all)
	return all, used
}

func (r *replay) run(label timeline.LabelID) {
	for _, o := range r.observations(label) {
		if n := r.reflected(o); r.isLastRead(o) || !predatesBackdated(o, r.rows[:n]) {
			r.advance(n)
			r.observe(o)
		}
	}
	r.advance(len(r.rows))
	if r.on != nil && r.Gone != "" {
		if r.Read == nil {
			r.sure = r.GoneAt // only a webhook can have told of it
		}
		r.endEstimated(timeline.TargetGone, r.GoneAt)
	}
	if r.on != nil {
		r.done = append(r.done, *r.on)
	}
}

// observations returns what the reads showed of a label, oldest first.
func (d *derivation) observations(label timeline.LabelID) (found []timeline.Observation) {
	for _, o := range d.Observations {
		if o.Label == label {
			found = append(found, o)
		}
	}
	if d.Read != nil {
		found = append(found, observe(d.Read, label, d.Labels.Name(label, "")))
	}
	slices.SortStableFunc(found, func(a, b timeline.Observation) int { return a.At.Compare(b.At) })
	return slices.CompactFunc(found, func(a, b timeline.Observation) bool { return a.At.Equal(b.At) })
}

func observe(read *timeline.Read, label timeline.LabelID, name string) timeline.Observation {
	return timeline.Observation{Label: label, Name: name, On: read.HasLabel(label), At: read.BeganAt, Through: read.Through}
}

// reflected returns how many of the rows lie before an observation: up to the last event
// that its read took in. A provisional row after that is news to the read, whatever its time.
func (r *replay) reflected(o timeline.Observation) int {
	read := timeline.Read{BeganAt: o.At, Through: o.Through}
	n := len(r.rows)
	for n > r.next && (r.rows[n-1].state != timeline.Confirmed || isAfter(&read, r.rows[n-1])) {
		n--
	}
	return n
}

// isAfter reports whether a read's labels predate an event. An old event that the read
// did not reach is one that the provider has hidden, not a newer one.
func isAfter(read *timeline.Read, e *entry) bool {
	return e.seq > read.Through && e.at.After(read.BeganAt.Add(-timeline.Lag))
}

func (r *replay) isLastRead(o timeline.Observation) bool {
	return r.Read == nil || !o.At.Before(r.Read.BeganAt)
}

// predatesBackdated reports whether an observation is just what the events that its read listed
// would leave, while some that came afterwards are dated before it. Such a read missed
// backdated events, and is ignored.
func predatesBackdated(o timeline.Observation, before []*entry) bool {
	on, backdated := false, false
	for _, e := range before {
		switch {
		case e.event == nil:
		case e.seq > o.Through:
			backdated = true
		default:
			on = e.action == timeline.Labeled
		}
	}
	return backdated && on == o.On
}

// advance replays the rows up to an index.
func (r *replay) advance(to int) {
	for ; r.next < to; r.next++ {
		e := r.rows[r.next]
		switch {
		case e.state == timeline.Unconfirmed:
			continue
		case e.action == timeline.Labeled:
			r.add(e)
		default:
			r.remove(e)
		}
		r.last, r.sure, r.seen = e, e.at, nil
		if e.event != nil && (r.event == nil || e.seq >= r.event.seq) {
			r.event = e
		}
	}
}

func (r *replay) add(e *entry) {
	if r.on == nil {
		r.on = &interval{label: e.label}
	}
	r.on.credits = append(r.on.credits, credit{from: r.inOrder(e.at, e.label), add: e, byAdd: true})
}

func (r *replay) remove(e *entry) {
	if r.on == nil {
		// Providers record some removals twice, and a webhook can come twice.
		if r.last != nil && r.last.action == timeline.Unlabeled && r.inWindow(r.last.at, e.at) && r.unconfirmedAdd(e.at) == nil {
			return
		}
		r.startEstimated(e.label, e.row.SeenName, e.at, nil)
	}
	r.on.removal, r.on.reason, r.on.end = e, timeline.Removed, r.inOrder(e.at, e.label)
	r.done, r.on = append(r.done, *r.on), nil
}

// inOrder keeps a label's times from running backwards where clocks disagree.
func (r *replay) inOrder(t time.Time, label timeline.LabelID) time.Time {
	if r.on != nil && len(r.on.credits) > 0 {
		return later(t, r.on.lastCredit().from)
	}
	if n := len(r.done); n > 0 && r.done[n-1].label == label {
		return later(t, r.done[n-1].end)
	}
	return t
}

func (r *replay) observe(o timeline.Observation) {
	switch {
	case o.On == (r.on != nil):
		// GitLab lets owners backdate events, so the last add in time need not be the last made.
		if add := r.lastAdd(); o.On && add != nil && r.last.event != nil && add != r.last && add != r.on.lastCredit().add {
			r.on.credits = append(r.on.credits, credit{from: r.on.lastCredit().from, add: add})
		}
	case r.explainedByNextRow(o), r.mayLag(o) && !r.isLastRead(o):
		return
	case o.On:
		r.keep(o)
		r.startEstimated(o.Label, o.Name, o.At, r.lastAdd())
	case r.Gone != "" && !o.At.Before(r.GoneAt):
		return
	default:
		r.keep(o)
		r.endEstimated(timeline.Lapsed, o.At)
	}
	r.sure, r.seen = later(r.sure, o.At), &o
}

// mayLag reports whether a read's labels may only have lagged behind the last row. It then
// decides the present while it is the last read, and nothing afterwards.
func (r *replay) mayLag(o timeline.Observation) bool {
	return r.last != nil && o.At.Before(r.last.at.Add(timeline.Lag))
}

func (r *replay) keep(o timeline.Observation) {
	if !r.mayLag(o) {
		r.used = append(r.used, o)
	}
}

// lastAdd returns the last event if it is an add.
func (r *replay) lastAdd() *entry {
	if r.event == nil || r.event.action != timeline.Labeled {
		return nil
	}
	return r.event
}

// explainedByNextRow reports whether a read already showed the effect of the next action.
// Its labels can run ahead of its timeline.
func (r *replay) explainedByNextRow(o timeline.Observation) bool {
	for _, e := range r.rows[r.next:] {
		if e.state != timeline.Unconfirmed {
			return (e.action == timeline.Labeled) == o.On && e.at.Before(o.At.Add(timeline.Lag))
		}
	}
	return false
}

// startEstimated begins an interval for a label that is on at a time, though no row has put it on.
// An unconfirmed add gets the credit if there is one, and else add does.
func (r *replay) startEstimated(label timeline.LabelID, name string, at time.Time, add *entry) {
	unconfirmed := r.unconfirmedAdd(at)
	// One read that missed the label is likelier than two changes with no event.
	if n := len(r.done) - 1; n >= 0 && r.done[n].label == label && r.done[n].reason == timeline.Lapsed &&
		(unconfirmed == nil || unconfirmed.at.Before(r.done[n].end)) {
		r.on, r.done = new(r.done[n]), r.done[:n]
		r.on.reason, r.on.end, r.on.earliestEnd = "", time.Time{}, time.Time{}
		return
	}
	if unconfirmed != nil {
		start := r.inOrder(unconfirmed.at, label)
		r.on = &interval{label: label, credits: []credit{{from: start, add: unconfirmed, byAdd: true}}, earliestStart: start}
		return
	}
	r.keepBound()
	start := r.inOrder(at, label)
	earliest := earlier(cmp.Or(r.sure, start), start)
	r.on = &interval{label: label, name: name, credits: []credit{{from: start, add: add}}, earliestStart: earliest}
}

// unconfirmedAdd returns the newest unconfirmed add since the last row that counts, up to about a time.
func (r *replay) unconfirmedAdd(by time.Time) (found *entry) {
	i := r.next
	for i > 0 && r.rows[i-1] != r.last {
		i--
	}
	for _, e := range r.rows[i:] {
		if e.state != timeline.Unconfirmed || e.at.After(by.Add(timeline.Lag)) {
			break
		}
		if e.action == timeline.Labeled && !r.hasCredit(e) {
			found = e
		}
	}
	return found
}

func (r *replay) hasCredit(e *entry) bool {
	return len(r.done) > 0 && r.done[len(r.done)-1].lastCredit().add == e
}

// endEstimated ends the interval of a label that is off at a time, though no row has taken it off.
func (r *replay) endEstimated(reason timeline.EndReason, at time.Time) {
	r.keepBound()
	i := r.on
	i.reason, i.end = reason, r.inOrder(at, i.label)
	i.earliestEnd = earlier(r.inOrder(r.sure, i.label), i.end)
	r.done, r.on = append(r.done, *i), nil
}

func (r *replay) keepBound() {
	if r.seen != nil {
		r.used = append(r.used, *r.seen)
	}
}

// runUnnamed replays the events that name no label, as GitLab lists those of deleted ones.
// Several such labels can be on at once, and all had gone by the read that listed them.
func (r *replay) runUnnamed() {
	var on []*entry
	end := func(add *entry, reason timeline.EndReason, at time.Time, removal *entry, sure bool) {
		i := interval{credits: []credit{{from: add.at, add: add, byAdd: true}}, removal: removal, reason: reason, end: later(at, add.at)}
		if !sure {
			i.earliestEnd = add.at
		}
		r.done = append(r.done, i)
	}
	observations := r.observations(0)
	for n, o := range observations {
		to := r.reflected(o)
		if n == len(observations)-1 {
			to = len(r.rows)
		}
		for ; r.next < to; r.next++ {
			switch e := r.rows[r.next]; {
			case e.state != timeline.Confirmed:
			case e.action == timeline.Labeled:
				on = append(on, e)
			case len(on) > 0: // which of several it was, nothing tells
				end(on[0], timeline.Removed, e.at, e, len(on) == 1)
				on = on[1:]
			}
		}
		if len(on) > 0 {
			r.used = append(r.used, o)
		}
		for _, add := range on {
			end(add, timeline.LabelDeleted, o.At, nil, false)
		}
		on = nil
	}
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

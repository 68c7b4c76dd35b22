package reconcile

import (
	"cmp"
	"slices"
	"time"

	"labeltrail/internal/reconcile/match"
	"labeltrail/internal/timeline"
)

// A state is to a target as a label is: one action turns it on, another turns it off, and
// each is told of by a webhook and by the timeline. So each has a history, and is paired alike.
type stateKind struct{ on, off timeline.Action }

var (
	closedState = stateKind{timeline.Close, timeline.Reopen}
	mergedState = stateKind{on: timeline.Merge}
	draftState  = stateKind{timeline.Draft, timeline.Ready}
)

// life derives a target's state changes, and from them and its description where it stands.
func (d *derivation) life() (timeline.Life, []timeline.StateChange) {
	life := timeline.Life{Status: d.Status, Draft: d.Draft}
	// GitLab keeps no event for a draft change, so no read would ever merge a repeated hook.
	drafts := slices.CompactFunc(d.stateChanges(draftState, timeline.AllStates), func(a, b timeline.StateChange) bool {
		return a.State == timeline.Provisional && b.State == a.State && a.Action == b.Action && a.Actor == b.Actor && a.At.Equal(b.At)
	})
	if last := lastCounted(drafts); last != nil && !d.describedAfter(last) {
		life.Draft = last.Action == timeline.Draft
	}
	closes := d.stateChanges(closedState, timeline.ClosesOnly)
	for _, at := range d.EarlierCloses {
		closes = d.withClose(closes, at)
	}
	merges := d.stateChanges(mergedState, timeline.ClosesOnly)
	onlyDescribed := d.Status == timeline.Merged && lastCounted(merges) == nil
	if onlyDescribed {
		merges = d.withInferred(merges, timeline.Merge, cmp.Or(d.MergedAt, d.ClosedAt, d.UpdatedAt))
	}
	if merge := lastCounted(merges); merge != nil {
		life.Status, life.MergedAt, life.MergedBy = timeline.Merged, cmp.Or(d.MergedAt, merge.At), d.MergedBy.Or(merge.Actor)
		if life.ClosedAt = life.MergedAt; d.Status == timeline.Merged {
			life.ClosedAt = cmp.Or(d.ClosedAt, life.MergedAt)
		}
		closes = withoutCloseOfMerge(closes, merge.At)
	} else {
		closes = d.withDescribedState(closes)
		life.Status, life.ClosedAt = d.closedOrOpen(closes)
	}
	changes := slices.Concat(drafts, closes, merges)
	slices.SortStableFunc(changes, byTime)
	d.findClosers(changes)
	for i := range changes {
		changes[i].Seq = int64(i)
	}
	d.dateCloses(changes, life)
	life.Closed = closedPeriods(changes)
	if n := len(life.Closed) - 1; onlyDescribed && n >= 0 && life.Closed[n].From.Equal(life.MergedAt) {
		life.Closed[n].From = later(life.MergedAt, life.ClosedAt) // as for any close with no event
	}
	return life, changes
}

// stateChanges pairs the reports of one state. Only a read that lists that much covers them.
func (d *derivation) stateChanges(kind stateKind, listed timeline.StateHistory) (changes []timeline.StateChange) {
	h := &history{on: kind.on, off: kind.off}
	for _, r := range d.States {
		switch action := r.Action; {
		case action != h.on && action != h.off, r.FromTimeline() && d.isInherited(r.At):
		case r.FromTimeline():
			h.events = append(h.events, new(eventEntry(&timeline.Event{ID: r.ID, Order: r.Order, Action: action, Actor: r.Actor, At: r.At})))
		default:
			h.unpaired = append(h.unpaired, &timeline.Sighting{ID: r.ID, Action: action, Actor: r.Actor, At: r.At, ReceivedAt: r.ReceivedAt})
		}
	}
	if len(h.events)+len(h.unpaired) == 0 {
		return nil
	}
	slices.SortFunc(h.events, (*entry).compare)
	state := &derivation{window: d.window, histories: []*history{h}}
	if d.Read != nil && (d.Read.States == listed || d.Read.States == timeline.AllStates) {
		state.Read = &timeline.Read{BeganAt: d.Read.BeganAt}
	}
	if kind == closedState {
		state.histories = append(state.histories, d.splitAtTimelinesEnd(h))
	}
	state.pair()
	entries := state.ordered()
	for _, e := range entries {
		change := d.explain(timeline.StateChange{Action: e.action, Actor: e.actor, At: e.at, State: e.state}, e)
		if e.event != nil && e.event.ID > 0 && d.Read != nil && d.Read.States == timeline.AllStates {
			change.Order = e.seq
		}
		changes = append(changes, change)
	}
	d.stateRead = soonest(d.stateRead, state.nextRead(slices.DeleteFunc(entries, func(e *entry) bool { return e.sighting == nil })))
	return changes
}

// splitAtTimelinesEnd takes out the webhooks that undo a timeline's last close or reopening,
// if the target's description says that it was undone. They tell of a change that the timeline
// lacks, and so belong to none of its events.
//
//	events reopened 800?, closed 850A; sighting reopened 900A; described as open: a third change
func (d *derivation) splitAtTimelinesEnd(h *history) *history {
	unlisted := &history{on: h.on, off: h.off}
	if len(h.events) == 0 {
		return unlisted
	}
	last := h.events[len(h.events)-1]
	undone := (last.action == h.on && d.Status == timeline.Open) || (last.action == h.off && d.Status == timeline.Closed)
	h.unpaired = slices.DeleteFunc(h.unpaired, func(s *timeline.Sighting) bool {
		undoes := undone && s.Action != last.action && !isAhead(s.At, s.ReceivedAt) && s.At.After(last.at.Add(match.UsualSkew))
		if undoes {
			unlisted.unpaired = append(unlisted.unpaired, s)
		}
		return undoes
	})
	return unlisted
}

func byTime(a, b timeline.StateChange) int { return a.At.Compare(b.At) }

func lastCounted(changes []timeline.StateChange) *timeline.StateChange {
	for i := len(changes) - 1; i >= 0; i-- {
		if changes[i].State != timeline.Unconfirmed {
			return &changes[i]
		}
	}
	return nil
}

// describedAfter reports whether the target's description is newer than a change. Within one
// instant, webhooks' descriptions have no order, while their actions do.
func (d *derivation) describedAfter(c *timeline.StateChange) bool {
	return d.UpdatedAt.After(c.At) || (d.UpdatedAt.Equal(c.At) && c.State == timeline.Confirmed)
}

// withDescribedState adds the close or reopening that only the description tells of.
func (d *derivation) withDescribedState(closes []timeline.StateChange) []timeline.StateChange {
	last := lastCounted(closes)
	isClosed := last != nil && last.Action == timeline.Close
	switch {
	case last != nil && !d.describedAfter(last):
	case d.Status == timeline.Open && isClosed && closes[len(closes)-1].Action == timeline.Reopen:
		// The timeline lacks the reopening, but a webhook gave its time.
		return d.withInferred(closes, timeline.Reopen, closes[len(closes)-1].At)
	case d.Status == timeline.Closed && !isClosed && d.ClosedAt.IsZero():
		return d.withGuessed(closes, timeline.Close, d.UpdatedAt, last)
	case d.Status == timeline.Closed && last == nil:
		return d.withInferred(closes, timeline.Close, d.ClosedAt)
	case d.Status == timeline.Closed && !isClosed:
		return d.withInferred(closes, timeline.Close, later(d.ClosedAt, last.At))
	case d.Status == timeline.Open && isClosed && d.Read != nil && d.Read.States != timeline.NoStates && d.Read.BeganAt.After(d.UpdatedAt):
		// The timeline lacks the reopening for good, and the last update keeps moving.
		return d.withGuessed(closes, timeline.Reopen, last.At, last)
	case d.Status == timeline.Open && isClosed:
		return d.withGuessed(closes, timeline.Reopen, d.UpdatedAt, last)
	}
	return closes
}

// withClose adds a close that an older description gave, unless a change accounts for it.
func (d *derivation) withClose(closes []timeline.StateChange, at time.Time) []timeline.StateChange {
	i := firstChangeAfter(closes, at)
	if last := lastCounted(closes[:i]); last != nil && last.Action == timeline.Close {
		return closes
	}
	for _, c := range closes {
		if c.State != timeline.Unconfirmed && c.Action == timeline.Close && d.inWindow(c.At, at) {
			return closes
		}
	}
	return beforeItsReopening(d.withInferred(closes, timeline.Close, at), at)
}

// beforeItsReopening moves an instant's last change, a close, ahead of a reopening of that
// instant which would otherwise have found the target open.
func beforeItsReopening(closes []timeline.StateChange, at time.Time) []timeline.StateChange {
	last := firstChangeAfter(closes, at) - 1
	for i := firstChangeAfter(closes, at.Add(-1)); i < last; i++ {
		before := lastCounted(closes[:i])
		if closes[i].Action == timeline.Reopen && closes[i].State != timeline.Unconfirmed && (before == nil || before.Action == timeline.Reopen) {
			moved := closes[last]
			return slices.Insert(slices.Delete(closes, last, last+1), i, moved)
		}
	}
	return closes
}

// withInferred adds a change that a description proves and no event shows. It takes the place
// and the actor of an unconfirmed one that fits.
func (d *derivation) withInferred(changes []timeline.StateChange, action timeline.Action, at time.Time) []timeline.StateChange {
	if at.IsZero() {
		return changes
	}
	inferred := timeline.StateChange{Action: action, At: at, State: timeline.Provisional}
	if d.Read != nil && d.Read.BeganAt.After(at) {
		inferred.State = timeline.Confirmed
	}
	if i := slices.IndexFunc(changes, func(c timeline.StateChange) bool {
		return c.State == timeline.Unconfirmed && c.Action == action && d.inWindow(c.At, at)
	}); i >= 0 {
		inferred.Actor = changes[i].Actor
		changes = slices.Delete(changes, i, i+1)
	}
	return slices.Insert(changes, firstChangeAfter(changes, at), inferred)
}

// withGuessed is withInferred for a change that nothing dates. It came after the last one, if
// there is one, and by the time of the description.
func (d *derivation) withGuessed(changes []timeline.StateChange, action timeline.Action, at time.Time, last *timeline.StateChange) []timeline.StateChange {
	if at.IsZero() {
		return changes
	}
	earliest := earlier(cmp.Or(d.CreatedAt, at), at)
	if last != nil {
		earliest = last.At
	}
	changes = d.withInferred(changes, action, at)
	guess := &changes[firstChangeAfter(changes, at)-1]
	guess.Earliest, guess.Latest = earliest, d.UpdatedAt
	return changes
}

func firstChangeAfter(changes []timeline.StateChange, at time.Time) int {
	i, _ := slices.BinarySearchFunc(changes, at.Add(1), func(c timeline.StateChange, t time.Time) int { return c.At.Compare(t) })
	return i
}

// withoutCloseOfMerge drops the close that GitHub records beside each merge.
func withoutCloseOfMerge(closes []timeline.StateChange, merge time.Time) []timeline.StateChange {
	for n := len(closes); n > 0 && closes[n-1].Action == timeline.Close && !closes[n-1].At.Before(merge.Add(-match.UsualSkew)); n-- {
		closes = closes[:n-1]
	}
	return closes
}

// closedOrOpen returns the status of an unmerged target, and the time of the close that stands.
func (d *derivation) closedOrOpen(closes []timeline.StateChange) (timeline.Status, time.Time) {
	switch last := lastCounted(closes); {
	case last == nil:
		return d.Status, time.Time{}
	case last.Action == timeline.Reopen:
		return timeline.Open, time.Time{}
	case d.Status == timeline.Closed && !d.ClosedAt.IsZero() && (d.describedAfter(last) || d.inWindow(d.ClosedAt, last.At)):
		return timeline.Closed, d.ClosedAt // the provider's own figure, which its event can trail by a second
	default:
		return timeline.Closed, last.At
	}
}

func closedPeriods(changes []timeline.StateChange) (periods []timeline.Period) {
	closed := false
	for _, c := range changes {
		switch n := len(periods) - 1; {
		case c.State == timeline.Unconfirmed:
		case (c.Action == timeline.Close || c.Action == timeline.Merge) && !closed:
			if closed = true; n >= 0 && periods[n].Until.Equal(c.At) {
				periods[n].Until = time.Time{}
			} else {
				periods = append(periods, timeline.Period{From: c.At})
			}
		case c.Action == timeline.Reopen && closed:
			if closed, periods[n].Until = false, c.At; c.At.Equal(periods[n].From) {
				periods = periods[:n]
			}
		}
		if c.Action == timeline.Merge && closed && c.State != timeline.Unconfirmed {
			break // nothing reopens it
		}
	}
	return periods
}

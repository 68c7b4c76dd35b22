package reconcile

import (
	"cmp"
	"slices"
	"time"

	"labeltrail/internal/timeline"
)

// AddRead takes in a fetch of the target, begun at a time. No event is ever dropped. The read
// that began last decides the present, and an earlier one bounds guesses, whichever is stored first.
func (r *Record) AddRead(snap *timeline.Snapshot, began, now time.Time) {
	isLast := r.isLastRead(began)
	r.addEvents(snap.Events, isLast)
	r.addStateEvents(snap.States, isLast)
	r.addDetails(snap, began, isLast)
	read := &timeline.Read{BeganAt: began, Through: snap.Through, States: snap.StateHistory, Labels: make([]timeline.LabelID, len(snap.Labels))}
	for i, l := range snap.Labels {
		read.Labels[i] = l.ID
	}
	if !isLast {
		if r.earlier = append(r.earlier, read); snap.UpdatedAt.Before(r.UpdatedAt) {
			r.describe(snap.Target)
		}
		return
	}
	if r.describeByRead(snap.Target, began); r.Read != nil {
		r.earlier = append(r.earlier, r.Read)
	}
	if r.Read = read; began.After(r.HiddenAt) {
		r.HiddenAt = time.Time{}
	}
	if !r.MovedInAt.IsZero() && r.CameWith == nil {
		r.CameWith = make(map[timeline.LabelID]string, len(snap.Labels))
		for _, l := range snap.Labels {
			r.CameWith[l.ID] = l.Name
		}
	}
	if r.clearMark(began, now); snap.Settled {
		r.SettledAt = snap.UpdatedAt
	}
	if outranked := !snap.UpdatedAt.IsZero() && snap.UpdatedAt.Before(r.UpdatedAt); outranked && (snap.Status != r.Status || snap.Draft != r.Draft) {
		// Either the API lags, or a payload was dated late. A read that covers the payload will tell.
		r.DueAt = soonest(r.DueAt, r.UpdatedAt.Add(timeline.Lag+time.Second))
	}
	switch {
	case snap.Gone != "":
		r.setGone(snap.Gone, now)
	case (r.Gone == timeline.Missing && began.After(r.GoneAt)) || began.After(r.GoneAt.Add(timeline.Lag)):
		r.Gone, r.GoneAt, r.MovedTo = "", time.Time{}, ""
	}
}

// AddAbsence takes in a read that could not show the target. With no gone, it is only hidden for now.
func (r *Record) AddAbsence(gone timeline.Gone, began, now time.Time) {
	if !r.isLastRead(began) {
		return
	}
	r.clearMark(began, now)
	switch {
	case gone == "":
		r.HiddenAt = later(r.HiddenAt, began)
	case gone == timeline.Missing && r.Read == nil && began.Before(r.MarkedAt.Add(timeline.Lag)):
		// A target so new that the API may not show it yet.
		r.DueAt = soonest(r.DueAt, began.Add(max(debounce, began.Sub(r.MarkedAt))))
	default:
		r.setGone(gone, now)
	}
}

func (r *Record) isLastRead(began time.Time) bool {
	return r.Read == nil || began.After(r.Read.BeganAt)
}

// clearMark ends the wait for a read, unless the target was marked while this one ran.
func (r *Record) clearMark(began, now time.Time) {
	r.DueAt, r.SettledAt, r.Failures = time.Time{}, time.Time{}, 0
	if !r.MarkedAt.Before(began) {
		r.DueAt = now.Add(debounce)
	}
}

func (r *Record) addEvents(events []timeline.Event, isLast bool) {
	stored := len(r.Events)
	index := make(map[int64]int, stored+len(events))
	for i, e := range r.Events {
		index[e.ID] = i
	}
	r.Events = slices.Grow(r.Events, len(events))
	for _, e := range events {
		e.At, e.Label = storable(e.At), timeline.Label{ID: e.Label.ID, Name: e.Label.Name}
		i, known := index[e.ID]
		if !known && e.ID < 0 {
			// An id that holds no number cannot be recognised in a new spelling. It is the
			// stored event of the same second, label and action that this read lacks.
			i = slices.IndexFunc(r.Events[:stored], func(old timeline.Event) bool {
				_, unclaimed := index[old.ID]
				return unclaimed && old.At.Equal(e.At) && old.Action == e.Action && old.Label.ID == e.Label.ID &&
					!slices.ContainsFunc(events, func(o timeline.Event) bool { return o.ID == old.ID })
			})
			if known = i >= 0; known {
				delete(index, r.Events[i].ID)
			}
		}
		if !known {
			index[e.ID] = len(r.Events)
			r.Events = append(r.Events, e)
		} else if i < stored {
			updateEvent(&r.Events[i], e, isLast)
		}
	}
}

// updateEvent takes in what another read says of a stored event. Nothing known is replaced
// by an unknown. The node id stays as first spelt, since other programs may hold it.
func updateEvent(old *timeline.Event, e timeline.Event, isLast bool) {
	old.Actor = updatedActor(old.Actor, e.Actor, isLast)
	if e.Label.ID != 0 && e.Label.ID != old.Label.ID && (isLast || old.Label.ID == 0) {
		old.Label = e.Label
	}
	if isLast {
		old.Action, old.At = e.Action, e.At
	}
}

func updatedActor(old, read timeline.Actor, isLast bool) timeline.Actor {
	if old = old.Or(read); isLast {
		return read.Or(old)
	}
	return old
}

func (r *Record) addStateEvents(events []timeline.StateReport, isLast bool) {
	index := make(map[int64]int, len(r.States))
	for i, s := range r.States {
		index[s.ID] = i
	}
	for _, e := range events {
		e.At = storable(e.At)
		i, known := index[e.ID]
		if !known && e.ID < 0 { // as for a label event, in a new spelling
			i = slices.IndexFunc(r.States, func(old timeline.StateReport) bool {
				return old.FromTimeline() && old.Action == e.Action && old.At.Equal(e.At) &&
					!slices.ContainsFunc(events, func(o timeline.StateReport) bool { return o.ID == old.ID })
			})
			known = i >= 0
		}
		if known {
			r.States[i].Actor, r.States[i].Reason = updatedActor(r.States[i].Actor, e.Actor, isLast), cmp.Or(r.States[i].Reason, e.Reason)
		} else {
			index[e.ID], r.States = len(r.States), append(r.States, e)
		}
	}
}

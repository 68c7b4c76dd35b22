package reconcile

import (
	"slices"

	"labeltrail/internal/timeline"
)

// Rows without an event sort after, or else before, every event of the same instant.
const (
	seqAfterEvents  = 1 << 62
	seqBeforeEvents = -1 << 62
	seqImports      = 1 << 61 // plus the import's id: a mirror wrote in the order that it saw
)

// order turns the leftover sightings into rows and puts the thread in history order.
func (m *merge) order(t *thread) {
	t.rows = make([]*entry, 0, len(t.events)+len(t.loose))
	on := len(t.events) == 0 && m.shown(t.label)
	add := func(entries []*entry) {
		for _, e := range entries {
			t.rows = append(t.rows, e)
			if e.state != timeline.Unconfirmed {
				on = e.action == timeline.Labeled
			}
		}
	}
	events := t.events
	if len(t.kept) > 0 {
		events = slices.Concat(events, t.kept)
		slices.SortFunc(events, (*entry).compare)
	}
	for loose := t.loose; len(loose) > 0; {
		at, n := loose[0].At, 1
		for n < len(loose) && loose[n].At.Equal(at) {
			n++
		}
		lo, hi := firstAt(events, at), firstAt(events, at.Add(1))
		var replays, fresh []*timeline.Sighting
		for _, s := range loose[:n] {
			// The read showed this very action in this very second, so s is likely
			// a replay of it and must not outlast what followed.
			if !m.mayBeNew(s) && slices.ContainsFunc(events[lo:hi], func(e *entry) bool { return e.action == s.Action }) {
				replays = append(replays, s)
			} else {
				fresh = append(fresh, s)
			}
		}
		add(events[:lo])
		add(m.alternate(t, replays, on, seqBeforeEvents))
		add(events[lo:hi])
		add(m.alternate(t, fresh, on, seqAfterEvents))
		events, loose = events[hi:], loose[n:]
	}
	add(events)
}

// alternate orders sightings of one instant by what the label's state allows: it is
// added only when off, and removed only when on.
func (m *merge) alternate(t *thread, sightings []*timeline.Sighting, on bool, seq int64) []*entry {
	entries := make([]*entry, 0, len(sightings))
	oneWay := !slices.ContainsFunc(sightings, func(s *timeline.Sighting) bool { return s.Action != sightings[0].Action })
	for len(sightings) > 0 {
		i := max(0, slices.IndexFunc(sightings, func(s *timeline.Sighting) bool { return (s.Action == timeline.Labeled) != on }))
		s := sightings[i]
		sightings = slices.Delete(sightings, i, i+1)
		e := &entry{sighting: s, label: t.label, action: s.Action, at: s.At, seq: seq + int64(len(entries)), state: timeline.Provisional, actor: s.Actor}
		if m.Read.Covers(*s) {
			// With nothing between them, two that say the same are one webhook under two ids.
			if twin := slices.IndexFunc(entries, func(o *entry) bool { return o.state == timeline.Unconfirmed && o.actor == s.Actor }); twin >= 0 && oneWay {
				entries[twin].repeats = append(entries[twin].repeats, s)
				continue
			}
			e.state = timeline.Unconfirmed
		} else {
			on = s.Action == timeline.Labeled
		}
		entries = append(entries, e)
	}
	return entries
}

func (m *merge) shown(label timeline.LabelID) bool {
	return m.Read != nil && slices.Contains(m.Read.Labels, label)
}

// overtakesRead reports whether the last read's labels predate e. An old event that
// the read did not reach is one that the provider has hidden, not a newer one.
func (m *merge) overtakesRead(e *entry) bool {
	return m.Read == nil || (e.seq > m.Read.Through && e.at.After(m.Read.BeganAt.Add(-timeline.Lag)))
}

func (m *merge) labelStates() []timeline.LabelState {
	var states []timeline.LabelState
	for _, t := range m.threads {
		if t.label == 0 {
			continue
		}
		on, last := m.replay(t)
		state := timeline.LabelState{Label: t.label, On: on, State: timeline.Confirmed}
		if last == nil || last.action != timeline.Labeled {
			if !on {
				continue
			}
			last = m.addBehind(t, last)
		}
		if last != nil {
			state.Actor, state.State, state.Since = last.actor, last.state, last.at
		}
		states = append(states, state)
	}
	return states
}

// replay starts from what the last read showed and applies what is newer. It returns
// whether the label is on, and the last action that counts.
func (m *merge) replay(t *thread) (on bool, last *entry) {
	on = m.shown(t.label)
	for _, e := range t.events {
		if last == nil || e.seq >= last.seq {
			last = e // by the provider's order: GitLab lets owners backdate events
		}
	}
	if last != nil && m.overtakesRead(last) {
		on = last.action == timeline.Labeled
	}
	for _, e := range slices.Backward(t.rows) {
		if e.state == timeline.Confirmed {
			break
		}
		if e.state == timeline.Provisional {
			return e.action == timeline.Labeled, e
		}
	}
	return on, last
}

// addBehind finds who to credit for a label that is on although its last action, if
// any, took it off: the add that came with a move, or the newest unconfirmed one.
func (m *merge) addBehind(t *thread, removal *entry) *entry {
	for _, e := range slices.Backward(t.rows) {
		if e == removal {
			break
		}
		if e.state == timeline.Unconfirmed && e.action == timeline.Labeled {
			return e
		}
	}
	if removal == nil && !m.MovedInAt.IsZero() {
		return m.carriedAdd(t.label)
	}
	return nil
}

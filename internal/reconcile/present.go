package reconcile

import (
	"slices"

	"labeltrail/internal/timeline"
)

// isAfterRead reports whether the last read's labels predate e. An old event that
// the read did not reach is one that the provider has hidden, not a newer one.
func (d *derivation) isAfterRead(e *entry) bool {
	return d.Read == nil || (e.seq > d.Read.Through && e.at.After(d.Read.BeganAt.Add(-timeline.Lag)))
}

func (d *derivation) labelStates() []timeline.LabelState {
	var states []timeline.LabelState
	for _, h := range d.histories {
		if h.label == 0 {
			continue
		}
		on, last := d.replay(h)
		state := timeline.LabelState{Label: h.label, On: on, State: timeline.Confirmed}
		if last == nil || last.action != timeline.Labeled {
			if !on {
				continue
			}
			last = d.creditedAdd(h, last)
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
func (d *derivation) replay(h *labelHistory) (on bool, last *entry) {
	on = d.Read.HasLabel(h.label)
	for _, e := range h.events {
		if last == nil || e.seq >= last.seq {
			last = e // by the provider's order: GitLab lets owners backdate events
		}
	}
	if last != nil && d.isAfterRead(last) {
		on = last.action == timeline.Labeled
	}
	for _, e := range slices.Backward(h.rows) {
		if e.state == timeline.Confirmed {
			break
		}
		if e.state == timeline.Provisional {
			return e.action == timeline.Labeled, e
		}
	}
	return on, last
}

// creditedAdd finds who to credit for a label that is on although its last action, if
// any, took it off: the add that came with a move, or the newest unconfirmed one.
func (d *derivation) creditedAdd(h *labelHistory, removal *entry) *entry {
	for _, e := range slices.Backward(h.rows) {
		if e == removal {
			break
		}
		if e.state == timeline.Unconfirmed && e.action == timeline.Labeled {
			return e
		}
	}
	if removal == nil && !d.MovedInAt.IsZero() {
		return d.carriedAdd(h.label)
	}
	return nil
}

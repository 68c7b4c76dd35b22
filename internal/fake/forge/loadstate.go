package forge

import (
	"cmp"
	"slices"
)

// recordedStates gives the action behind each spelling in a recording's "states".
var recordedStates = map[Action]Action{
	"closed": Closed, "reopened": Reopened, "merged": Merged, "convert_to_draft": Drafted, "ready_for_review": Ready,
}

// loadStates merges a target's recorded state events into its timeline. A close or merge
// that only the target's own times tell of becomes a hidden event, by nobody.
func (w *World) loadStates(t *Target, recorded []recordedEvent) {
	var states []*Event
	var facts TargetFacts
	for _, re := range recorded {
		e := &Event{ID: re.ID, NodeID: re.NodeID, Action: recordedStates[re.Action], Actor: w.loadAccount(re.Actor), At: wholeSecond(re.CreatedAt)}
		e.OfMerge = e.Action == Closed && !facts.MergedAt.IsZero()
		e.Repeat = e.Action == Closed && !e.OfMerge && !facts.ClosedAt.IsZero() || e.Action == Reopened && facts.ClosedAt.IsZero()
		if e.Action == Merged {
			t.MergedBy = e.Actor
		} else if e.Action == Closed && t.Type == Issue {
			e.Reason = Completed
		}
		facts.apply(e)
		states = append(states, e)
	}
	t.Draft, t.ClosedAt = facts.Draft, cmp.Or(t.ClosedAt, t.MergedAt)
	switch {
	case !t.MergedAt.IsZero() && facts.MergedAt.IsZero():
		states = append(states, &Event{ID: w.newID(), Action: Merged, At: t.MergedAt, Hidden: true})
	case !t.ClosedAt.IsZero() && facts.ClosedAt.IsZero():
		states = append(states, &Event{ID: w.newID(), Action: Closed, At: t.ClosedAt, Hidden: true})
	}
	for _, e := range states {
		after := slices.IndexFunc(t.Events, func(o *Event) bool { return cmp.Or(o.At.Compare(e.At), cmp.Compare(o.ID, e.ID)) > 0 })
		if after < 0 {
			after = len(t.Events)
		}
		e.Target, w.events[e.ID] = t, e
		t.Events = slices.Insert(t.Events, after, e)
	}
}

// beganAsDraft reports whether the first draft change made the target ready.
func (t *Target) beganAsDraft() bool {
	i := slices.IndexFunc(t.Events, func(e *Event) bool { return e.Action == Drafted || e.Action == Ready })
	return i >= 0 && t.Events[i].Action == Ready
}

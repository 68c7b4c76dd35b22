package gitlab

import (
	"cmp"
	"context"
	"slices"

	"labeltrail/internal/timeline"
)

type stateEvent struct {
	ID        int64  `json:"id"`
	User      user   `json:"user"`
	State     string `json:"state"`
	CreatedAt string `json:"created_at"`
}

// stateActions leaves out "locked", which a merge request is while it is being merged.
var stateActions = map[string]timeline.StateAction{
	"closed": timeline.Close, "reopened": timeline.Reopen, "opened": timeline.Reopen, "merged": timeline.Merge,
}

// mayHaveStateHistory reports whether state events are worth a request. A reopening leaves
// no trace on the item but a later updated_at.
func mayHaveStateHistory(t timeline.Target) bool {
	return t.Status != timeline.Open || !t.UpdatedAt.Equal(t.CreatedAt)
}

// states returns all of a target's closes, reopenings and merges, by id. GitLab keeps no
// event for a draft change.
func (r *reader) states(ctx context.Context, t timeline.Target) ([]timeline.StateReport, error) {
	if !mayHaveStateHistory(t) {
		return nil, nil
	}
	listed, path, err := listEvents[stateEvent](ctx, r, t.TargetKey, "state")
	if err != nil {
		return nil, err
	}
	var states []timeline.StateReport
	for _, e := range listed {
		s := timeline.StateReport{ID: e.ID, Order: e.ID, Action: stateActions[e.State], Actor: e.User.actor(), At: parseTime(e.CreatedAt)}
		if s.ID <= 0 || s.At.IsZero() {
			return nil, r.garbled(path)
		}
		if s.Action != "" {
			states = append(states, s)
		}
	}
	slices.SortFunc(states, func(a, b timeline.StateReport) int { return cmp.Compare(a.ID, b.ID) })
	return slices.Compact(states), nil
}

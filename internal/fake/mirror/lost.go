package mirror

import (
	"slices"
	"time"

	"labeltrail/internal/fake/forge"
)

// Lost returns the actions that had a row, and have none among those that stand. Rows of
// the same label, action and actor within a window of each other cannot be told apart, so
// one that is to spare may stand for its neighbour.
func (h History) Lost(stands func(id int64) bool, window time.Duration) []*forge.Event {
	standing := map[*forge.Event]int{}
	var events []*forge.Event
	for _, r := range h.Rows {
		if _, seen := standing[r.Event]; !seen && r.Event != nil {
			standing[r.Event], events = 0, append(events, r.Event)
		}
		if stands(r.ID) {
			standing[r.Event]++
		}
	}
	return slices.DeleteFunc(events, func(e *forge.Event) bool {
		return standing[e] > 0 || slices.ContainsFunc(e.Target.Events, func(o *forge.Event) bool {
			spare := standing[o] > 1 && o.Label == e.Label && o.Action == e.Action && o.Actor == e.Actor && o.At.Sub(e.At).Abs() <= window
			if spare {
				standing[o]--
			}
			return spare
		})
	})
}

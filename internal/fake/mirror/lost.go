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
			spare := standing[o] > 1 && alike(o, e, window)
			if spare {
				standing[o]--
			}
			return spare
		})
	})
}

// LooksLikeRepeat reports whether all that is left of an action is a late webhook, which
// arrived after the same person had done the same with another label of that name.
func (h History) LooksLikeRepeat(e *forge.Event) bool {
	return !slices.ContainsFunc(h.Rows, func(r Row) bool {
		byNamesake := func(o *forge.Event) bool {
			return o.Label != e.Label && o.Action == e.Action && o.Actor == e.Actor && o.At.Before(r.At) && h.wasNamed(o.Label, r.Label)
		}
		return r.Event == e && (r.Kind != LateHook || !slices.ContainsFunc(e.Target.Events, byNamesake))
	})
}

func (h History) wasNamed(label *forge.Label, name string) bool {
	return label.Name == name || slices.ContainsFunc(h.Rows, func(r Row) bool { return r.Event != nil && r.Event.Label == label && r.Label == name })
}

// LooksLikeTwin reports whether an action has only a webhook's row, and a like action in
// the window has only a copy: the two rows are just what one action leaves.
func (h History) LooksLikeTwin(e *forge.Event, window time.Duration) bool {
	has := func(e *forge.Event, kinds ...Kind) bool {
		return slices.ContainsFunc(h.Rows, func(r Row) bool { return r.Event == e && slices.Contains(kinds, r.Kind) })
	}
	return !has(e, Copied) && slices.ContainsFunc(e.Target.Events, func(o *forge.Event) bool {
		return alike(o, e, window) && has(o, Copied) && !has(o, Hook)
	})
}

// alike reports whether two actions' rows cannot be told apart.
func alike(a, b *forge.Event, window time.Duration) bool {
	return a.Label == b.Label && a.Action == b.Action && a.Actor == b.Actor && a.At.Sub(b.At).Abs() <= window
}

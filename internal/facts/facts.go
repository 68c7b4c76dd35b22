// Package facts turns observations into periods. A label's name, an account's role, and a
// repository's owner, default branch and visibility are one kind of thing: a value that is
// seen from time to time. The package is pure, and knows no database, clock or provider.
//
// Why a settled answer stays put: observations are taken oldest first, and the stretch between
// two sightings of the value is decided by those two and the webhooks that arrived between
// them. A webhook that arrives later can name who made a change, and moves nothing.
package facts

import (
	"slices"
	"time"

	"labeltrail/internal/timeline"
)

// Source says how an observation was made.
type Source string

// The sources.
const (
	// Mention is the value in whatever first named the subject. That may be old news, so it
	// comes before every other observation.
	Mention Source = "mention"
	Listing Source = "listing"
	// Notice is a delivery, or a decision of ours, that gives the value at its arrival.
	Notice Source = "notice"
	// Webhook tells of a change from Former to Value. It has no time but its arrival.
	Webhook Source = "webhook"
	// Deletion gives the subject's last value.
	Deletion Source = "deletion"
)

// Observation is what was seen of one value, and when.
type Observation struct {
	Source Source
	At     time.Time
	Until  time.Time // the last of a run of listings that agree; zero if there is only At
	Value  string
	Former string         // of a Webhook
	Actor  timeline.Actor // a Webhook's sender, or the account whose role it is
}

// Basis says how well a period's value is known.
type Basis string

// The bases.
const (
	Observed Basis = "observed" // between two observations that agree, or beside a dated change
	Changing Basis = "changing" // between two that differ, with nothing to date the change
	Assumed  Basis = "assumed"  // before the first
)

// Period is the value from From until just before Until. Either is zero if it is unbounded.
type Period struct {
	From, Until time.Time
	Value       string
	Basis       Basis
	// SeenAt is when the value was last seen before its change. It is zero in an Assumed
	// period, and in the last.
	SeenAt time.Time
}

// History is all that follows from one value's observations. Both lists are oldest first.
type History struct {
	Periods []Period // they cover all time, unless there is no observation
	Changes []Change
}

// Current returns the latest value, or "" if there is none.
func (h History) Current() string {
	if len(h.Periods) == 0 {
		return ""
	}
	return h.Periods[len(h.Periods)-1].Value
}

// KeepOld counts a value until the next is seen.
func KeepOld(old, _ string) string { return old }

// Derive returns the history of one value. Observations of one instant count in the order
// given. whileChanging chooses the value of a Changing period from those on either side.
func Derive(observations []Observation, whileChanging func(old, next string) string) History {
	points := inOrder(observations)
	if len(points) == 0 {
		return History{}
	}
	first := points[0]
	if first.Source == Webhook {
		first.Value = first.Former
	}
	w := walk{value: first.Value, seenAt: first.At}
	var webhooks []Observation
	for _, o := range points {
		if o.Source == Webhook {
			webhooks = append(webhooks, o)
		} else {
			w.closeStretch(webhooks, o)
			webhooks = nil
		}
	}
	w.openStretch(webhooks)
	return History{Periods: periods(first, w.changes, whileChanging), Changes: spreadOut(w.changes)}
}

// inOrder sorts observations by time, with each run of listings as its two ends.
func inOrder(observations []Observation) (points []Observation) {
	for _, o := range observations {
		if points = append(points, o); o.Until.After(o.At) {
			points = append(points, Observation{Source: o.Source, At: o.Until, Value: o.Value})
		}
	}
	slices.SortStableFunc(points, func(a, b Observation) int { return a.At.Compare(b.At) })
	if i := slices.IndexFunc(points, func(o Observation) bool { return o.Source == Mention }); i > 0 {
		mention := points[i]
		mention.At = points[0].At
		points = slices.Insert(slices.Delete(points, i, i+1), 0, mention)
	}
	return points
}

func periods(first Observation, changes []step, whileChanging func(old, next string) string) []Period {
	all := []Period{{Until: first.At, Value: first.Value, Basis: Assumed}}
	from, value := first.At, first.Value
	for _, c := range changes {
		switch {
		case c.inner:
			continue
		case c.dated:
			all = append(all, Period{from, c.At, value, Observed, c.seenAt})
		default:
			all = append(all, Period{from, c.seenAt, value, Observed, c.seenAt}, Period{c.seenAt, c.At, whileChanging(value, c.To), Changing, c.seenAt})
		}
		from, value = c.At, c.To
	}
	return append(all, Period{From: from, Value: value, Basis: Observed})
}

// spreadOut moves changes that were learnt of together a microsecond apart, so that they sort by time.
func spreadOut(steps []step) []Change {
	changes := make([]Change, len(steps))
	for i, s := range slices.Backward(steps) {
		if changes[i] = s.Change; i+1 < len(changes) && !s.At.Before(changes[i+1].At) {
			changes[i].At = changes[i+1].At.Add(-time.Microsecond)
		}
	}
	return changes
}

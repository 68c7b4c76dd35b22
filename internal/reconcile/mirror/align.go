package mirror

import (
	"slices"
	"time"

	"labeltrail/internal/reconcile/match"
	"labeltrail/internal/timeline"
)

// arrival is a hook or a sighting that may be the twin of an entry.
type arrival struct {
	at     time.Time
	action timeline.Action
	actor  timeline.Actor
	known  bool // its action is surely among the entries, unless the natural key folded it
}

func (a arrival) point() match.Point {
	return match.Point{At: a.at, Action: a.action, ActorID: a.actor.ID}
}

// align pairs arrivals with free entries where no read can tell, and returns each one's
// entry or -1. It gives up any pair that could hide a real action or change their order.
func align(arrivals []arrival, entries []*Entry, window time.Duration, free func(*Entry) bool) []int {
	if len(arrivals) == 0 || len(entries) == 0 {
		return slices.Repeat([]int{-1}, len(arrivals))
	}
	taken := match.Assign(match.Points(arrivals, arrival.point),
		match.NewIndex(match.Points(entries, (*Entry).point), window, func(j int) bool { return free(entries[j]) }),
		func(i, j int) (match.Cost, bool) {
			a, e := arrivals[i], entries[j]
			return match.PairCost(true, match.Gap(a.at, e.At)), a.actor.MayBe(e.Actor)
		})
	twins := slices.Repeat([]int{-1}, len(entries))
	for i, j := range taken {
		if j >= 0 {
			twins[j] = i
		}
	}
	var unpaired *arrival // the latest
	for i, j := range taken {
		a := &arrivals[i]
		if j < 0 || crosses(*a, i, j, entries, twins) || overtaken(arrivals[i:], taken[i:], entries[j]) || a.jumps(unpaired, entries[j]) {
			taken[i], unpaired = -1, a
		}
	}
	return taken
}

// jumps reports whether moving a back to e's time would put it before an earlier, different
// arrival, which would then decide the label's state.
func (a *arrival) jumps(earlier *arrival, e *Entry) bool {
	return earlier != nil && !earlier.at.Before(e.At) && (earlier.action != a.action || !earlier.actor.MayBe(a.actor))
}

// crosses reports whether an opposite action lies between arrival i and entry j, so that
// the two may be an action and its repetition. One whose own twin keeps the order does not.
func crosses(a arrival, i, j int, entries []*Entry, twins []int) bool {
	for k := j + 1; k < len(entries) && !entries[k].At.After(a.at); k++ {
		// The natural key folds add, remove, add within one second into the first two.
		folds := entries[k].At.Equal(entries[k-1].At)
		if entries[k].Action != a.action && twins[k] < i && (folds || !a.known) {
			return true
		}
	}
	for k := j - 1; k >= 0 && entries[k].At.After(a.at); k-- {
		if entries[k].Action != a.action && (twins[k] < 0 || twins[k] > i) {
			return true
		}
	}
	return false
}

// overtaken reports whether an opposite action arrives between the first arrival and
// its entry, and has no later entry of its own. The entry is then a repetition.
func overtaken(arrivals []arrival, taken []int, e *Entry) bool {
	for k := 1; k < len(arrivals) && !arrivals[k].at.After(e.At); k++ {
		if arrivals[k].action != e.Action && taken[k] < taken[0] {
			return true
		}
	}
	return false
}

package reconcile

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/timeline"
)

// A label goes on at second 100, as event 5, and the pull request is merged at 500 with the head "final".
func TestPushedSince(t *testing.T) {
	add := timeline.Event{ID: 5, Order: 5, Label: bug, Action: timeline.Labeled, Actor: timeline.Actor{ID: 'A', Login: "A"}, At: sec(100)}
	pull := func(status timeline.Status, updated, closed int, head string) timeline.Target {
		target := described(status, updated, closed)
		target.Type, target.Head = timeline.PR, head
		return target
	}
	// read begins at a second, and shows the pull request as last updated at another.
	read := func(began, updated int, head string, listsAdd bool) step {
		snap := &timeline.Snapshot{Target: pull(timeline.Open, updated, 0, head)}
		if listsAdd {
			snap.Events, snap.Labels, snap.Through = []timeline.Event{add}, []timeline.Label{bug}, add.Order
		}
		return func(r *Record) { r.AddRead(snap, sec(began), sec(began)) }
	}
	hook := func(head string) step {
		return func(r *Record) {
			r.AddDelivery("add", &timeline.TargetChange{Target: pull(timeline.Open, 100, 0, head), Sightings: []timeline.Sighting{
				{Label: bug, Action: timeline.Labeled, Actor: add.Actor, At: add.At, Head: head},
			}}, add.At)
		}
	}
	for name, c := range map[string]struct {
		forced []time.Time
		steps  []step
		want   timeline.Maybe
	}{
		"nothing tells":                         {nil, nil, ""},
		"a forced push before":                  {[]time.Time{sec(99)}, nil, ""},
		"a forced push after":                   {[]time.Time{sec(50), sec(101)}, nil, timeline.Yes},
		"one that brought the head back":        {[]time.Time{sec(101)}, []step{hook("final")}, timeline.Yes},
		"one in that very second":               {[]time.Time{sec(100)}, nil, timeline.Yes},
		"the same, and the webhook came after":  {[]time.Time{sec(100)}, []step{hook("final")}, timeline.No},
		"the webhook has the final head":        {nil, []step{hook("final")}, timeline.No},
		"the webhook has another":               {nil, []step{hook("old"), read(50, 40, "final", false)}, timeline.Yes},
		"a later read has another":              {nil, []step{read(50, 40, "old", false), read(200, 100, "old", true)}, timeline.Yes},
		"a later read has the final head":       {nil, []step{read(200, 100, "final", true)}, ""},
		"an earlier read has the final head":    {nil, []step{read(50, 40, "final", false)}, timeline.No},
		"an earlier read has another":           {nil, []step{read(50, 40, "old", false)}, ""},
		"a later read whose timeline lags":      {nil, []step{read(103, 101, "final", false)}, ""},
		"a later read whose update stood still": {nil, []step{read(103, 90, "final", true)}, ""},
	} {
		last := &timeline.Snapshot{Target: pull(timeline.Merged, 500, 500, "final"), Events: []timeline.Event{add}, Labels: []timeline.Label{bug}, Through: add.Order, ForcedPushes: c.forced}
		steps := append(c.steps, func(r *Record) { r.AddRead(last, sec(900), sec(900)) })
		for seed := range uint64(6) {
			rand.New(rand.NewPCG(seed, 1)).Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
			r := Record{Evidence: timeline.Evidence{Labels: timeline.Labels{bug.ID: bug}}}
			for _, step := range steps {
				step(&r)
			}
			if got := r.Derive(window).Derived().Intervals[0].PushedSince; got != c.want {
				t.Errorf("%s, in order %d: got %q, want %q", name, seed, got, c.want)
			}
		}
	}
}

func TestWhichPullRequestClosedAnIssue(t *testing.T) {
	closeAs := func(id, at int, reason timeline.CloseReason) timeline.StateReport {
		s := stateReport(id, timeline.Close, at)
		s.Reason = reason
		return s
	}
	pull := func(number, merged int, closeID int64) timeline.Closer {
		return timeline.Closer{CloseID: closeID, PullKey: timeline.PullKey{RepoID: 9, Number: int64(number)}, MergedAt: sec(merged)}
	}
	once := []timeline.StateReport{closeAs(1, 100, timeline.Completed)}
	twice := []timeline.StateReport{once[0], stateReport(2, timeline.Reopen, 200), closeAs(3, 300, timeline.Completed)}
	for name, c := range map[string]struct {
		states  []timeline.StateReport
		closers []timeline.Closer
		want    string
	}{
		"named, beside a linked one":     {once, []timeline.Closer{pull(7, 50, 0), pull(8, 100, 1)}, "completed 8"},
		"linked, and then named":         {once, []timeline.Closer{pull(7, 50, 0), pull(8, 100, 0), pull(8, 100, 1)}, "completed 8"},
		"linked":                         {once, []timeline.Closer{pull(7, 50, 0)}, "completed 7"},
		"two linked":                     {once, []timeline.Closer{pull(7, 50, 0), pull(8, 60, 0)}, "completed 0"},
		"merged after the close":         {once, []timeline.Closer{pull(7, 150, 0)}, "completed 0"},
		"merged before the opening":      {once, []timeline.Closer{pull(7, 0, 0)}, "completed 0"},
		"not planned":                    {[]timeline.StateReport{closeAs(1, 100, timeline.NotPlanned)}, []timeline.Closer{pull(7, 50, 0)}, "not_planned 0"},
		"a close that is recorded twice": {[]timeline.StateReport{once[0], closeAs(2, 101, timeline.Completed)}, []timeline.Closer{pull(7, 100, 1)}, "completed 7, completed 7"},
		"closed again by hand":           {twice, []timeline.Closer{pull(7, 50, 0)}, "completed 7, completed 0"},
		"solved again":                   {twice, []timeline.Closer{pull(7, 100, 1), pull(8, 250, 0)}, "completed 7, completed 8"},
	} {
		var r Record
		end := int(c.states[len(c.states)-1].At.Sub(epoch).Seconds())
		r.AddRead(&timeline.Snapshot{Target: described(timeline.Closed, end, end), States: c.states, StateHistory: timeline.AllStates, LinksFollow: true}, sec(900), sec(900))
		if !r.DetailsReadAt.IsZero() {
			t.Errorf("%s: it counts as read before its links have come", name)
		}
		r.AddLinks(c.closers, sec(901))
		var got []string
		for _, s := range r.Derive(window).States {
			if s.Action == timeline.Close {
				got = append(got, fmt.Sprint(s.Reason, " ", s.Closer.Number))
			}
		}
		if strings.Join(got, ", ") != c.want || r.DetailsReadAt.IsZero() {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

package reconcile

import (
	"testing"
	"time"

	"labeltrail/internal/timeline"
)

func TestLateDescriptionOnlyFillsGaps(t *testing.T) {
	closed := timeline.Target{Status: timeline.Closed, Confidential: true, UpdatedAt: sec(9), ClosedAt: sec(9)}
	late := timeline.Target{Status: timeline.Open, Title: "t", Author: timeline.Actor{ID: 1, Login: "a"}, UpdatedAt: sec(8)}
	want := closed
	want.Title, want.Author = late.Title, late.Author
	for _, order := range [][]timeline.Target{{closed, late}, {late, closed}} {
		var r Record
		for _, target := range order {
			r.AddDelivery("id", &timeline.TargetChange{Target: target}, sec(10))
		}
		if r.Target != want {
			t.Errorf("got %+v, want %+v", r.Target, want)
		}
	}
}

// opened delivers the opening hook of a target made at second 1 by A, with the label on it.
func (s *story) opened(id string, now int) *story {
	_, at, actor := action("+1A")
	s.AddDelivery(id, &timeline.TargetChange{Target: s.Target, Sightings: []timeline.Sighting{
		{Label: bug, Action: timeline.Labeled, Actor: actor, At: at, Initial: true},
	}}, sec(now))
	s.last = s.Derive(window)
	return s
}

func TestOpeningHook(t *testing.T) {
	for name, c := range map[string]struct {
		story *story
		want  string
	}{
		"names a hidden actor":            {newStory().act(bug, "+1?").opened("a", 2).read(900, bug), "+1A:c on:A"},
		"also if the read came first":     {newStory().act(bug, "+1?").read(900, bug).opened("a", 2000), "+1A:c on:A"},
		"sent again by the test button":   {newStory().opened("a", 2).opened("b", 2000), "+1A:p on:A"},
		"the same, after a read":          {newStory().act(bug, "+1A").opened("a", 2).read(900, bug).opened("b", 2000), "+1A:c on:A"},
		"listing a label that came after": {newStory().hook(bug, "+20B").opened("b", 2000), "+20B:p on:B"},
		"before a removal and an add":     {newStory().hook(bug, "+5B").hook(bug, "-3B").opened("a", 2000), "+1A:p -3B:p +5B:p on:B"},
	} {
		if got := describe(c.story.last); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestWithOpening(t *testing.T) {
	for events, want := range map[string]bool{"+1A": true, "+3?": false, "+1B": false, "+9A": false} {
		s := newStory()
		s.Author = timeline.Actor{ID: 'A', Login: "A"}
		if got := s.act(bug, events).read(900, bug).last.Derived().Intervals[0].WithOpening; got != want {
			t.Errorf("%s: got %t", events, got)
		}
	}
}

// A payload's time can run a few seconds late, and so outrank a reopening that followed it.
func TestAReadThatIsOutrankedIsMadeAgain(t *testing.T) {
	var r Record
	read := func(began time.Time) string {
		r.AddRead(&timeline.Snapshot{
			Target: described(timeline.Open, 100, 0), Settled: true, StateHistory: timeline.AllStates,
			States: []timeline.StateReport{stateReport(1, timeline.Close, 50), stateReport(2, timeline.Reopen, 100)},
		}, began, began)
		return describeLife(r.Derive(window))
	}
	r.AddDelivery("a", &timeline.TargetChange{Target: described(timeline.Closed, 103, 50)}, sec(99))
	if read(sec(161)); r.DueAt.IsZero() {
		t.Fatal("no further read is due")
	}
	if got, want := read(r.DueAt), "open [50,100) closed:50A:c reopened:100A:c"; got != want || !r.DueAt.IsZero() {
		t.Errorf("got  %s, and a read at %s\nwant %s, and none", got, r.DueAt, want)
	}
}

package reconcile

import (
	"testing"

	"labeltrail/internal/timeline"
)

func TestTwoReadsYieldTheSameWhicheverIsStoredFirst(t *testing.T) {
	shown := [][]timeline.Label{nil, {bug}}
	for _, events := range []string{"", "+10A", "+10A -20B", "-20B"} {
		for _, between := range []string{"", "+1500A", "-1500B"} {
			for i := range 4 {
				stored := func(order ...int) string {
					s := newStory().act(bug, events)
					snapshot := func(on []timeline.Label) *timeline.Snapshot {
						return &timeline.Snapshot{Target: s.Target, Events: s.events, Labels: on, Through: int64(len(s.events))}
					}
					reads := []*timeline.Snapshot{snapshot(shown[i%2]), nil}
					s.act(bug, between)
					reads[1] = snapshot(shown[i/2])
					for _, n := range order {
						s.AddRead(reads[n], sec(1000*(n+1)), sec(3000))
						s.Derive(window)
					}
					return describeIntervals(s.Derive(window)) // from what is kept
				}
				if want, got := stored(0, 1), stored(1, 0); got != want {
					t.Errorf("%q, a read that shows %v, %q, and one that shows %v:\n got %s\nwant %s", events, shown[i%2], between, shown[i/2], got, want)
				}
			}
		}
	}
}

func TestAnOlderReadDoesNotBringATargetBack(t *testing.T) {
	for _, gone := range []timeline.Gone{timeline.Missing, ""} {
		s := newStory().read(100)
		s.AddAbsence(gone, sec(300), sec(301))
		withheld := func() bool { return s.Gone != "" || !s.HiddenAt.IsZero() }
		if s.read(200); !withheld() {
			t.Errorf("absent as %q: an older read has brought it back", gone)
		}
		if s.read(400); withheld() {
			t.Errorf("absent as %q: a later read has not brought it back", gone)
		}
	}
}

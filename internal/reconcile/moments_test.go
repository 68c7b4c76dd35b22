package reconcile

import (
	"fmt"
	"testing"

	"labeltrail/internal/timeline"
)

func TestEachCloseStandsUntilItIsUndone(t *testing.T) {
	var r Record
	stateHook("a", timeline.Close, 300, described(timeline.Closed, 300, 300))(&r)
	stateRead(timeline.AllStates, described(timeline.Closed, 1200, 1200),
		stateReport(1, timeline.Close, 301), stateReport(2, timeline.Reopen, 900), stateReport(3, timeline.Close, 1201))(&r)
	got := ""
	for _, c := range r.Derive(window).States {
		if !c.ClosedAt.IsZero() {
			got += fmt.Sprint("[", second(c.ClosedAt), ",", max(second(c.ClosedUntil), 0), ")")
		}
	}
	if want := "[300,900)[1200,0)"; got != want { // the provider's own figures, which the events trail
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnActionInTheSecondOfAMergeGoesByTheTimeline(t *testing.T) {
	for _, c := range []struct {
		history timeline.StateHistory
		order   int
		after   bool
	}{{timeline.AllStates, 15, true}, {timeline.AllStates, 25, false}, {timeline.ClosesOnly, 15, false}} {
		ev := evidence("+100A -300B", "", 9000, false)
		ev.Events[1].Order, ev.Read.Through, ev.Read.States = 20, 20, c.history
		ev.Target, ev.States = described(timeline.Merged, 300, 300), []timeline.StateReport{stateReport(c.order, timeline.Merge, 300)}
		derived := Target(ev, window).Derived()
		if derived.Intervals[0].EndsAfterClose != c.after || (len(derived.Signs) == 1) != c.after {
			t.Errorf("%+v: got %+v", c, derived)
		}
	}
}

func TestAClonesInheritedHistoryStartsNoClockAndRaisesNoSign(t *testing.T) {
	// Z labelled the original, and made the clone at second 1000. Its hook lists the label again.
	ev := evidence("+100Z -200A +300Z", "+1000Z", 9000, true)
	ev.Sightings[0].Initial = true
	ev.Target, ev.Read.States = described(timeline.Open, 1000, 0), timeline.ClosesOnly
	ev.CreatedAt, ev.States = sec(1000), []timeline.StateReport{stateReport(1, timeline.Close, 250)}
	res := Target(ev, window)
	if got, want := describeIntervals(res)+"; "+describeLife(res), "7 ? 1000-; open"; got != want || len(res.Rows) != 3 {
		t.Errorf("got %s with %s, want %s", got, describe(res), want)
	}
}

func TestOnlyTheAuthorsAddComesWithTheOpening(t *testing.T) {
	for _, c := range []struct {
		add           string
		deleted, want bool
	}{{"+2Z", false, true}, {"+2A", false, false}, {"+2?", false, false}, {"+2A", true, false}, {"+2?", true, false}} {
		ev := evidence(c.add, "", 9000, true)
		if ev.Target = described(timeline.Open, 2, 0); c.deleted {
			ev.Author = timeline.Actor{}
		}
		if got := Target(ev, window).Derived().Intervals[0].WithOpening; got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}

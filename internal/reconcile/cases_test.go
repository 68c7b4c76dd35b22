package reconcile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/timeline"
)

const window = 2 * time.Minute

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func sec(n int) time.Time { return epoch.Add(time.Duration(n) * time.Second) }

// action reads "+5A": an add at second 5 by A. "-5?" is a removal by an unknown actor.
func action(word string) (timeline.Action, time.Time, timeline.Actor) {
	a := timeline.Labeled
	if word[0] == '-' {
		a = timeline.Unlabeled
	}
	n, _ := strconv.Atoi(word[1 : len(word)-1])
	var actor timeline.Actor
	if who := word[len(word)-1]; who != '?' {
		actor = timeline.Actor{ID: int64(who), Login: string(who)}
	}
	return a, sec(n), actor
}

var bug = timeline.Label{ID: 7, Name: "bug"}

// evidence builds one label's evidence. Sightings arrive at their own time; a read
// begins at second readAt, unless that is negative, and shows the label on or not.
func evidence(events, sightings string, readAt int, on bool) timeline.Evidence {
	ev := timeline.Evidence{Labels: timeline.Labels{bug.ID: bug}}
	for i, word := range strings.Fields(events) {
		a, at, actor := action(word)
		ev.Events = append(ev.Events, timeline.Event{ID: int64(i + 1), Order: int64(i + 1), Label: bug, Action: a, Actor: actor, At: at})
	}
	for i, word := range strings.Fields(sightings) {
		a, at, actor := action(word)
		ev.Sightings = append(ev.Sightings, timeline.Sighting{ID: int64(100 + i), Label: bug, Action: a, Actor: actor, At: at, ReceivedAt: at})
	}
	if readAt >= 0 {
		ev.Read = &timeline.Read{BeganAt: sec(readAt), Through: int64(len(ev.Events))}
		if on {
			ev.Read.Labels = []timeline.LabelID{bug.ID}
		}
	}
	return ev
}

func who(a timeline.Actor) string {
	if !a.Known() {
		return "?"
	}
	return a.Login
}

// describe writes rows as action does, each with its state's initial, then who has the labels on.
func describe(res Result) string {
	var words []string
	for _, r := range res.Rows {
		sign := "+"
		if r.Action == timeline.Unlabeled {
			sign = "-"
		}
		words = append(words, fmt.Sprintf("%s%d%s:%c", sign, int(r.At.Sub(epoch).Seconds()), who(r.Actor), r.State[0]))
	}
	for _, l := range Present(res.Derived().Intervals) {
		words = append(words, "on:"+who(l.Actor))
	}
	return strings.Join(words, " ")
}

func TestWorkedCases(t *testing.T) {
	for _, c := range []struct {
		name, events, sightings string
		readAt                  int
		on                      bool
		want                    string
	}{
		{"a sighting and its event", "+0A", "+2A", 5, true, "+0A:c on:A"},
		{"the same, read before the sighting's time", "+0A", "+2A", 1, true, "+0A:c on:A"},
		{"add, remove, add from both paths", "+0A -4A +8A", "+0A -4A +8A", 9, true, "+0A:c -4A:c +8A:c on:A"},
		{"the last sighting alone", "+0A -4A +8A", "+8A", 9, true, "+0A:c -4A:c +8A:c on:A"},
		{"a new add by another", "+0A", "+15B", 5, true, "+0A:c +15B:p on:B"},
		{"a new add by another, then its removal", "+0A", "+15B -10B", 5, true, "+0A:c -10B:p +15B:p on:B"},
		{"a new add by the same actor", "+0A", "+15A", 5, true, "+0A:c on:A"},
		{"a new add by the same actor, then its removal", "+0A", "+15A -10A", 5, true, "+0A:c -10A:p +15A:p on:A"},
		{"two deliveries", "", "+0A +0A", -1, false, "+0A:p +0A:p on:A"},
		{"two deliveries, not yet covered", "+0A", "+0A +0A", 59, true, "+0A:p +0A:c on:A"},
		{"two deliveries, covered", "+0A", "+0A +0A", 60, true, "+0A:c on:A"},
		{"the manual's example, unread", "", "+1A +1A -40C +45B", -1, false, "+1A:p +1A:p -40C:p +45B:p on:B"},
		{"the manual's example, read", "+0A -40? +45B", "+1A +1A -40C +45B", 50, true, "+0A:c +1A:p -40C:c +45B:c on:B"},
		{"the manual's example, covered", "+0A -40? +45B", "+1A +1A -40C +45B", 61, true, "+0A:c -40C:c +45B:c on:B"},
		{"two events", "+0A +1A", "+0A", 5, true, "+0A:c +1A:c on:A"},
		{"no event behind a sighting", "", "+0A", 60, false, "+0A:u"},
		{"no event, but the label is on", "", "+0A +500B", 600, true, "+0A:u +500B:u on:B"},
		{"a label with nothing behind it", "+0A -5A", "", 600, true, "+0A:c -5A:c on:?"},
		{"a label that left silently", "+0A", "", 600, false, "+0A:c"},
		{"one second, provisional", "", "+0A +0A -0A", -1, false, "+0A:p -0A:p +0A:p on:A"},
		{"one second, starting on", "+0A", "+500B -500B", 5, true, "+0A:c -500B:p +500B:p on:B"},
		{"one second, confirmed", "+0A -0A +0B", "+0B -0A +0A", 5, true, "+0A:c -0A:c +0B:c on:B"},
		{"a replay brings nothing back", "+0A -500A", "+0A +0A", 30, false, "+0A:p +0A:c -500A:c"},
		{"nor within one second", "+0A -0A", "+0A +0A", 30, false, "+0A:p +0A:c -0A:c"},
		{"the sender fills a null actor", "+0?", "+1B", 5, true, "+0B:c on:B"},
		{"the timeline's actor wins", "+0A", "+1B", 5, true, "+0A:c on:A"},
		{"actors before nearness", "+0? +10B", "+9A +1B", 20, true, "+0A:c +10B:c on:B"},
		{"actors before pairs", "+0A +200B", "+100B +300A", 310, true, "+0A:c +200B:c +300A:p on:A"},
		{"the same, covered", "+0A +200B", "+100B +300A", 400, true, "+0A:c +200B:c on:B"},
		{"ties pair in order", "+0? +1?", "+3A +2B", 20, true, "+0B:c +1A:c on:A"},
		{"far off, not yet covered", "+0A", "+500A", 510, true, "+0A:c +500A:p on:A"},
		{"far off and covered", "+0?", "+500A +500A", 600, true, "+0?:c on:?"},
		{"all far off", "+0A -200A +400A", "+900A -900A +900A", 1000, true, "+0A:c -200A:c +400A:c on:A"},
		{"far off, but across older history", "+0A -200A", "+900A", 1000, false, "+0A:c -200A:c +900A:u"},
		{"far off, by another", "+0A", "+900B", 1000, true, "+0A:c +900B:u on:A"},
		{"an event from after the delivery", "+900A", "+0A", 1000, true, "+0A:u +900A:c on:A"},
	} {
		t.Run(c.name, func(t *testing.T) {
			ev := evidence(c.events, c.sightings, c.readAt, c.on)
			for range 2 {
				if got := describe(Target(ev, window)); got != c.want {
					t.Errorf("got  %s\nwant %s", got, c.want)
				}
				slices.Reverse(ev.Sightings)
				slices.Reverse(ev.Events)
			}
		})
	}
}

func TestEventsThatTheLastReadDidNotShow(t *testing.T) {
	for readAt, want := range map[int]string{110: "+0A:c -100A:c", 900: "+0A:c -100A:c on:?"} {
		ev := evidence("+0A -100A", "", readAt, true)
		ev.Read.Through = 1
		if got := describe(Target(ev, window)); got != want {
			t.Errorf("read at %d: got %s, want %s", readAt, got, want)
		}
	}
}

func TestLabelsThatChangedIdentity(t *testing.T) {
	successor := timeline.Label{ID: 8, Name: "bug"}
	for name, c := range map[string]struct {
		onEvent timeline.Label
		want    timeline.LabelID
	}{"blanked": {timeline.Label{}, bug.ID}, "promoted": {successor, successor.ID}} {
		ev := evidence("+0A", "+1A +1A", 100, false)
		ev.Events[0].Label = c.onEvent
		ev.Labels = timeline.Labels{bug.ID: {ID: bug.ID, Name: "bug", Deleted: true}, successor.ID: successor}
		if rows := Target(ev, window).Rows; len(rows) != 1 || rows[0].Label != c.want || rows[0].LabelName != "bug" {
			t.Errorf("%s: got %+v, want one row of label %d", name, rows, c.want)
		}
	}
}

func TestMovedTargetKeepsItsLabeller(t *testing.T) {
	ev := evidence("+0A", "+900B", 905, true)
	ev.Events[0].Label = timeline.Label{ID: 3, Name: "bug"}
	ev.Labels[3], ev.MovedInAt = ev.Events[0].Label, sec(900)
	if got, want := describe(Target(ev, window)), "+0A:c on:A"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLaggingAPIIsAskedAgainUntilCovered(t *testing.T) {
	var reads []int
	for at := 3; len(reads) < 10; {
		reads = append(reads, at)
		next := Target(evidence("", "+0A", at, false), window).NextRead
		if next.IsZero() {
			break
		}
		at = int(next.Sub(epoch).Seconds())
	}
	if want := []int{3, 7, 14, 28, 56, 60}; !slices.Equal(reads, want) {
		t.Errorf("reads at %v, want %v", reads, want)
	}
	if next := Target(evidence("+0A", "+0A", 3, true), window).NextRead; !next.IsZero() {
		t.Errorf("a confirmed row asks for a read at %v", next)
	}
}

func TestRowKeepsItsID(t *testing.T) {
	var stored []timeline.Row
	for i, r := range Target(evidence("", "+1A +1A", -1, false), window).Rows {
		r.ID = int64(i + 1)
		stored = append(stored, r.Row)
	}
	c := Diff(stored, Target(evidence("+0A", "+1A +1A", 100, true), window).Rows)
	if len(c.Insert) != 0 || len(c.Update) != 1 || c.Update[0].New.ID != 1 || c.Update[0].New.State != timeline.Confirmed ||
		!slices.Equal(c.Remove, []Removal{{stored[1], 1}}) {
		t.Errorf("got %+v, want row 1 confirmed and row 2 merged into it", c)
	}
}

func TestASightingThatArrivedBeforeAReadIsNotNewerThanIt(t *testing.T) {
	ev := evidence("+21A -22B", "+23A -25B", 8, false) // the provider's clock is 20 s ahead
	ev.Sightings[0].ReceivedAt, ev.Sightings[1].ReceivedAt = sec(4), sec(18)
	if got, want := describe(Target(ev, window)), "+21A:c -22B:c"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// Each sighting arrives after the last read began.
func TestALateSightingOnATargetThatIsGone(t *testing.T) {
	for _, c := range []struct{ name, events, sightings, open, gone string }{
		{"dated just past the removal", "+10A -11B", "+12A", "+10A:c -11B:c +12A:p on:A", "+10A:c -11B:c"},
		{"too far past it", "+10A -11B", "+16A", "+10A:c -11B:c +16A:p on:A", "+10A:c -11B:c +16A:p"},
		{"by another", "+10A -11B", "+12C", "+10A:c -11B:c +12C:p on:C", "+10A:c -11B:c +12C:p"},
		{"beside another's", "+10A -11B", "+12A +12C", "+10A:c -11B:c +12A:p +12C:p on:C", "+10A:c -11B:c +12C:p"},
		{"beside the event's own", "+10A -11B", "+10A +12A", "+10A:c -11B:c +12A:p on:A", "+10A:c -11B:c +12A:p"},
		{"with the actor hidden", "+10? -11B", "+12A", "+10?:c -11B:c +12A:p on:A", "+10?:c -11B:c +12A:p"},
	} {
		ev := evidence(c.events, c.sightings, 5, false)
		if got := describe(Target(ev, window)); got != c.open {
			t.Errorf("%s, while a read can settle it:\ngot  %s\nwant %s", c.name, got, c.open)
		}
		ev.Gone, ev.GoneAt = timeline.Transferred, sec(20)
		if got := describe(Target(ev, window)); got != c.gone {
			t.Errorf("%s:\ngot  %s\nwant %s", c.name, got, c.gone)
		}
	}
}

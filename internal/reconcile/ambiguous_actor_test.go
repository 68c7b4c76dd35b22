package reconcile

import (
	"testing"

	"labeltrail/internal/timeline"
)

func TestANullActorIsNotFilledFromAnotherEventsSighting(t *testing.T) {
	for _, c := range []struct{ name, events, sightings, want string }{
		{"its own hook lost", "+0A +2?", "+3A", "+0A:c +2?:c on:?"},
		{"the other hook sent twice", "+0A +2?", "+2A +2A +5B", "+0A:c +2B:c on:B"},
		{"both at once", "+0A +2?", "+2A +2A", "+0A:c +2?:c on:?"},
		{"a later hook sent twice, which pushes this one back", "+0? +15A +27A", "+14A +30A +30A", "+0?:c +15A:c +27A:c on:A"},
		{"two actions by one sender", "+0A +9?", "+0A +9A", "+0A:c +9A:c on:A"},
		{"a later action that no read has shown", "+0? +50B", "+52B +145C", "+0?:c +50B:c on:B"},
		{"the same, after a lost hook", "+0A +40?", "+43B +155C", "+0A:c +40B:c on:B"},
		{"its own hook sent twice", "+0?", "+1A +1A", "+0A:c on:A"},
	} {
		if got := describe(Target(evidence(c.events, c.sightings, 500, true), window)); got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestARepeatedSightingDoesNotNameADeletedLabelsEvent(t *testing.T) {
	ev := evidence("+0A +20A", "+0A +0A", 500, true)
	ev.Events[1].Label = timeline.Label{}
	rows := Target(ev, window).Rows
	if len(rows) != 2 || rows[1].LabelName != timeline.UnknownLabelName {
		t.Errorf("got %+v, want two rows, the second with no label", rows)
	}
}

// B moves the target at second 60.
func TestTheMoverIsNotCreditedWithAnothersAdd(t *testing.T) {
	for _, c := range []struct{ name, events, sightings, want string }{
		{"before the move", "+0?", "+62B", "+0?:c on:?"},
		{"in the second of the move", "+60?", "+62B", "+60?:c on:?"},
		{"a removal in that second", "+0A -60? +70A", "-75B", "+0A:c -60?:c +70A:c on:A"},
		{"again after the move, its hook lost", "+0A -61A +63?", "+62B", "+0A:c -61A:c +63?:c on:?"},
		{"again, with a hook too late for the move", "+0A -61A +190?", "+62B +190C", "+0A:c -61A:c +190C:c on:C"},
		{"a label that did not come along", "+61?", "+62B", "+61B:c on:B"},
	} {
		ev := evidence(c.events, c.sightings, 500, true)
		ev.MovedInAt = sec(60)
		if got := describe(Target(ev, window)); got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", c.name, got, c.want)
		}
	}
}

// A adds two labels that are later deleted, and both payloads have the time of the first.
func TestARepeatedSightingLeavesEachDeletedLabelItsEvent(t *testing.T) {
	docs := timeline.Label{ID: 8, Name: "docs"}
	for once := range 3 {
		for _, labels := range [][2]timeline.Label{{bug, docs}, {docs, bug}} {
			ev := evidence("+0? +55?", "+0A +0A +0A", 500, false)
			ev.Events[0].Label, ev.Events[1].Label, ev.Labels[docs.ID] = timeline.Label{}, timeline.Label{}, docs
			for i := range ev.Sightings {
				ev.Sightings[i].Label = labels[0]
			}
			ev.Sightings[once].Label = labels[1]
			if rows := Target(ev, window).Rows; len(rows) != 2 || rows[0].Label+rows[1].Label != bug.ID+docs.ID {
				t.Errorf("%s sent twice: got %+v, want one row of each label", labels[0].Name, rows)
			}
		}
	}
}

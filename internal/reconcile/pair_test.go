package reconcile

import (
	"fmt"
	"strings"
	"testing"

	"labeltrail/internal/timeline"
)

var (
	docsLabel = timeline.Label{ID: 8, Name: "docs"}
	secondBug = timeline.Label{ID: 9, Name: "bug"}
	suffixes  = map[timeline.LabelID]string{bug.ID: "", docsLabel.ID: "/docs", secondBug.ID: "/bug2", 0: "/none"}
)

// severalLabels is evidence, where a word may end in one of the suffixes to name another label.
func severalLabels(events, sightings string, readAt int) timeline.Evidence {
	labels := timeline.Labels{bug.ID: bug, docsLabel.ID: docsLabel, secondBug.ID: secondBug}
	split := func(text string) (plain string, of []timeline.Label) {
		for word := range strings.FieldsSeq(text) {
			start, _, _ := strings.Cut(word, "/")
			for id, suffix := range suffixes {
				if start+suffix == word {
					plain, of = plain+" "+start, append(of, labels[id])
				}
			}
		}
		return plain, of
	}
	events, ofEvents := split(events)
	sightings, ofSightings := split(sightings)
	ev := evidence(events, sightings, readAt, false)
	for i, label := range ofEvents {
		ev.Events[i].Label = label
	}
	for i, label := range ofSightings {
		ev.Sightings[i].Label = label
	}
	ev.Labels = labels
	return ev
}

// describePairs writes each row as describe does, with its label, and a * for each of its sightings.
func describePairs(res Result) string {
	words := strings.Fields(describe(res))[:len(res.Rows)]
	for i, r := range res.Rows {
		words[i] += suffixes[r.Label] + strings.Repeat("*", len(r.Sightings))
	}
	return fmt.Sprint(words)
}

func TestWhichEventASightingTakes(t *testing.T) {
	deleteBug := func(ev *timeline.Evidence) {
		ev.Labels[bug.ID] = timeline.Label{ID: bug.ID, Name: bug.Name, Deleted: true}
	}
	senderByLogin := func(ev *timeline.Evidence) { ev.Sightings[0].Actor.ID = 0 }
	for _, c := range []struct {
		name, events, sightings string
		readAt                  int
		change                  func(*timeline.Evidence)
		want                    string
	}{
		{"another sender, in the second of the read", "+0A", "+0B", 0, nil, "[+0A:c*]"},
		{"new, after a new removal", "-0A +1A", "-6A +8A", 5, nil, "[-0A:c +1A:c -6A:p* +8A:p*]"},
		{"new, after a removal that a lagging read missed", "+0A", "-3A +8A", 5, nil, "[+0A:c -3A:p* +8A:p*]"},
		{"recorded twice, and sent twice", "+0A +0A", "+1A +1A", 1, nil, "[+0A:c* +0A:c*]"},
		{"a copy stays with its first", "+0A +500A", "+500A +500A", 600, nil, "[+0A:c +500A:c**]"},
		{"a repeat goes to its sender's event", "+0A +2B", "+0A +2B +2A", 600, nil, "[+0A:c** +2B:c*]"},

		{"its own label, before a nearer event with none", "+0A +2A/none", "+3A", 600, nil, "[+0A:c* +2A:c/none]"},
		{"no label, and another actor", "+0B/none", "+1A", 600, nil, "[+0B:c/none +1A:u*]"},
		{"the same, with a sender known only by login", "+0B/none", "+1A", 600, senderByLogin, "[+0B:c*]"},
		{"no label, and perhaps new", "+0A/none", "+8A", 5, nil, "[+0A:c/none +8A:p*]"},
		{"no repeat of another label's", "+0A/none", "+0A/docs +9A", 600, nil, "[+0A:c/docs* +9A:u*]"},
		{"a namesake of a deleted label", "+0A/bug2", "+1A", 600, deleteBug, "[+0A:c/bug2*]"},
		{"a namesake of a live one", "+0A/bug2", "+1A", 600, nil, "[+0A:c/bug2 +1A:u*]"},
		{"a namesake of one that kept its events", "-0A +500A/bug2", "+501A", 600, deleteBug, "[-0A:c +500A:c/bug2 +501A:u*]"},
	} {
		ev := severalLabels(c.events, c.sightings, c.readAt)
		if c.change != nil {
			c.change(&ev)
		}
		if got := describePairs(Target(ev, window)); got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestAWebhookSentTwiceGivesTheIDOfAnActorKnownByLogin(t *testing.T) {
	ev := evidence("+0A", "+0A +0A", 600, true)
	ev.Events[0].Actor.ID = 0
	if rows := Target(ev, window).Rows; len(rows) != 1 || rows[0].Actor != ev.Sightings[0].Actor {
		t.Errorf("got %+v, want one row with the sender's id", rows)
	}
}

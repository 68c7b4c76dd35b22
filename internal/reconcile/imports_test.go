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

// imported reads a mirror's rows, in the order written: "+5A" is a copy of an add, and
// "+5.2A" a hook that came 200 ms into that second. "old:" before one names another
// label, and "!" after one marks it as shared.
func imported(rows string) (imports []timeline.Import) {
	for n, word := range strings.Fields(rows) {
		i := timeline.Import{ID: int64(n + 1), LabelName: bug.Name}
		if name, rest, found := strings.Cut(word, ":"); found {
			i.LabelName, word = name, rest
		}
		word, i.Shared = strings.CutSuffix(word, "!")
		seconds, _ := strconv.ParseFloat(word[1:len(word)-1], 64)
		i.Action, _, i.Actor = action(word)
		i.At = epoch.Add(time.Duration(seconds*1000) * time.Millisecond)
		imports = append(imports, i)
	}
	return imports
}

// describeImports writes each row as its imports joined by "=", then "c" if it is
// confirmed, "u" if unconfirmed and "?" if doubtful; then what is made up, and what is on.
func describeImports(res Result) string {
	var words []string
	for _, r := range res.Rows {
		word := strings.ReplaceAll(strings.Trim(fmt.Sprint(r.Imports), "[]"), " ", "=")
		if r.Doubtful {
			word += "?"
		} else if r.State != timeline.Provisional {
			word += string(r.State[0])
		}
		words = append(words, word)
	}
	if len(res.MadeUp) > 0 {
		words = append(words, fmt.Sprint("made-up:", slices.Sorted(slices.Values(res.MadeUp))))
	}
	for _, l := range Present(res.Derived().Intervals) {
		words = append(words, "on:"+who(l.Actor))
	}
	return strings.Join(words, " ")
}

func TestImportsBeforeAnyRead(t *testing.T) {
	for _, c := range []struct{ name, rows, want string }{
		{"twins", "+2.5A +0A", "2=1 on:A"},
		{"the hook names the actor", "+2.5A +0?", "2=1 on:A"},
		{"a slow clock", "+0.5A -1.5A +3A -4A", "3=1 4=2"},
		{"different actors", "+2.5B +0A", "2 1? on:B"},
		{"hours late", "+0A +9000.5A", "1 2? on:A"},
		{"a repeat", "+0.5A +0.6A +0A", "3=1 2? on:A"},
		{"add, remove, add", "+0.5A -4.5A +8.5A +0A -4A +8A", "4=1 5=2 6=3 on:A"},
		{"the same, with slow hooks", "+0A -4A +8A +9.5A -9.6A +9.7A", "1=4 2=5 3=6 on:A"},
		{"a re-add after the backfill", "+0A -4A -4.5A +8.5A", "1 2=3 4? on:A"},
		{"a re-add whose removal is only a hook", "+0A -4.5A +8.5A", "1 2 3? on:A"},
		{"a slow hook that the backfill had passed", "+6.5A +0A -4A", "2=1 3"},
		{"a folded re-add", "+0.1A -0.2A +0.3A +0A -0A", "4=1 5=2 3? on:A"},
		{"a folded re-add, and its hook alone", "+0.3A +0A -0A", "2 3 1? on:A"},
		{"a repeat does not get the last word", "+0.1A +0.2A -0.3A +0A -0A", "4=1 5 2? 3?"},
		{"a re-add on a whole second", "+0.5A -1.5A +3A", "1? 2 3 on:A"},
		{"exact duplicates", "+0A +0A +0A", "1=2=3 on:A"},
		{"two backfills with no key", "+0A -0A +0A -0A", "1=3 2=4"},
		{"a re-add with no key", "+0A -0A +0A +0A -0A +0A", "1=4 2=5 3=6 on:A"},
		{"a rename stays until a read", "old:+0A old:-500.5B +500.5A", "1? 2? 3? on:A"},
		{"so does a deletion", "+0A -500.5B!", "1 2?"},
	} {
		if got := describeImports(Target(timeline.Evidence{Imports: imported(c.rows)}, window)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestImportsAfterARead(t *testing.T) {
	const on, off, deleted = 0, 1, 2
	for _, c := range []struct {
		name, events, rows string
		label              int
		want               string
	}{
		{"hours late", "+0A -5A", "+0A -5A +9000.5A", off, "1=3c 2c"},
		{"hours late, on a whole second", "+0A", "+0A +9000A", on, "1c 2u on:A"},
		{"hours late, under a name that was used before", "+500A", "+0B +500.5A +9000.5A", on, "1u 2c 3u on:A"},
		{"hours late, under another name", "+0A", "old:+9000.5A", on, "c 1u on:A"},
		{"an exchange that is undone at once", "+500A", "old:+0A old:-500.5A +500.5A old:+501A", on, "1u 3c 2u 4u on:A"},
		{"repeats", "+0A", "+0.5A +0.6A +7000.5A", on, "1=2=3c on:A"},
		{"a folded re-add", "+0A -0A +0A", "+0.1A -0.2A +0.3A +0A -0A", on, "4=1c 5=2c 3c on:A"},
		{"the copy names a hidden actor", "+0?", "+0A", on, "1c on:A"},
		{"a rename", "+0A", "old:+0.5A old:+0A old:-500.5B +500.5A +0A", on, "5=2=1c made-up:[3 4] on:A"},
		{"a rename soon after the add, by its labeller", "+0A", "old:+0.5A old:-40.5A +40.5A", on, "1c made-up:[2 3] on:A"},
		{"a rename just before a real add", "+0A -510A +520A", "old:+0.5A old:-500.5A +500.5A -510.5A +520.5A", on, "3c 1u 2u 4c 5c on:A"},
		{"an exchange for a label that has vanished", "+0A -5B +500A", "old:+0.5A old:-500.5A +500.5A", on, "c 1u c 3c 2u on:A"},
		{"a rename that left no rows", "+0A -5B", "old:+0A old:-5.5B", off, "1c 2c"},
		{"a deletion", "+0A", "+0A -500.5B", deleted, "1c made-up:[2]"},
		{"a deletion that took the events", "", "+0A -500.5B!", deleted, "1u made-up:[2]"},
		{"a removal that has vanished", "+0A", "+0A -500.5B", off, "1c 2u"},
		{"an add that has vanished", "+0A -5A", "+0A -5A +500.5A +500A", on, "1c 2c 4=3u on:A"},
		{"copies that have vanished", "+0A -5A", "+0A -5A +500A -600A", off, "1c 2c 3u 4u"},
		{"another label of the same second", "+0A", "+0.5A other:+0.6A", on, "1c 2u on:A"},
		{"newer than the read", "+0A -5A", "+0A -5A +20010.5A", off, "1c 2c 3? on:A"},
	} {
		ev := evidence(c.events, "", 20000, c.label == on)
		ev.Imports, ev.Labels[bug.ID] = imported(c.rows), timeline.Label{ID: bug.ID, Name: bug.Name, Deleted: c.label == deleted}
		if got := describeImports(Target(ev, window)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestAnImportAndASightingAreOneRow(t *testing.T) {
	ev := evidence("", "+1A -40A", -1, false)
	ev.Imports = imported("+2.5A +0A")
	if got, want := describe(Target(ev, window)), "+0A:p -40A:p"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestARenameThatWebhooksShowNeedsNoRead(t *testing.T) {
	ev := evidence("", "+0A", -1, false)
	ev.Sightings[0].Label.Name, ev.Imports = "old", imported("old:+0.5A old:-40.5B +40.5A")
	if got, want := describeImports(Target(ev, window)), "1 made-up:[2 3] on:A"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// BenchmarkImportedToggling is the worst case: one label toggled every second.
func BenchmarkImportedToggling(b *testing.B) {
	for _, n := range []int{1000, 10000} {
		var events, rows []byte
		for i := range n {
			events, rows = fmt.Appendf(events, "%c%dA ", "+-"[i%2], i), fmt.Appendf(rows, "%c%d.5A %[1]c%[2]dA ", "+-"[i%2], i)
		}
		for name, ev := range map[string]timeline.Evidence{"alone": {}, "read": evidence(string(events), "", n+100, false)} {
			ev.Imports = imported(string(rows))
			b.Run(fmt.Sprint(name, n), func(b *testing.B) {
				for b.Loop() {
					if got := len(Target(ev, window).Rows); got != n {
						b.Fatalf("%d rows, want %d", got, n)
					}
				}
			})
		}
	}
}

func TestWhenAMirrorsRowNamesAHiddenActor(t *testing.T) {
	for _, c := range []struct {
		name, events, rows string
		movedInAt          int
		want               string
	}{
		{"its webhook", "+0?", "+1.5A", 0, "[+0A:c]"},
		{"a copy, from before a transfer", "+0?", "+0A", 60, "[+0A:c]"},
		{"not a transfer's announcement", "+0?", "+61.5B", 60, "[+0?:c]"},
		{"which is no row of its own either", "+0A", "+901.5B", 900, "[+0A:c]"},
		{"not what may repeat another action", "+0A +2?", "+1.5A +1.6A", 0, "[+0A:c +2?:c]"},
		{"not what may be made up for a deletion", "+0A -5?", "+0A -30.5B!", 0, "[+0A:c -5?:c]"},
		{"not under a name that two labels have had", "+0? +9?/bug2", "+1.5A", 0, "[+0?:c +9?:c/bug2]"},
		{"not a copy of another second", "+0?", "+9A", 0, "[+0?:c]"},
	} {
		ev := severalLabels(c.events, "", 2000)
		if ev.Imports = imported(c.rows); c.movedInAt > 0 {
			ev.MovedInAt = sec(c.movedInAt)
		}
		if got := describePairs(Target(ev, window)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

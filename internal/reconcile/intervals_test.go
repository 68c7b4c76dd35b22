package reconcile

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/timeline"
)

func second(t time.Time) int { return int(t.Sub(epoch).Seconds()) }

// describeIntervals writes each as "LABEL WHO from-until", with "~" between the bounds of a
// guess, "&" before one that continues, and the reason for an end that is no removal.
func describeIntervals(res Result) string {
	var lines []string
	for _, i := range res.Derived().Intervals {
		line := fmt.Sprint(i.Label, " ", who(i.Actor), " ")
		if i.Continues {
			line = "&" + line
		}
		if !i.EarliestStart.IsZero() {
			line += fmt.Sprint(second(i.EarliestStart), "~")
		}
		line += fmt.Sprint(second(i.StartedAt), "-")
		if !i.EarliestEnd.IsZero() {
			line += fmt.Sprint(second(i.EarliestEnd), "~")
		}
		if !i.EndedAt.IsZero() {
			line += fmt.Sprint(second(i.EndedAt))
		}
		if i.EndReason != "" && i.EndReason != timeline.Removed {
			line += " " + string(i.EndReason)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

// story feeds a record as the store does, deriving after each step.
type story struct {
	Record
	events []timeline.Event
	last   Result
}

func newStory(labels ...timeline.Label) *story {
	s := &story{}
	s.CreatedAt, s.Labels = sec(1), timeline.Labels{bug.ID: bug}
	for _, l := range labels {
		s.Labels[l.ID] = l
	}
	return s
}

// act adds events to the provider's timeline, written as for action.
func (s *story) act(label timeline.Label, words string) *story {
	for word := range strings.FieldsSeq(words) {
		a, at, actor := action(word)
		n := int64(len(s.events) + 1)
		s.events = append(s.events, timeline.Event{ID: n, Order: n, Label: label, Action: a, Actor: actor, At: at})
	}
	return s
}

func (s *story) read(at int, on ...timeline.Label) *story {
	s.AddRead(&timeline.Snapshot{Target: s.Target, Events: s.events, Labels: on, Through: int64(len(s.events))}, sec(at), sec(at))
	s.last = s.Derive(window)
	return s
}

func (s *story) hook(label timeline.Label, word string) *story {
	a, at, actor := action(word)
	s.AddDelivery(word, &timeline.TargetChange{Target: s.Target, Sightings: []timeline.Sighting{{Label: label, Action: a, Actor: actor, At: at}}}, at)
	s.last = s.Derive(window)
	return s
}

func (s *story) deleted(at int) *story {
	s.AddDelivery("gone", &timeline.TargetChange{Target: s.Target, Gone: timeline.Deleted}, sec(at))
	s.last = s.Derive(window)
	return s
}

func TestIntervals(t *testing.T) {
	heir, other, blank := timeline.Label{ID: 8, Name: "Bug"}, timeline.Label{ID: 9, Name: "docs"}, timeline.Label{}
	start := func() *story { return newStory(heir, other) }
	for name, c := range map[string]struct {
		story *story
		want  string
	}{
		"add, remove, add":                   {start().act(bug, "+10A -20B +30C").read(900, bug), "7 A 10-20; 7 C 30-"},
		"a second add takes the credit":      {start().act(bug, "+10A +20B -30C").read(900), "7 A 10-30; &7 B 20-30"},
		"a removal recorded twice":           {start().act(bug, "+10A -20B -21B").read(900), "7 A 10-20"},
		"on with no add":                     {start().read(900, bug).read(2000, bug), "7 ? 1~900-"},
		"on with no add, between two reads":  {start().read(500).read(900).read(2000, bug).read(3000, bug), "7 ? 900~2000-"},
		"a removal with no add":              {start().act(bug, "+10A -20A -900B").read(2000), "7 A 10-20; 7 ? 20~900-900"},
		"the same, after a read":             {start().read(500).act(bug, "-900B").read(2000).read(3000), "7 ? 500~900-900"},
		"found on, and removed later":        {start().read(500, bug).act(bug, "-900B").read(2000), "7 ? 1~500-900"},
		"off with no removal":                {start().act(bug, "+10A").read(900).read(2000), "7 A 10-10~900 lapsed"},
		"the same, between two reads":        {start().act(bug, "+10A").read(500, bug).read(900, bug).read(2000).read(3000), "7 A 10-900~2000 lapsed"},
		"a later add leaves that past alone": {start().act(bug, "+10A").read(900).act(bug, "+2000B").read(3000, bug), "7 A 10-10~900 lapsed; 7 B 2000-"},
		"one read missed it":                 {start().act(bug, "+10A").read(900).read(2000, bug), "7 A 10-"},
		"a phantom add gains nothing by it":  {start().act(bug, "+10A").hook(bug, "+500B").read(900).read(2000, bug), "7 A 10-"},
		"a backdated add":                    {start().read(900).act(bug, "+10A -20A +30B").read(2000, bug).act(bug, "+3000C").read(4000, bug), "7 A 10-20; 7 B 30-; &7 C 3000-"},
		"a backdated removal":                {start().act(bug, "+10A").read(900, bug).act(bug, "-20B").read(2000), "7 A 10-20"},
		"labels that lag behind a removal":   {start().act(bug, "+10A -500B").read(502, bug).read(900), "7 A 10-500"},
		"labels that run ahead of an add":    {start().read(500).read(900, bug).act(bug, "+901A").read(2000, bug), "7 A 901-"},
		"an unconfirmed add explains it":     {start().hook(bug, "+10A").read(900, bug).act(bug, "-2000B").read(3000), "7 A 10~10-2000"},
		"but not one from after the fact":    {start().read(900, bug).hook(bug, "+2000B").read(3000, bug), "7 ? 1~900-"},
		"the target goes":                    {start().act(bug, "+10A").read(500, bug).deleted(900), "7 A 10-500~900 target_gone"},
		"and only webhooks told of it":       {start().hook(bug, "+10A").deleted(900), "7 A 10-900~900 target_gone"},
		"swapped for a namesake":             {start().act(bug, "+10A -20A +30B").read(500, bug).read(900, heir), "8 A 10-20; 8 B 30-"},
		"before any read, and since removed": {start().act(bug, "+10A").act(heir, "-500B").read(900), "8 A 10-500"},
		"another name is no swap":            {start().act(bug, "+10A").read(900, other), "7 A 10-10~900 lapsed; 9 ? 1~900-"},
		"nor is a namesake that is added":    {start().act(bug, "+10A").act(heir, "+500B").read(900, heir), "7 A 10-10~900 lapsed; 8 B 500-"},
		"nor one that comes much later":      {start().act(bug, "+10A").read(500).read(900).read(2000, heir), "7 A 10-10~500 lapsed; 8 ? 900~2000-"},
		"two labels that are no more":        {start().act(blank, "+10A +20B").read(900).read(2000), "0 A 10-10~900 label_deleted; 0 B 20-20~900 label_deleted"},
		"one of them was removed":            {start().act(blank, "+10A -15A +20B +30C -40A").read(900), "0 A 10-15; 0 B 20-20~40; 0 C 30-30~900 label_deleted"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := describeIntervals(c.story.last); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
			if got := describeIntervals(Target(c.story.Evidence, window)); got != c.want {
				t.Errorf("from what is kept alone: %s", got)
			}
		})
	}
}

func TestSwapOutlastsARename(t *testing.T) {
	heir := timeline.Label{ID: 8, Name: "bug"}
	s := newStory(heir).act(bug, "+10A").read(500, bug).read(900, heir)
	heir.Name = "bounty"
	s.Labels[heir.ID] = heir
	if got, want := describeIntervals(s.read(2000, heir).last), "8 A 10-"; got != want || fmt.Sprint(s.last.Replaced) != "[7]" {
		t.Errorf("got %s, replacing %v; want %s", got, s.last.Replaced, want)
	}
}

func TestExplainedReadsLeaveNothingBehind(t *testing.T) {
	s := newStory().read(5).act(bug, "+10A").read(500, bug).act(bug, "-600A").read(900).hook(bug, "+1000B").act(bug, "+1000B").read(1002, bug)
	if len(s.Observations) > 0 {
		t.Errorf("kept %+v", s.Observations)
	}
}

package facts

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/timeline"
)

func hour(n int) time.Time { return time.Date(2025, 3, 1, n, 0, 0, 0, time.UTC) }

// story reads one observation an hour, from hour 1: "a" is a listing, "a>b" a webhook whose
// sender is named after its hour, "a!" a deletion, and "a?" a mention.
func story(text string) (observations []Observation) {
	for i, word := range strings.Fields(text) {
		o := Observation{Source: Listing, At: hour(i + 1), Value: strings.TrimRight(word, "!?")}
		if from, to, ok := strings.Cut(word, ">"); ok {
			o.Source, o.Former, o.Value, o.Actor = Webhook, from, to, timeline.Actor{ID: int64(i + 1)}
		} else if strings.HasSuffix(word, "!") {
			o.Source = Deletion
		} else if strings.HasSuffix(word, "?") {
			o.Source = Mention
		}
		observations = append(observations, o)
	}
	return observations
}

func (h History) at(t time.Time) string {
	var found []string
	for _, p := range h.Periods {
		if !t.Before(p.From) && (p.Until.IsZero() || t.Before(p.Until)) {
			found = append(found, p.Value+map[Basis]string{Changing: "~", Assumed: "?"}[p.Basis])
		}
	}
	return strings.Join(found, " and ")
}

// halfHours gives the value half an hour before each of so many observations, and after the last.
func (h History) halfHours(observations int) string {
	var values []string
	for i := range observations + 1 {
		values = append(values, h.at(hour(i).Add(time.Hour/2)))
	}
	return strings.Join(values, " ")
}

func (h History) changeList() string {
	var changes []string
	for _, c := range h.Changes {
		changes = append(changes, strings.TrimSuffix(fmt.Sprintf("%s>%s:%d", c.From, c.To, c.By.ID), ":0"))
	}
	return strings.Join(changes, " ")
}

func TestDerive(t *testing.T) {
	for name, c := range map[string]struct{ story, values, changes string }{
		"listings that agree":                  {"a a", "a? a a", ""},
		"listings that differ":                 {"a a b", "a? a a~ b", "a>b"},
		"a webhook dates its change":           {"a a>b b", "a? a b b", "a>b:2"},
		"a webhook comes first of all":         {"a>b b", "a? b b", "a>b:1"},
		"a late webhook adds its sender":       {"a b a>b", "a? a~ b b", "a>b:3"},
		"one is lost, and the next arrives":    {"a a b>c c", "a? a a~ c c", "a>b b>c:3"},
		"the ones before and after are lost":   {"a b>c d", "a? a~ c~ d", "a>b b>c:2 c>d"},
		"and then the lost one does":           {"a b>c a>b", "a? a~ c c", "a>b:3 b>c:2"},
		"two are redelivered":                  {"a c a>b b>c c", "a? a~ c c c c", "a>b:3 b>c:4"},
		"the middle of three comes first":      {"a d b>c d a>b", "a? a~ d d d d", "a>b:5 b>c:3 c>d"},
		"from before the first listing":        {"b a>b b", "b? b b b", ""},
		"two from before the first listing":    {"c a>b b>c c", "c? c c c c", ""},
		"under two delivery ids":               {"a a>b a>b b", "a? a b b b", "a>b:2"},
		"there and back":                       {"a a>b b>a a", "a? a b a a", "a>b:2 b>a:3"},
		"there and back, twice":                {"a a>b b>a a a>b b>a a", "a? a b a a b a a", "a>b:2 b>a:3 a>b:5 b>a:6"},
		"there and back, and a repeat":         {"a a>b b>a a a>b a", "a? a b a a a a", "a>b:2 b>a:3"},
		"there and back, both redelivered":     {"a b a a>b b>a a", "a? a~ b~ a a a a", "a>b:4 b>a:5"},
		"late until a listing says otherwise":  {"a b a a>b", "a? a~ b~ a a", "a>b:4 b>a"},
		"a listing says that it was not late":  {"a b a a>b b", "a? a~ b~ a b b", "a>b b>a a>b:4"},
		"nothing renames what is deleted":      {"a a>b b>a a! a>b", "a? a b a a a", "a>b:2 b>a:3"},
		"a deletion shows a lost rename":       {"a b!", "a? a~ b", "a>b"},
		"a mention is older than any listing":  {"b a?", "a? b b", "a>b"},
		"a webhook is no news of a later one":  {"b a>b b c b", "b? b b b~ c~ b", "b>c c>b"},
		"the first of two arrives, and is new": {"a a>b c", "a? a b~ c", "a>b:2 b>c"},
	} {
		observations := story(c.story)
		h := Derive(observations, KeepOld)
		if values, changes := h.halfHours(len(observations)), h.changeList(); values != c.values || changes != c.changes {
			t.Errorf("%s (%s):\n got %s | %s\nwant %s | %s", name, c.story, values, changes, c.values, c.changes)
		}
	}
}

func TestARunOfListingsIsItsTwoEnds(t *testing.T) {
	h := Derive([]Observation{{Source: Listing, At: hour(1), Until: hour(3), Value: "a"}, {Source: Listing, At: hour(4), Value: "b"}}, func(_, next string) string { return next })
	if got, want := h.halfHours(4), "a? a a b~ b"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// The true names come from three, so that they recur. Webhooks are lost, repeated and delayed.
func TestNoLaterObservationChangesASettledPeriod(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 24))
		reliable := seed%4 == 0
		truth, words, settled := []string{"a"}, []string{"a"}, ""
		var sent []string
		for name := "a"; len(words) < 40; {
			switch next := string(rune('a' + random.IntN(3))); {
			case next == name:
				words = append(words, name)
			case random.IntN(3) == 0 && len(sent) > 0 && !reliable:
				words = append(words, sent[random.IntN(len(sent))])
			default:
				if sent, name = append(sent, name+">"+next), next; !reliable && random.IntN(2) == 0 {
					continue
				}
				words = append(words, sent[len(sent)-1])
			}
			truth = append(truth, name)
			text := strings.Join(words, " ")
			h := Derive(story(text), KeepOld)
			values := h.halfHours(len(words))
			if !strings.HasPrefix(values, settled) || strings.Contains(values, "and") || (reliable && values != "a? "+strings.Join(truth, " ")) {
				t.Fatalf("seed %d: %s\n was %s\n  is %s", seed, text, settled, values)
			}
			if words[len(words)-1] == name {
				if settled = h.halfHours(len(words)-1) + " "; h.Current() != name {
					t.Fatalf("seed %d: %s ends as %s", seed, text, h.Current())
				}
			}
			for i, c := range h.Changes {
				if c.From == c.To || (i > 0 && (c.From != h.Changes[i-1].To || !c.At.After(h.Changes[i-1].At))) ||
					(c.Reported && words[c.By.ID-1] != c.From+">"+c.To) || (reliable && !slices.Contains(sent, c.From+">"+c.To)) {
					t.Fatalf("seed %d: %s has the changes %s", seed, text, h.changeList())
				}
			}
		}
	}
}

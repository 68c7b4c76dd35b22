package forge

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestLoadRealTimelines(t *testing.T) {
	t.Parallel()
	dir := os.Getenv("LABELTRAIL_REFERENCE_DIR")
	if dir == "" {
		t.Skip("set LABELTRAIL_REFERENCE_DIR to load the recorded timelines")
	}
	for file, want := range map[string][3]int{"mathlib4.jsonl": {2549, 14399, 14399}, "bitcoin-core-gui.jsonl": {878, 1664, 10}} {
		data, err := os.ReadFile(filepath.Join(dir, "timelines", file))
		if err != nil {
			t.Fatal(err)
		}
		w, announced, nobody := New(), 0, 0
		w.Observe(func(c Change) {
			if announced++; c.Actor.ID == 0 {
				nobody++
			}
		})
		repos, err := w.LoadTimelines(bytes.NewReader(data), true)
		if err != nil {
			t.Fatal(err)
		}
		truth := w.Truth()
		if got := [3]int{len(truth.Targets), truth.Events(), nobody}; got != want || announced != want[1] {
			t.Errorf("%s: targets, events and null actors are %v, want %v; %d announced", file, got, want, announced)
		}
		for _, l := range repos[0].Labels {
			if repos[0].LabelNamed(l.Name) != l {
				t.Errorf("%s: two labels hold the name %q", file, l.Name)
			}
		}
		recorded, _ := parseRecording(bytes.NewReader(data))
		for _, rec := range recorded {
			if got := repos[0].Target(rec.Type, rec.Number).Labels; !slices.EqualFunc(got, rec.Labels, func(l *Label, r recordedLabel) bool {
				return l.ID == r.ID && l.Name == r.Name && l.NodeID == r.NodeID && !l.Deleted
			}) {
				t.Errorf("%s #%d: present labels differ from %v", file, rec.Number, rec.Labels)
			}
		}
	}
}

const recordedLine = `{"repo":"o/r","number":7,"type":"pr","created_at":"2020-01-01T00:00:00Z","labels":[{"id":2,"name":"Bug"}],"events":[` +
	`{"id":3,"action":"labeled","label":"Bug","label_id":1,"created_at":"2020-01-01T00:00:01Z"},` +
	`{"id":4,"action":"labeled","label":"bug","created_at":"2020-01-01T00:00:02Z"}]}`

func TestLoadAssignsLabels(t *testing.T) {
	t.Parallel()
	w := New()
	if _, err := w.LoadTimelines(strings.NewReader("\ufeff\r\n"+recordedLine+"\r\n\r\n"), false); err != nil {
		t.Fatal(err)
	}
	if e := w.Truth().Targets[0].Events; !e[0].LabelDeleted || e[1].LabelID != 2 || e[1].LabelName != "Bug" || e[1].LabelDeleted {
		t.Errorf("got %#v", e)
	}
}

func TestLoadNamesTheLineAndTheFix(t *testing.T) {
	t.Parallel()
	for want, swap := range map[string][2]string{
		"one whole JSON object": {`]}`, `]`},
		"owner/name":            {`o/r`, `r`},
		`"issue" or "pr"`:       {`"pr"`, `"pull"`},
		"without quotes":        {`:7`, `:"7"`},
		"is not a time":         {`2020-01-01T00:00:01Z`, `yesterday`},
		"oldest first":          {`00:00:01Z`, `00:00:09Z`},
		"remove one":            {`"id":4`, `"id":3`},
	} {
		w := New()
		_, err := w.LoadTimelines(strings.NewReader("\n"+strings.Replace(recordedLine, swap[0], swap[1], 1)), false)
		if err == nil || !strings.HasPrefix(err.Error(), "line 2: ") || !strings.Contains(err.Error(), want) || len(w.repos) > 0 {
			t.Errorf("want %q and nothing loaded, got %v", want, err)
		}
	}
}

func TestLoadTakesOtherSpellingsOfATime(t *testing.T) {
	t.Parallel()
	want := time.Date(2020, 1, 1, 0, 0, 1, 0, time.UTC)
	for _, spelling := range []string{"2020-01-01 00:00:01Z", "2020-01-01T00:00:01+0000", "2020-01-01 02:00:01 +0200", "2020-01-01 00:00:01+00", "2020-01-01 00:00:01 UTC"} {
		recorded, err := parseRecording(strings.NewReader(strings.Replace(recordedLine, "2020-01-01T00:00:01Z", spelling, 1)))
		if err != nil || !recorded[0].Events[0].CreatedAt.Equal(want) {
			t.Errorf("%s: got %v, %v", spelling, recorded, err)
		}
	}
}

func TestLoadTakesStates(t *testing.T) {
	t.Parallel()
	const states = `,"merged_at":"2020-01-01T00:00:05Z","states":[` +
		`{"id":11,"action":"ready_for_review","created_at":"2020-01-01T00:00:01Z"},{"id":12,"action":"closed","created_at":"2020-01-01T00:00:03Z"},` +
		`{"id":13,"action":"closed","created_at":"2020-01-01T00:00:03Z"},{"id":14,"action":"reopened","created_at":"2020-01-01T00:00:04Z"},` +
		`{"id":15,"action":"merged","created_at":"2020-01-01T00:00:06Z"},{"id":16,"action":"closed","created_at":"2020-01-01T00:00:06Z"}]`
	for members, want := range map[string]string{
		states:                                "ready 01 closed 03 reopened 04 merged 06, 6 announced",
		`,"closed_at":"2020-01-01T00:00:05Z"`: "closed 05 unseen, 2 announced",
		`,"merged_at":"2020-01-01T00:00:05Z"`: "merged 05 unseen, 2 announced",
	} {
		w, announced := New(), 0
		w.Observe(func(Change) { announced++ })
		if _, err := w.LoadTimelines(strings.NewReader(strings.TrimSuffix(recordedLine, "}")+members+"}"), true); err != nil {
			t.Fatal(err)
		}
		var words []string
		for _, s := range w.Truth().Targets[0].States {
			if words = append(words, string(s.Action), s.At.Format("05")); s.Hidden {
				words = append(words, "unseen")
			}
		}
		if got := fmt.Sprintf("%s, %d announced", strings.Join(words, " "), announced); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

package forge

import (
	"maps"
	"reflect"
	"slices"
	"testing"
	"time"
)

func pastWorld() *World {
	w := New()
	w.Clock.Set(time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC))
	return w
}

func TestCompare(t *testing.T) {
	t.Parallel()
	w := pastWorld()
	ann, bob := w.NewAccount("ann", User), w.NewAccount("bob", User)
	r := w.NewRepo(ann, "r")
	bug, docs := w.NewLabel(r, "bgu", ann), w.NewLabel(r, "docs", ann)
	pr, gone := w.Open(r, PR, ann, "a"), w.Open(r, Issue, ann, "b", docs)
	events := []*Event{w.AddLabel(pr, bug, ann), w.RemoveLabel(pr, bug, ann, NullActor), w.AddLabel(pr, bug, bob), w.AddLabel(pr, docs, ann), gone.Events[0]}
	w.SetHidden(events[3], true)
	w.Phantom(pr, Unlabeled, docs, bob)
	w.RenameLabel(bug, "bug", ann)
	w.Delete(gone, ann)

	type store struct {
		rows    []Row
		present []Present
	}
	phantom := Row{Repo: "ann/r", Type: "pr", Number: 1, LabelName: "docs", Action: "unlabeled", ActorID: bob.ID, State: "unconfirmed"}
	type counts = map[DiffKind]int
	for name, c := range map[string]struct {
		spoil func(*store)
		want  counts
	}{
		"right":                  {func(*store) {}, nil},
		"hidden actor unknown":   {func(s *store) { s.rows[1].ActorID = 0 }, nil},
		"unreadable rows absent": {func(s *store) { s.rows, s.present[1].ActorID = s.rows[:3], 0 }, nil},
		"phantom unconfirmed":    {func(s *store) { s.rows = append(s.rows, phantom) }, nil},
		"phantom twice":          {func(s *store) { s.rows = append(s.rows, phantom, phantom) }, counts{Extra: 1}},
		"lost":                   {func(s *store) { s.rows = s.rows[1:] }, counts{Missing: 1}},
		"doubled":                {func(s *store) { s.rows = append(s.rows, s.rows[0]) }, counts{Extra: 1}},
		"doubled on a gone one":  {func(s *store) { s.rows = append(s.rows, s.rows[4]); s.rows[5].EventID = 0 }, counts{Extra: 1}},
		"wrong repository":       {func(s *store) { s.rows[0].Repo = "ann/x" }, counts{Missing: 1, Extra: 1}},
		"shown actor unknown":    {func(s *store) { s.rows[0].ActorID = 0 }, counts{Misattributed: 1}},
		"hidden actor wrong":     {func(s *store) { s.rows[1].ActorID = bob.ID }, counts{Misattributed: 1}},
		"old name":               {func(s *store) { s.rows[0].LabelName = "bgu" }, counts{WrongName: 1}},
		"action":                 {func(s *store) { s.rows[0].Action = "unlabeled" }, counts{WrongAction: 1}},
		"time":                   {func(s *store) { s.rows[0].At = s.rows[0].At.Add(time.Second) }, counts{WrongTime: 1}},
		"provisional":            {func(s *store) { s.rows[0].EventID, s.rows[0].State = 0, "provisional" }, counts{NotConfirmed: 1}},
		"state":                  {func(s *store) { s.rows[0].State = "unconfirmed" }, counts{NotConfirmed: 1}},
		"label off":              {func(s *store) { s.present = s.present[1:] }, counts{WrongPresent: 1}},
		"label by older add":     {func(s *store) { s.present[0].ActorID = ann.ID }, counts{WrongPresent: 1}},
		"label on a gone one":    {func(s *store) { s.present = append(s.present, Present{"ann/r", "issue", 2, "docs", ann.ID}) }, counts{WrongPresent: 1}},
	} {
		s := store{present: []Present{{"ann/r", "pr", 1, "bug", bob.ID}, {"ann/r", "pr", 1, "docs", ann.ID}}}
		for _, e := range events {
			s.rows = append(s.rows, Row{"ann/r", string(e.Target.Type), e.Target.Number, e.Label.Name, string(e.Action), e.Actor.ID, e.At, "confirmed", e.ID})
		}
		c.spoil(&s)
		if got := Compare(w.Truth(), s.rows, s.present); !maps.Equal(got.Counts, c.want) || got.OK() != (c.want == nil) {
			t.Errorf("%s: want %v, got %s", name, c.want, got)
		}
	}
}

func TestForgotten(t *testing.T) {
	t.Parallel()
	got := Forgotten([]Row{{EventID: 1}, {EventID: 2}, {}}, []Row{{EventID: 2}})
	if !slices.Equal(got, []Row{{EventID: 1}}) {
		t.Errorf("got %v", got)
	}
}

func TestDriverReplaysASeedAndDoesEverything(t *testing.T) {
	t.Parallel()
	kinds := map[ChangeKind]bool{}
	run := func(seed uint64) Truth {
		w := pastWorld()
		w.Observe(func(c Change) { kinds[c.Kind] = true })
		NewDriver(w, DriverOptions{Seed: seed, Repos: 3, Lifecycle: true, NullActors: true, Vanish: true, Phantoms: true}).Steps(10_000)
		return w.Truth()
	}
	if first := run(1); !reflect.DeepEqual(first, run(1)) || reflect.DeepEqual(first, run(2)) {
		t.Error("the truth should follow from the seed alone")
	}
	if delete(kinds, BranchChanged); len(kinds) != int(MemberLeft) { // the driver leaves default branches alone
		t.Errorf("only these kinds of change came: %v", kinds)
	}
}

func BenchmarkStep(b *testing.B) {
	d := NewDriver(pastWorld(), DriverOptions{Repos: 50, Targets: 100_000, Lifecycle: true})
	for b.Loop() {
		d.Step()
	}
}

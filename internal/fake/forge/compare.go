package forge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// Row is a row of label_events.
type Row struct {
	Repo      string
	Type      string
	Number    int
	LabelName string
	Action    string
	ActorID   int64 // 0 for NULL
	At        time.Time
	State     string
	EventID   int64 // 0 for NULL
}

// Present is a row of a view of present labels.
type Present struct {
	Repo      string
	Type      string
	Number    int
	LabelName string
	ActorID   int64 // 0 for NULL
}

// DiffKind is a way in which a store can be wrong.
type DiffKind string

// The kinds of difference.
const (
	Missing       DiffKind = "missing"
	Extra         DiffKind = "extra"
	Misattributed DiffKind = "misattributed"
	WrongName     DiffKind = "wrong name"
	WrongAction   DiffKind = "wrong action"
	WrongTime     DiffKind = "wrong time"
	NotConfirmed  DiffKind = "not confirmed"
	WrongPresent  DiffKind = "wrong present label"
)

// Difference is one thing that a store has wrong.
type Difference struct {
	Kind   DiffKind
	Target string // as "owner/name issue #7"
	Gone   Fate
	Detail string
	Row    *Row // the row at fault, if there is one; for a present label, only its name and actor
}

func (d Difference) String() string {
	if d.Gone != "" {
		d.Target += " (" + string(d.Gone) + ")"
	}
	return fmt.Sprintf("%s: %s: %s", d.Target, d.Kind, d.Detail)
}

// Report is the outcome of Compare.
type Report struct {
	Targets, Events, Labels int // in the truth; Events leaves out gone targets
	States                  int // in the truth, if they were compared
	Rows, PresentRows       int // in the store
	Counts                  map[DiffKind]int
	Differences             []Difference
}

// OK reports whether the store equals the truth.
func (r Report) OK() bool { return len(r.Differences) == 0 }

// String gives the counts and the first twenty differences.
func (r Report) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%d targets, %d events, %d rows, %d differences", r.Targets, r.Events, r.Rows, len(r.Differences))
	for _, k := range slices.Sorted(maps.Keys(r.Counts)) {
		fmt.Fprintf(&b, "; %s: %d", k, r.Counts[k])
	}
	for _, d := range r.Differences[:min(20, len(r.Differences))] {
		fmt.Fprintf(&b, "\n  %s", d)
	}
	return b.String()
}

type place struct {
	repo, typ string
	number    int
}

func (p place) String() string { return fmt.Sprintf("%s %s #%d", p.repo, p.typ, p.number) }

// Compare tells how a store differs from the truth.
//
// An event that a read cannot show, being hidden or on a gone target, may have
// one row in any state, or none. A phantom may have one unconfirmed row. An
// unknown actor is right where the timeline hides the actor. That rows which
// were stored stay stored is for Forgotten to check.
func Compare(truth Truth, rows []Row, present []Present) Report {
	r := Report{Targets: len(truth.Targets), Events: truth.Events(), Rows: len(rows), PresentRows: len(present), Counts: map[DiffKind]int{}}
	rowsAt, presentAt := map[place][]*Row{}, map[place][]Present{}
	for i := range rows {
		p := place{rows[i].Repo, rows[i].Type, rows[i].Number}
		rowsAt[p] = append(rowsAt[p], &rows[i])
	}
	for _, l := range present {
		p := place{l.Repo, l.Type, l.Number}
		presentAt[p] = append(presentAt[p], l)
	}
	check := func(p place, t TrueTarget) {
		c := comparison{&r, p, t}
		if t.Unreadable {
			c.sightings(rowsAt[p])
		} else {
			c.events(rowsAt[p])
			c.labels(presentAt[p])
		}
		delete(rowsAt, p)
		delete(presentAt, p)
	}
	for _, t := range truth.Targets {
		r.Labels += len(t.Present)
		check(place{t.Repo, string(t.Type), t.Number}, t)
	}
	unknown := slices.AppendSeq(slices.Collect(maps.Keys(rowsAt)), maps.Keys(presentAt))
	slices.SortFunc(unknown, func(a, b place) int {
		return cmp.Or(cmp.Compare(a.repo, b.repo), cmp.Compare(a.typ, b.typ), cmp.Compare(a.number, b.number))
	})
	for _, p := range unknown {
		check(p, TrueTarget{})
	}
	return r
}

// Forgotten returns the confirmed rows of before whose event is not in after.
func Forgotten(before, after []Row) []Row {
	kept := make(map[int64]bool, len(after))
	for _, r := range after {
		kept[r.EventID] = true
	}
	return slices.DeleteFunc(slices.Clone(before), func(r Row) bool { return r.EventID == 0 || kept[r.EventID] })
}

type comparison struct {
	report *Report
	place  place
	target TrueTarget
}

func (c comparison) add(kind DiffKind, row *Row, format string, args ...any) {
	c.report.Counts[kind]++
	c.report.Differences = append(c.report.Differences, Difference{kind, c.place.String(), c.target.Gone, fmt.Sprintf(format, args...), row})
}

func (e TrueEvent) String() string {
	return fmt.Sprintf("event %d, %s %q by %d at %s", e.ID, e.Action, e.LabelName, e.ActorID, e.At.Format(time.RFC3339))
}

func (r Row) String() string {
	return fmt.Sprintf("%s row of event %d, %s %q by %d at %s", r.State, r.EventID, r.Action, r.LabelName, r.ActorID, r.At.UTC().Format(time.RFC3339))
}

func (e TrueEvent) named(name string) bool {
	return name == e.LabelName || slices.Contains(e.OtherNames, name)
}

func (e TrueEvent) by(actor int64) bool { return actor == e.ActorID || actor == 0 && e.ActorHidden }

func (e TrueEvent) like(r *Row) bool { return string(e.Action) == r.Action && e.named(r.LabelName) }

// sightings checks a target that only webhooks tell of, which may be lost or repeated.
func (c comparison) sightings(rows []*Row) {
	for _, r := range rows {
		if r.State != "provisional" || !slices.ContainsFunc(c.target.Events, func(e TrueEvent) bool { return string(e.Action) == r.Action && e.by(r.ActorID) }) {
			c.add(Extra, r, "%s", r)
		}
	}
}

func (c comparison) events(rows []*Row) {
	byID := make(map[int64]*Row, len(rows))
	var loose []*Row // rows with no event id
	for _, r := range rows {
		switch {
		case r.EventID == 0:
			loose = append(loose, r)
		case byID[r.EventID] != nil:
			c.add(Extra, r, "a second %s", r)
		default:
			byID[r.EventID] = r
		}
	}
	take := func(fits func(*Row) bool) *Row {
		i := slices.IndexFunc(loose, fits)
		if i < 0 {
			return nil
		}
		r := loose[i]
		loose = slices.Delete(loose, i, i+1)
		return r
	}
	var absent []TrueEvent
	for _, e := range c.target.Events {
		r := byID[e.ID]
		delete(byID, e.ID)
		switch {
		case r != nil:
			c.pair(e, r)
		case e.Hidden || c.target.Gone != "":
			take(func(r *Row) bool { return e.like(r) && e.by(r.ActorID) && r.State != "confirmed" })
		default:
			absent = append(absent, e)
		}
	}
	for _, p := range c.target.Phantoms {
		r := take(func(r *Row) bool { return p.like(r) && p.by(r.ActorID) })
		if r != nil && r.State != "unconfirmed" && c.target.Gone == "" {
			c.add(Extra, r, "%s has no event behind it, and should be unconfirmed", r)
		}
	}
	for _, e := range absent {
		if r := take(e.like); r != nil {
			c.add(NotConfirmed, r, "%s has only the %s", e, r)
		} else {
			c.add(Missing, nil, "%s", e)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		c.add(Extra, byID[id], "%s", byID[id])
	}
	for _, r := range loose {
		c.add(Extra, r, "%s", r)
	}
}

func (c comparison) pair(e TrueEvent, r *Row) {
	for _, check := range [...]struct {
		kind DiffKind
		ok   bool
	}{
		{WrongAction, string(e.Action) == r.Action},
		{WrongName, e.named(r.LabelName)},
		{Misattributed, e.by(r.ActorID)},
		{WrongTime, e.At.Equal(r.At)},
		{NotConfirmed, r.State == "confirmed"},
	} {
		if !check.ok {
			c.add(check.kind, r, "%s has the %s", e, r)
		}
	}
}

func (c comparison) labels(shown []Present) {
	for _, l := range c.target.Present {
		i := slices.IndexFunc(shown, func(p Present) bool { return p.LabelName == l.Name })
		if i < 0 {
			c.add(WrongPresent, nil, "%q is on, but not shown", l.Name)
			continue
		}
		if got := shown[i].ActorID; got != l.ActorID && !slices.Contains(l.OtherActors, got) {
			c.add(WrongPresent, &Row{LabelName: l.Name, ActorID: got}, "%q was applied by %d, but is shown by %d", l.Name, l.ActorID, got)
		}
		shown = slices.Delete(shown, i, i+1)
	}
	for _, p := range shown {
		c.add(WrongPresent, nil, "%q is shown, but is off or shown twice", p.LabelName)
	}
}

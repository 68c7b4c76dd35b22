package forge

import (
	"fmt"
	"slices"
	"time"
)

// StateRow is a row of label_target_events.
type StateRow struct {
	Repo    string
	Type    string
	Number  int
	Event   string
	ActorID int64 // 0 for NULL
	At      time.Time
	State   string
}

// The kinds of difference in a state history.
const (
	MissingState DiffKind = "missing state change"
	ExtraState   DiffKind = "extra state change"
)

func (s TrueState) String() string {
	return fmt.Sprintf("%s by %d at %s", s.Action, s.ActorID, s.At.Format(time.RFC3339Nano))
}

func (r StateRow) String() string {
	return fmt.Sprintf("%s row, %s by %d at %s", r.State, r.Event, r.ActorID, r.At.UTC().Format(time.RFC3339Nano))
}

// CompareStates adds to the report how a store's state changes differ from the truth.
//
// A change that the timeline shows has one confirmed row, with its time and actor. One that
// it hides may have one row, at any time, with its actor or none. Where the target cannot be
// read, nothing can merge a repeated webhook, so a row need only be like some change.
func (r *Report) CompareStates(truth Truth, rows []StateRow) {
	rowsAt := map[place][]StateRow{}
	for _, row := range rows {
		p := place{row.Repo, row.Type, row.Number}
		rowsAt[p] = append(rowsAt[p], row)
	}
	for _, t := range truth.Targets {
		p := place{t.Repo, string(t.Type), t.Number}
		r.States += len(t.States)
		comparison{r, p, t}.states(rowsAt[p])
		delete(rowsAt, p)
	}
	for p, rows := range rowsAt {
		comparison{r, p, TrueTarget{}}.states(rows)
	}
}

func (s TrueState) mayBe(r StateRow) bool {
	return string(s.Action) == r.Event && (r.ActorID == s.ActorID || r.ActorID == 0)
}

func (s TrueState) isShownBy(r StateRow) bool {
	return s.mayBe(r) && s.At.Equal(r.At) && r.State == "confirmed" && (r.ActorID != 0 || s.ActorHidden)
}

func (c comparison) states(rows []StateRow) {
	// take removes the row that fits, and one that names an actor before one that does not.
	take := func(fits func(StateRow) bool) bool {
		i := slices.IndexFunc(rows, func(r StateRow) bool { return fits(r) && r.ActorID != 0 })
		if i < 0 {
			i = slices.IndexFunc(rows, fits)
		}
		if i >= 0 {
			rows = slices.Delete(rows, i, i+1)
		}
		return i >= 0
	}
	readable := c.target.Gone == "" && !c.target.Unreadable
	for _, s := range c.target.States {
		if readable && !s.Hidden && !take(s.isShownBy) {
			c.add(MissingState, nil, "%s", s)
		}
	}
	for _, s := range c.target.States {
		if s.RecordedTwice {
			take(s.mayBe)
		}
		if !readable {
			rows = slices.DeleteFunc(rows, s.mayBe)
		} else if s.Hidden {
			take(s.mayBe)
		}
	}
	for _, r := range rows {
		if c.target.Gone != Converted || r.Event != string(Closed) { // a conversion closes with no event
			c.add(ExtraState, nil, "%s", r)
		}
	}
}

package forge

import (
	"reflect"
	"testing"
	"time"
)

func TestCompareStatesFindsEachFault(t *testing.T) {
	t.Parallel()
	w := pastWorld()
	ann := w.NewAccount("ann", User)
	pull := w.Open(w.NewRepo(ann, "r"), PR, ann, "x")
	w.Close(pull, ann, NoEvent)
	w.Reopen(pull, ann)
	w.Merge(pull, ann)
	row := func(event Action, edit func(*StateRow)) StateRow {
		r := StateRow{"ann/r", "pr", 1, string(event), ann.ID, w.second(), "confirmed"}
		if edit != nil {
			edit(&r)
		}
		return r
	}
	closed, reopened, merged := row(Closed, nil), row(Reopened, nil), row(Merged, nil)
	wrong := map[DiffKind]int{MissingState: 1, ExtraState: 1}
	for name, c := range map[string]struct {
		rows []StateRow
		want map[DiffKind]int
	}{
		"all":                   {[]StateRow{closed, reopened, merged}, map[DiffKind]int{}},
		"all that has an event": {[]StateRow{reopened, merged}, map[DiffKind]int{}},
		"one lost":              {[]StateRow{closed, merged}, map[DiffKind]int{MissingState: 1}},
		"the merge's own close": {[]StateRow{closed, reopened, merged, closed}, map[DiffKind]int{ExtraState: 1}},
		"no actor":              {[]StateRow{reopened, row(Merged, func(r *StateRow) { r.ActorID = 0 })}, wrong},
		"another time":          {[]StateRow{reopened, row(Merged, func(r *StateRow) { r.At = r.At.Add(time.Second) })}, wrong},
		"provisional":           {[]StateRow{reopened, row(Merged, func(r *StateRow) { r.State = "provisional" })}, wrong},
		"another target":        {[]StateRow{reopened, row(Merged, func(r *StateRow) { r.Number = 2 })}, wrong},
	} {
		report := Compare(w.Truth(), nil, nil)
		if report.CompareStates(w.Truth(), c.rows); !reflect.DeepEqual(report.Counts, c.want) {
			t.Errorf("%s: %s", name, report)
		}
	}
}

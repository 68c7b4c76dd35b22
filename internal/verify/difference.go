package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"labeltrail/internal/provider"
	"labeltrail/internal/reconcile"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// Kind is a way in which the store can be wrong.
type Kind string

// The kinds of difference.
const (
	Missing       Kind = "missing"       // an action has no row
	Extra         Kind = "extra"         // a row has no action of its own
	Misattributed Kind = "misattributed" // a row names another account
	Altered       Kind = "altered"       // a row is wrong in some other way
	WrongPresent  Kind = "wrong_present" // the views
	WrongAnswer   Kind = "wrong_answer"  // stored intervals, signs or states
	Outdated      Kind = "outdated"      // a rename, deletion or move has not been noticed
)

// Difference is one thing that the store has wrong.
type Difference struct {
	Kind   Kind                `json:"kind"`
	Type   timeline.TargetType `json:"target_type,omitempty"`
	Number int                 `json:"target_number,omitempty"`
	RowID  int64               `json:"row_id,omitempty"`
	Detail string              `json:"detail"`
	Mended bool                `json:"mended"`
}

func nameDifferences(repo string, stored []timeline.Label, now provider.Catalogue) (found []Difference) {
	outdated := func(format string, args ...any) {
		found = append(found, Difference{Kind: Outdated, Detail: fmt.Sprintf(format, args...)})
	}
	if repo != now.Repo.FullName {
		outdated("the repository %s is now %s", repo, now.Repo.FullName)
	}
	names := make(map[timeline.LabelID]string, len(now.Labels))
	for _, l := range now.Labels {
		names[l.ID] = l.Name
	}
	// A deleted label shows as a wrong present one, wherever it matters.
	for _, l := range stored {
		switch name, listed := names[l.ID]; {
		case listed && l.Deleted:
			outdated("the label %q is stored as deleted, and is not", l.Name)
		case listed && name != l.Name:
			outdated("the label %q is now %q", l.Name, name)
		}
	}
	return found
}

func targetDifferences(f store.Finding) (found []Difference) {
	add := func(kind Kind, row int64, detail string) {
		found = append(found, Difference{Kind: kind, Type: f.Type, Number: f.Number, RowID: row, Detail: detail})
	}
	if (f.WasGone == "") != (f.IsGone == "") {
		add(Outdated, 0, fmt.Sprintf("it is stored as %s, and is %s", cmp.Or(f.WasGone, "present"), cmp.Or(f.IsGone, "present")))
	}
	for _, row := range f.Changes.Insert {
		add(Missing, 0, describeRow(row))
	}
	for _, r := range f.Changes.Remove {
		if r.Into != 0 {
			add(Extra, r.Row.ID, fmt.Sprintf("%s: it repeats row %d", describeRow(r.Row), r.Into))
		} else {
			add(Extra, r.Row.ID, describeRow(r.Row)+": there is no evidence for it")
		}
	}
	for _, u := range f.Changes.Update {
		followsEvidence := !slices.ContainsFunc(f.Drift.Update, func(o reconcile.Update) bool { return o.Old.ID == u.Old.ID })
		switch wrong := wrongColumns(u, followsEvidence); {
		case followsEvidence && u.New.State == timeline.Unconfirmed && u.Old.State != timeline.Unconfirmed:
			add(Extra, u.Old.ID, describeRow(u.Old)+": the timeline does not have it")
		case u.Old.Actor.ID != u.New.Actor.ID && (u.Old.Actor.ID != 0 || u.Old.State == timeline.Confirmed || !u.Old.Actor.MayBe(u.New.Actor)):
			add(Misattributed, u.Old.ID, fmt.Sprintf("%s: it was by %s", describeRow(u.Old), describeActor(u.New.Actor)))
		case len(wrong) > 0:
			add(Altered, u.Old.ID, describeRow(u.Old)+": "+strings.Join(wrong, ", "))
		}
	}

	if len(f.Stale) > 0 && f.Drift.Empty() { // else they name rows that are already reported
		add(WrongAnswer, 0, "its stored "+strings.Join(f.Stale, " and its ")+" are not what its evidence yields")
	}

	want := slices.Clone(f.Want)
	slices.SortFunc(f.InViews, func(a, b store.PresentLabel) int {
		return cmp.Or(cmp.Compare(a.Label, b.Label), cmp.Compare(a.Actor.ID, b.Actor.ID))
	})
	for _, inView := range f.InViews {
		i := slices.Index(want, inView)
		if i < 0 {
			i = slices.IndexFunc(want, func(h store.PresentLabel) bool { return h.Label == inView.Label })
		}
		if i < 0 {
			add(WrongPresent, 0, fmt.Sprintf("%q shows as on, and is off", inView.Label))
			continue
		}
		if want[i].Actor.ID != inView.Actor.ID {
			add(WrongPresent, 0, fmt.Sprintf("%q is credited to %s, and was applied by %s", inView.Label, describeActor(inView.Actor), describeActor(want[i].Actor)))
		}
		want = slices.Delete(want, i, i+1)
	}
	for _, h := range want {
		add(WrongPresent, 0, fmt.Sprintf("%q shows as off, and is on", h.Label))
	}
	return found
}

// wrongColumns says what is wrong with a row. One that follows the stored evidence may
// still gain from a read: being confirmed, or paired anew, does not make it wrong.
func wrongColumns(u reconcile.Update, followsEvidence bool) (wrong []string) {
	check := func(column, is, want string) {
		if is != want {
			wrong = append(wrong, fmt.Sprintf("%s is %q and should be %q", column, is, want))
		}
	}
	old, want := u.Old, u.New
	check("action", string(old.Action), string(want.Action))
	check("label_name", old.LabelName, want.LabelName)
	if followsEvidence && old.State != timeline.Confirmed {
		return wrong
	}
	check("actor_login", old.Actor.Login, want.Actor.Login)
	check("timestamp", formatTime(old.At), formatTime(want.At))
	check("label_id", fmt.Sprint(old.Label), fmt.Sprint(want.Label))
	if !followsEvidence {
		check("state", string(old.State), string(want.State))
		check("github_node_id", old.NodeID, want.NodeID)
		if len(wrong) == 0 {
			wrong = append(wrong, "its order or its links to the evidence are wrong")
		}
	}
	return wrong
}

func describeRow(r timeline.Row) string {
	return fmt.Sprintf("%s %q by %s at %s", r.Action, r.LabelName, describeActor(r.Actor), formatTime(r.At))
}

func formatTime(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }

func describeActor(a timeline.Actor) string {
	if a.ID == 0 {
		return cmp.Or(a.Login, "an unknown actor")
	}
	return strings.TrimSpace(fmt.Sprintf("%s (id %d)", a.Login, a.ID))
}

package dedup_test

import (
	"testing"
	"time"

	"labeltrail/internal/fake/forge"
	"labeltrail/internal/fake/mirror"
)

const presentSQL = `SELECT repo_full_name, label_name, actor_github_id FROM pr_labels_by_actor`

// wantChanges converts the rows, and checks the report beside what the views say before and after.
func (b *bed) wantChanges(before, changes, after string) {
	b.Helper()
	b.Want(before, presentSQL)
	if got := b.convert().changes; got != changes {
		b.Errorf("got the changes %q, want %q", got, changes)
	}
	b.Want(after, presentSQL)
}

func TestTheUsualSpellingIsKept(t *testing.T) {
	b := newBed(t, mirror.Schema)
	b.write(rowsOf(forge.Labeled, 0))
	_, removal := rowsOf(forge.Unlabeled, 10)
	shouted := removal
	shouted.Repo = "ACME/widgets"
	b.write(shouted)
	b.wantChanges("acme/widgets bug 7", `acme/widgets#1 "bug": on by ann (7) -> off`, "")
	b.Want("acme/widgets 2", `SELECT repo_full_name, count(*) FROM label_events GROUP BY 1`)
	b.wantKeyKept(removal)
}

// With the mirror's clock slow, a bot's newest row is the one without its id.
func TestANewActorIsReported(t *testing.T) {
	b := newBed(t, mirror.Schema)
	copied, hook := rowsOf(forge.Labeled, 0)
	copied.ActorID, copied.Login = 0, "sorter"
	hook.Login, hook.At = "sorter[bot]", copied.At.Add(-300*time.Millisecond)
	b.write(hook, copied)
	b.wantChanges("acme/widgets bug <nil>", `acme/widgets#1 "bug": on by sorter (no id) -> on by sorter[bot] (7)`, "acme/widgets bug 7")
}

func TestATieIsReported(t *testing.T) {
	b := newBed(t, mirror.Schema)
	add, _ := rowsOf(forge.Labeled, 0)
	removal, _ := rowsOf(forge.Unlabeled, 0)
	b.write(add, removal)
	b.wantChanges("", `acme/widgets#1 "bug": either way, by rows of one timestamp -> off`, "")
}

// Until they are imported, the mirror's later rows count in the views if they are newer than ours.
func TestRowsThatTheViewsAlreadyWeighChangeNothing(t *testing.T) {
	b := newBed(t, mirror.Schema)
	const on = "acme/widgets bug 7"
	for _, step := range []struct {
		action forge.Action
		minute int
		want   string
	}{
		{forge.Labeled, 20, on},
		{forge.Unlabeled, 10, on}, // older than our add
		{forge.Unlabeled, 40, ""},
		{forge.Labeled, 30, ""}, // older than our removal
		{forge.Labeled, 50, on},
	} {
		copied, _ := rowsOf(step.action, step.minute)
		b.write(copied)
		b.wantChanges(step.want, "", step.want)
	}
}

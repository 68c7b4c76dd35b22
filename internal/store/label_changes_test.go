package store_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

const (
	presentSQL = `SELECT label_name FROM present_labels ORDER BY 1`
	changesSQL = `SELECT kind, old_name, new_name, actor_login FROM label_changes ORDER BY noticed_at, id`
)

func named(label timeline.Label, name string) timeline.Label {
	label.Name = name
	return label
}

func (b *bed) labelRename(label timeline.Label, from, to string, by timeline.Actor) timeline.Delivery {
	d := b.delivery(widgets, by)
	d.Label = &timeline.LabelChange{Label: named(label, to), RenamedFrom: from}
	return d
}

// newBedWithBug is newBed with bug on issue 1.
func newBedWithBug(t *testing.T) *bed {
	b := newBed(t)
	b.read(b.now(), issue(1, added(1, bug, bob, day(2))))
	return b
}

func TestLabelRenamesArriveInAnyOrder(t *testing.T) {
	names := []string{"bug", "defect", "bounty", "paid"}
	for _, order := range [][]int{{0, 1}, {1, 0}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}} {
		t.Run(fmt.Sprint(order), func(t *testing.T) {
			b := newBedWithBug(t)
			for n, i := range order {
				b.change(b.labelRename(bug, names[i], names[i+1], ann))
				b.Want(names[slices.Max(order[:n+1])+1], presentSQL)
			}
			b.Want(strings.Join(names[:len(order)], "; "), `SELECT old_name FROM label_changes ORDER BY noticed_at, id`)
			b.Want("bug", `SELECT label_name_as_of FROM labels_at($1)`, day(3))
			b.Want("ann", `SELECT DISTINCT actor_login FROM label_changes`)
		})
	}
}

func TestARenameAnswersBeforeItsRowsFollow(t *testing.T) {
	b := newBedWithBug(t)
	if writes := b.writesOf(func() { b.change(b.labelRename(bug, "bug", "bounty", ann)) }); strings.Contains(writes, "label_events") {
		t.Errorf("the rename wrote %s", writes)
	}
	b.Want("bounty bug", `SELECT label_name, label_name_then FROM label_history`)
	b.must(b.store.RelabelAll(t.Context(), time.Minute))
	b.Want("bounty", `SELECT label_name FROM label_events`)
}

func TestAListAndAWebhookTellOfOneRename(t *testing.T) {
	for _, hookFirst := range []bool{true, false} {
		t.Run(fmt.Sprint("webhook first: ", hookFirst), func(t *testing.T) {
			b := newBedWithBug(t)
			rename := b.labelRename(bug, "bug", "bounty", ann)
			if hookFirst {
				b.change(rename)
			}
			b.list(b.now(), widgets, named(bug, "bounty"), docs)
			b.equal("a repeat", b.change(rename) == store.Repeat, hookFirst)
			b.Want("renamed bug bounty ann", changesSQL)
			b.Want("bounty", presentSQL)
		})
	}
}

func TestAListThatBeganBeforeARenameDoesNotUndoIt(t *testing.T) {
	b := newBedWithBug(t)
	began := b.now()
	b.change(b.labelRename(bug, "bug", "bounty", ann))
	b.list(began, widgets, bug, docs)
	b.Want("bounty", presentSQL)
}

func TestARenameIsNotCreditedWithAnOldOneLikeIt(t *testing.T) {
	b := newBed(t)
	b.list(b.now(), widgets, named(bug, "bounty"), docs)
	b.list(b.now(), widgets, bug, docs)
	b.Exec(`UPDATE lt_observations SET at = at - interval '30 days', until = until - interval '30 days'`)
	b.change(b.labelRename(bug, "bug", "bounty", bob))
	b.Want("renamed bug bounty <nil>; renamed bounty bug <nil>; renamed bug bounty bob", changesSQL)
}

func TestADeletionByWebhookOutlastsALaggingList(t *testing.T) {
	b := newBedWithBug(t)
	d := b.delivery(widgets, ann)
	d.Label = &timeline.LabelChange{Label: timeline.Label{ID: bug.ID, Name: bug.Name, Deleted: true}}
	b.change(d)
	b.list(b.now(), widgets, bug, docs)
	b.Want("", presentSQL)
	b.Want("deleted bug <nil> ann", changesSQL)
}

func TestALabelThatOneListLackedComesBack(t *testing.T) {
	b := newBedWithBug(t)
	b.list(b.now(), widgets, docs)
	b.Want("", presentSQL)
	b.list(b.now(), widgets, bug, docs)
	b.Want("bug", presentSQL)
	b.Want("", changesSQL)
}

package store_test

import (
	"fmt"
	"testing"

	"labeltrail/internal/timeline"
)

const (
	nameAtSQL   = `SELECT label_name_as_of, label_name_basis FROM labels_at($1)`
	renamesSQL  = `SELECT old_name, new_name, actor_login FROM label_changes ORDER BY noticed_at, id`
	renamedSign = `SELECT count(*) FROM label_signs() WHERE sign = 'renamed'`
)

func (b *bed) listBugAs(name string) { b.list(b.now(), widgets, named(bug, name), docs) }

func TestALostRenameDoesNotReachBack(t *testing.T) {
	b := newBedWithBug(t)
	settled := b.now()
	b.listBugAs("bug")
	unsure := b.now()
	b.change(b.labelRename(bug, "paid", "archive", ann))
	for range 2 {
		b.Want("bug assumed", nameAtSQL, day(3))
		b.Want("bug observed", nameAtSQL, settled)
		b.Want("bug changing", nameAtSQL, unsure)
		b.Want("archive observed", nameAtSQL, b.now())
		b.Want("bug paid <nil>; paid archive ann", renamesSQL)
		b.listBugAs("archive")
	}
}

func TestRedeliveredRenamesOnlyAddTheirSenders(t *testing.T) {
	b := newBedWithBug(t)
	b.listBugAs("bounty-50")
	settled, id := b.now(), b.Query(`SELECT id FROM label_changes`)
	b.listBugAs("bounty-50")
	for _, d := range []timeline.Delivery{
		b.labelRename(bug, "bug", "bounty", ann), b.labelRename(bug, "bounty", "bounty-50", bob),
		b.labelRename(bug, "before the first read", "bug", cy),
	} {
		b.change(d)
		b.Want("bug assumed", nameAtSQL, day(3))
		b.Want("bounty-50 observed", nameAtSQL, settled)
		b.Want("bounty-50", presentSQL)
	}
	b.Want("bug bounty ann; bounty bounty-50 bob", renamesSQL)
	b.Want(id, `SELECT id FROM label_changes WHERE new_name = 'bounty-50'`)
}

func TestEachSubsetOfThreeRenamesInEachOrder(t *testing.T) {
	b := newBed(t)
	orders := []string{"", "0", "1", "2", "01", "10", "02", "20", "12", "21", "012", "021", "102", "120", "201", "210"}
	name := func(i, step int) string { return fmt.Sprint(orders[i], "/", step) }
	label := func(i, step int) timeline.Label {
		return timeline.Label{ID: timeline.LabelID(100 + i), Name: name(i, step)}
	}
	list := func(step int) {
		var labels []timeline.Label
		for i := range orders {
			labels = append(labels, label(i, step))
		}
		b.list(b.now(), widgets, labels...)
	}
	list(0)
	for i := range orders {
		b.read(b.now(), issue(i+1, added(int64(i+1), label(i, 0), bob, day(2))))
	}
	merge := b.now()
	list(0)
	for i, order := range orders {
		for _, digit := range order {
			step := int(digit - '0')
			b.change(b.labelRename(label(i, 0), name(i, step), name(i, step+1), ann))
		}
	}
	for range 2 {
		b.Want("16", `SELECT count(*) FROM labels_at($1) WHERE label_name_as_of LIKE '%/0' AND label_name_basis = 'observed'`, merge)
		list(3)
	}
	b.Want("16", `SELECT count(*) FROM present_labels WHERE label_name LIKE '%/3'`)
	b.Want("33", `SELECT count(actor_login) FROM label_changes WHERE kind = 'renamed'`) // each webhook's, once
}

func TestOneRenameUnderTwoDeliveryIDs(t *testing.T) {
	b := newBedWithBug(t)
	b.change(b.labelRename(bug, "bug", "bounty", ann))
	b.change(b.labelRename(bug, "bug", "bounty", ann))
	b.listBugAs("bounty")
	b.Want("bug bounty ann", renamesSQL)
	b.Want("1", renamedSign)
}

func TestATargetsOwnWebhookTellsOfARenameSooner(t *testing.T) {
	b := newBed(t)
	add := added(1, named(bug, "bounty"), bob, b.now())
	b.deliver(b.hook(1, add))
	moment := b.now()
	b.listBugAs("bounty")
	b.Want("bounty changing", nameAtSQL, moment)
}

func TestALabelThatAReadShowsIsNotDeleted(t *testing.T) {
	b := newBedWithBug(t)
	onIt, before := issue(1, added(1, bug, bob, day(2))), b.now()
	b.list(b.now(), widgets, docs)
	b.Want("1", `SELECT number FROM lt_targets WHERE read_due_at IS NOT NULL`)
	b.read(before, onIt)
	b.Want("", presentSQL)

	b.read(b.now(), onIt)
	b.list(b.now(), widgets, docs)
	b.Want("bug", presentSQL)
	b.Want("", changesSQL)
}

func TestAnUnchangedListOfLabelsWritesNoneOfThem(t *testing.T) {
	b := newBedWithBug(t)
	// The repository's own row, and the end of the run of listings that show it public.
	b.equal("writes", b.writesOf(func() { b.listBugAs("bug") }), "lt_observations:1 lt_repos:1")
}

func TestPeriodsAreCheckedAndMended(t *testing.T) {
	b := newBedWithBug(t)
	b.change(b.labelRename(bug, "bug", "bounty", ann))
	b.listRoles(5, roles{bob: timeline.RoleWrite})
	wrong := func() string {
		keys, err := b.store.CheckFacts(t.Context(), b.repo)
		b.must(err)
		return fmt.Sprint(keys)
	}
	for damage, want := range map[string]string{
		`UPDATE lt_periods SET value = 'paid' WHERE value = 'bug'`:   "[{1 label_name 11}]",
		`UPDATE lt_labels SET name = 'paid' WHERE id = 12`:           "[{1 label_name 12}]",
		`UPDATE lt_label_changes SET actor_id = 3`:                   "[{1 label_name 11}]",
		`UPDATE lt_roles SET actor_id = '3'`:                         "[{1 role 2} {1 role 3}]",
		`UPDATE lt_repos SET seen_private = true`:                    "[{1 visibility 0}]",
		`DELETE FROM lt_periods WHERE fact = 'role' AND subject = 0`: "[{1 role 0}]",
	} {
		b.equal("before "+damage, wrong(), "[]")
		b.Exec(damage)
		b.equal(damage, wrong(), want)
		b.must(b.store.RederiveFacts(t.Context(), b.repo))
	}
	b.equal("at the end", wrong(), "[]")
}

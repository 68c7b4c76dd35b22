package dedup_test

import (
	"testing"

	"labeltrail/internal/dedup"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/fake/mirror"
	"labeltrail/internal/pg"
)

const (
	waitingSQL = `SELECT repo_full_name, target_number FROM label_events WHERE target_id IS NULL ORDER BY id`
	shownSQL   = `SELECT repo_full_name, pr_number FROM pr_labels_by_actor ORDER BY repo_full_name COLLATE "C", 2`
)

func (b *bed) takeIn() error {
	return dedup.Intake{Store: b.store, Settings: settings}.Once(b.Context())
}

// add is the webhook's row for bug going on a pull request.
func add(repo string, number int) mirror.Row {
	_, row := rowsOf(forge.Labeled, number)
	row.Repo, row.Number = repo, number
	return row
}

func TestIntakeLastsFromADedupUntilAnUndo(t *testing.T) {
	b := newBed(t, mirror.Schema)
	number := 0
	wantLeft := func(want string) {
		t.Helper()
		number++
		b.write(add("acme/one", number), add("acme/two", number))
		b.must(b.takeIn())
		b.Want(want, `SELECT repo_full_name FROM label_events WHERE target_id IS NULL AND target_number = $1 ORDER BY 1`, number)
	}
	run := func(undo bool, repos ...string) {
		t.Helper()
		o := options(false)
		o.Repos = repos
		var err error
		if undo {
			_, err = dedup.Undo(t.Context(), b.store, o)
		} else {
			_, err = dedup.Run(t.Context(), b.store, o)
		}
		b.must(err)
	}
	b.must(dedup.Adopt(t.Context(), b.store, func() {}))
	wantLeft("acme/one; acme/two")
	run(false, "ACME/one")
	wantLeft("acme/two")
	run(false)
	wantLeft("")
	run(true, "acme/one")
	wantLeft("acme/one")
	run(true)
	wantLeft("acme/one; acme/two")
	b.Want("10 0", `SELECT count(*), count(target_id) FROM label_events`)
}

func TestAWaitingRowCountsAtOnceUnderEachName(t *testing.T) {
	b := newBed(t, mirror.Schema)
	b.Exec(`INSERT INTO repos VALUES ('acme/widgets', NULL, true)`)
	b.write(add("acme/Widgets", 1))
	b.convert()
	b.Want("acme/Widgets 1; acme/widgets 1", shownSQL)

	_, removal := rowsOf(forge.Unlabeled, 5)
	stale, _ := rowsOf(forge.Labeled, 1)
	b.write(removal, stale, add("acme/widgets", 2))
	b.Want("acme/Widgets 2; acme/widgets 2", shownSQL)
	b.Want("4", `SELECT count(*) FROM label_history WHERE repo_full_name = 'acme/Widgets'`)
	b.must(b.takeIn())
	b.Want("acme/Widgets 2; acme/widgets 2", shownSQL)

	// Taken in or not, each row gets back the name that it was written with.
	b.write(add("acme/widgets", 3))
	_, err := dedup.Undo(t.Context(), b.store, options(false))
	b.must(err)
	b.Want("acme/Widgets 1; acme/widgets 1; acme/widgets 1; acme/widgets 2; acme/widgets 3", waitingSQL)
	b.Want("acme/Widgets 1; acme/widgets 2; acme/widgets 3", shownSQL)
}

func TestTheMirrorWaitsForNoMerge(t *testing.T) {
	b := newBed(t, mirror.Schema)
	taken, waiting := add("acme/widgets", 1), add("acme/widgets", 2)
	b.write(taken)
	b.convert()
	b.write(waiting)

	merge, err := b.store.DB.Begin(t.Context())
	b.must(err)
	defer merge.Rollback(t.Context())
	_, err = merge.Exec(t.Context(), `SELECT FROM lt_targets FOR UPDATE; UPDATE lt_repos SET imported = true; UPDATE lt_imports SET row_id = id; DELETE FROM label_events`)
	b.must(err)
	// Its role has no right to our tables.
	role := b.Query(`SELECT current_database()`) + "_mirror"
	b.Exec(`CREATE ROLE ` + role + `; GRANT INSERT ON label_events TO ` + role + `; GRANT USAGE ON label_events_id_seq TO ` + role)
	theirs := b.connect("options", "-crole="+role).DB
	for row, want := range map[mirror.Row]int64{taken: 0, waiting: 0, add("acme/widgets", 3): 1} {
		tag, err := theirs.Writes.Exec(t.Context(), mirror.Insert, row.Values()...) // which has a lock_timeout
		if err != nil || tag.RowsAffected() != want {
			t.Errorf("#%d: %d rows, %v", row.Number, tag.RowsAffected(), err)
		}
	}
}

func TestALockedTargetOrAnOddRowHoldsUpNoOther(t *testing.T) {
	b := newBed(t, mirror.Schema)
	b.write(add("acme/widgets", 1))
	b.convert()
	_, removal := rowsOf(forge.Unlabeled, 5)
	odd := add("acme/widgets", 3)
	odd.Label = ""
	b.write(removal, add("acme/widgets", 2), odd, add("not a name", 1))

	holder, err := b.store.DB.Begin(t.Context())
	b.must(err)
	defer holder.Rollback(t.Context())
	_, err = holder.Exec(t.Context(), `SELECT FROM lt_targets FOR UPDATE`)
	b.must(err)
	if err := b.takeIn(); !pg.Contended(err) {
		t.Errorf("got %v, want the lock to be reported", err)
	}
	b.Want("acme/widgets 1; acme/widgets 3; not a name 1", waitingSQL)
	b.must(holder.Rollback(t.Context()))
	b.must(b.takeIn())
	b.Want("acme/widgets 3; not a name 1", waitingSQL)
}

package store_test

import (
	"fmt"
	"testing"

	"labeltrail/internal/reconcile"
	"labeltrail/internal/timeline"
)

func TestRederiveOutdatedLeavesCurrentTargetsAlone(t *testing.T) {
	b := newBed(t)
	const targets = 250 // more than one transaction takes
	var snapshots []timeline.Snapshot
	for n := 1; n <= targets; n++ {
		snapshots = append(snapshots, issue(n, added(int64(n), bug, bob, day(2))))
	}
	b.read(b.now(), snapshots...)
	// Every stored answer is wrong, but only issue 7 claims to follow the present rules.
	b.Exec(`UPDATE lt_intervals SET actor_login = 'wrong'`)
	b.Exec(`UPDATE lt_targets SET rules = rules - 1 WHERE number <> 7`)

	rederive := func() { b.must(b.store.RederiveOutdated(t.Context(), reconcile.Version)) }
	b.equal("writes", b.writesOf(rederive), fmt.Sprintf("lt_intervals:%d lt_targets:%[1]d", targets-1))
	b.Want("7 wrong", `SELECT target_number, actor_login FROM present_labels WHERE actor_login <> 'bob'`)
	b.Want(fmt.Sprint(reconcile.Version), `SELECT DISTINCT rules FROM lt_targets`)
	b.equal("writes of a second run", b.writesOf(rederive), "")
}

func TestRederiveMakesNoTarget(t *testing.T) {
	b := newBed(t)
	b.equal("writes", b.writesOf(func() { b.must(b.store.Rederive(t.Context(), b.repo, []timeline.TargetKey{issue(1).TargetKey})) }), "")
}

package notify_test

import (
	"strconv"
	"testing"

	"labeltrail/internal/fake/forge"
)

func TestFindingASignReadsLittleOfALargeStore(t *testing.T) {
	const targets = 2000
	r := newRig(t)
	var issue *forge.Target
	for range targets {
		issue = r.World.Open(r.Repo, forge.Issue, r.Bob, "Each has two signs", r.bounty)
	}
	r.read()
	r.serve("GITHUB_TOKEN=")()
	r.World.AddLabel(issue, r.Docs, r.Bob)
	r.read()
	r.Query(`INSERT INTO lt_row_alerts (target_id, row_id, due_at, announced) SELECT target_id, id, NULL, '{own_target}' FROM label_events ON CONFLICT DO NOTHING`)
	r.Query(`ANALYZE`)

	// A session reports what it has read when it ends.
	rowsRead := func() int {
		r.Pool.Reset()
		r.store.DB.Reset()
		r.store.DB.Merges.Reset()
		r.store.DB.Writes.Reset()
		r.await("the other sessions to end", `count(pg_terminate_backend(pid)) = 0 FROM (
			SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()) other`)
		n, err := strconv.Atoi(r.Query(`SELECT sum(seq_tup_read + coalesce(idx_tup_fetch, 0))::bigint FROM pg_stat_user_tables WHERE schemaname = 'public'`))
		r.must(err)
		return n
	}
	before := rowsRead()
	stop := r.serve("GITHUB_TOKEN=")
	r.await("the alert to be sent", `NOT EXISTS (SELECT FROM lt_row_alerts WHERE due_at > 'epoch') AND `+noMessages)
	stop()
	r.wantSoFar("#2000 bob not_maintainer own_target")
	if read := rowsRead() - before; read == 0 || read > targets/2 {
		t.Errorf("%d rows were read", read)
	} else {
		t.Logf("%d rows were read", read)
	}
}

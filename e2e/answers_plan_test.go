package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
)

// fillTargets gives the seeded repository pull requests 2 to n, each with the rows and
// labels of its pull request 1, and another writer's row.
func (r *rig) fillTargets(n int) {
	for table, changes := range map[string]string{
		"lt_targets": `'id', id + i, 'number', number + i`, "lt_intervals": `'target_id', target_id + i`, "lt_signs": `'target_id', target_id + i`,
	} {
		r.Query(`INSERT INTO `+table+` SELECT c.* FROM `+table+` t, generate_series(1, $1 - 1) i, jsonb_populate_record(t, jsonb_build_object(`+changes+`)) c`, n)
	}
	r.Query(`
		INSERT INTO label_events (repo_full_name, target_number, target_type, label_name, action, actor_github_id, actor_login, "timestamp",
		                          state, repo_id, target_id, label_id, seq, natural_key)
		SELECT repo_full_name, target_number + i, target_type, label_name, action, actor_github_id, actor_login, "timestamp" - i * interval '1 s',
		       state, repo_id, target_id + i, label_id, seq, false
		FROM label_events, generate_series(1, $1 - 1) i`, n)
	r.Query(`
		INSERT INTO label_events (repo_full_name, target_number, target_type, label_name, action, "timestamp")
		SELECT 'acme/widgets', i, 'pr', 'theirs', 'labeled', '2025-01-01Z' FROM generate_series(2, $1) i`, n)
	r.Query(`ANALYZE`)
}

// rowsRead stands in for time, and is the same on any machine. It waits for the server to
// have gone, since only then are its counts in.
func (r *rig) rowsRead() (rows int) {
	r.Pool.Reset()
	r.Await("0", `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()`)
	_, err := fmt.Sscan(r.Query(`
		SELECT ((SELECT sum(seq_tup_read) FROM pg_stat_user_tables) + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes))::bigint`), &rows)
	r.must(err)
	return rows
}

func TestFeedReadsEachChangeOnce(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.serve()
	c := r.newFeedCopy("/api/v1", 100)
	r.catchUp(c)
	const rows = 3000
	r.Query(`ALTER TABLE label_events SET (autovacuum_enabled = off)`)
	r.Query(`
		INSERT INTO label_events (repo_full_name, target_number, label_name, action, "timestamp")
		SELECT 'old/mirror', i, 'bug', 'labeled', now() FROM generate_series(1, $1) i`, rows)
	r.Query(`ANALYZE`)
	r.Await("true", `SELECT changed_xid < pg_snapshot_xmin(pg_current_snapshot()) FROM label_events WHERE id = 1`)
	r.catchUp(c)
	r.server.Terminate()
	if read := r.rowsRead(); len(c.rows) != rows || read > 2*rows {
		t.Errorf("%d rows were read to pass on %d of one transaction's %d", read, len(c.rows), rows)
	}
}

func TestOneTargetIsReadByIndex(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	pr := r.Open(forge.PR)
	for _, by := range []*forge.Account{r.Ann, r.Bob} {
		r.World.RemoveLabel(pr, r.Bug, by)
		r.World.EditLabels(pr, by, []*forge.Label{r.Bug, r.Docs}, nil)
	}
	r.World.Merge(pr, r.Ann)
	r.backfill()
	r.World.RenameLabel(r.Bug, "defect", r.Ann)
	r.backfill("--full")
	const targets = 4000
	r.Query(`ALTER TABLE label_events SET (autovacuum_enabled = off)`)
	r.fillTargets(targets)

	for _, mode := range []string{"force_custom_plan", "force_generic_plan"} {
		r.Query(`ALTER DATABASE ` + r.Query(`SELECT current_database()`) + ` SET plan_cache_mode = ` + mode)
		before := r.rowsRead()
		r.serve()
		for _, question := range []string{"labels", "labels?at=merged", "labels?at=1h", "label-events", "label-intervals", "signs", "evidence"} {
			r.expect(r.call("GET", "/api/v1/pulls/acme/widgets/2000/"+question, ""), http.StatusOK, `"items":[{`)
		}
		r.server.Terminate()
		rows := r.rowsRead() - before
		if t.Log(mode, rows); rows == 0 || rows > targets/4 {
			t.Errorf("with %s, the questions about one target read %d rows", mode, rows)
		}
	}
}

//go:build bench

package e2e

import (
	"fmt"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/mirror"
	"labeltrail/internal/testrig"
)

// TestBenchIntake has a mirror's backfill copy events that are already confirmed, and then do so
// again. The baseline is the same inserts into the mirror's own table. Each is a statement a row,
// run in the server with a commit for each thousand, so that no latency hides our cost.
func TestBenchIntake(t *testing.T) {
	r := mirrorRig{newHubRigOn(t, fakegithub.Options{Points: -1}, testrig.Cluster(t).URL())}
	r.sql(mirror.Schema)
	r.sql(`CREATE TABLE baseline (LIKE label_events INCLUDING ALL)`)
	r.seed()
	r.history(benchScale(t, 10_000))
	r.sql(`INSERT INTO repos VALUES ('acme/widgets', NULL, true)`)
	r.dedup()
	r.backfill()
	r.sql(`CREATE TABLE copies AS SELECT *, row_number() OVER (ORDER BY target_id, "timestamp") AS n FROM label_events`)
	r.sql(`VACUUM ANALYZE`)
	rows := r.Query(countSQL)
	insertInto := func(table string) time.Duration {
		r.sql(`CHECKPOINT`)
		return timed(func() {
			r.sql(fmt.Sprintf(`DO $$ DECLARE c copies; BEGIN FOR c IN SELECT * FROM copies ORDER BY n LOOP
				INSERT INTO %s (repo_full_name, target_number, target_type, label_name, action, actor_github_id, actor_login, "timestamp")
				VALUES (c.repo_full_name, c.target_number, c.target_type, c.label_name, c.action, c.actor_github_id, c.actor_login, c."timestamp")
				ON CONFLICT DO NOTHING;
				IF c.n %% 1000 = 0 THEN COMMIT; END IF; END LOOP; END $$`, table))
		})
	}
	baseline, inserts := insertInto("baseline"), insertInto("label_events")
	server := r.serve()
	intake := timed(func() {
		for r.Query(`SELECT EXISTS (SELECT FROM lt_waiting_repos)`) == "true" {
			time.Sleep(50 * time.Millisecond)
		}
	})
	const sizes = `SELECT (SELECT count(*) FROM label_events), (SELECT count(*) FROM lt_imports)`
	r.Want(rows+" "+rows, sizes)
	again := insertInto("label_events")
	r.Want(rows+" "+rows, sizes)

	figure("%s rows: inserts into the mirror's own table %.1f s, and into ours %.1f s", rows, baseline.Seconds(), inserts.Seconds())
	figure("taking them in: %.1f s in %.0f MB; %.1f times the first, and %.1f times the second (target: at most 5)",
		intake.Seconds(), peakMB(server.Pid), intake.Seconds()/baseline.Seconds(), intake.Seconds()/inserts.Seconds())
	figure("the same inserts again, which are skipped: %.1f s, %.1f times the first", again.Seconds(), again.Seconds()/baseline.Seconds())
}

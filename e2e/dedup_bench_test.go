//go:build bench

package e2e

import (
	"fmt"
	"os"
	"strconv"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/fake/mirror"
	"labeltrail/internal/testrig"
)

// TestBenchDedup times dedup, adoption included, against copying the same rows into a new
// table with the mirror's three indexes, on a durable PostgreSQL.
func TestBenchDedup(t *testing.T) {
	size := 1_000_000
	if text := os.Getenv("LABELTRAIL_BENCH_ROWS"); text != "" {
		var err error
		if size, err = strconv.Atoi(text); err != nil || size < 1 {
			t.Fatalf("LABELTRAIL_BENCH_ROWS is %q, and must be a number of rows", text)
		}
	}
	r := mirrorRig{newHubRigOn(t, fakegithub.Options{}, testrig.Cluster(t).URL())}
	r.sql(mirror.Schema)
	r.fill(size)

	r.sql(`CREATE TABLE baseline (LIKE label_events INCLUDING INDEXES)`)
	r.sql(`CHECKPOINT`)
	baseline := timed(func() { r.sql(`INSERT INTO baseline SELECT * FROM label_events`) })
	r.sql(`DROP TABLE baseline`)
	r.sql(`CHECKPOINT`)
	dry, dryMB := r.measure("dedup", "--dry-run")
	took, mb := r.measure("dedup")
	r.Want(fmt.Sprint(size, " 0"), `SELECT count(*), (SELECT count(*) FROM label_events WHERE target_id IS NULL) FROM lt_imports`)

	figure("%d rows in %s repositories became %s", size, r.Query(`SELECT count(*) FROM lt_repos`), r.Query(countSQL))
	figure("copy: %.1f s; dry run: %.1f s in %.0f MB", baseline.Seconds(), dry.Seconds(), dryMB)
	figure("dedup: %.1f s, %.2f times the copy (target: at most 5), peak RSS %.0f MB (target: under 200)", took.Seconds(), took.Seconds()/baseline.Seconds(), mb)
}

// fill writes repositories of about 25,000 rows, mixed in the table as if written side by side.
func (r mirrorRig) fill(size int) {
	r.sql(`CREATE UNLOGGED TABLE staged (LIKE label_events)`)
	for seed, made := uint64(0), 0; made < size; seed++ {
		w := forge.New()
		w.Clock.Set(time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC))
		rows := mirror.Generate(w, mirror.Options{
			Seed: seed, Owner: fmt.Sprint("owner-", seed), Targets: 3000, Steps: 9000, Faults: .01, Backfills: 9, LabelChanges: 1,
		}).Rows
		rows = rows[:min(len(rows), size-made)]
		r.must(mirror.Copy(r.Context(), r.Pool, "staged", rows))
		made += len(rows)
	}
	const columns = `repo_full_name, target_number, target_type, label_name, action, actor_github_id, actor_login, "timestamp"`
	r.sql(`INSERT INTO label_events (` + columns + `) SELECT ` + columns + ` FROM staged ORDER BY id / 20, repo_full_name, id; DROP TABLE staged`)
	r.sql(`VACUUM ANALYZE label_events`)
}

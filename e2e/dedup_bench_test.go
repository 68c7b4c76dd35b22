//go:build bench

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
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

	timed := func(what string, fn func()) time.Duration {
		r.sql(`CHECKPOINT`)
		start := time.Now()
		fn()
		took := time.Since(start)
		fmt.Printf("%-9s %7.1f s\n", what, took.Seconds())
		return took
	}
	r.sql(`CREATE TABLE baseline (LIKE label_events INCLUDING INDEXES)`)
	baseline := timed("copy", func() { r.sql(`INSERT INTO baseline SELECT * FROM label_events`) })
	r.sql(`DROP TABLE baseline`)

	var dry, out dedupOutput
	var peak int
	timed("dry run", func() { dry, peak = r.measure("--dry-run") })
	took := timed("dedup", func() {
		var rss int
		out, rss = r.measure()
		peak = max(peak, rss)
	})
	if out.Total != dry.Total || out.Total.Imported != size {
		t.Errorf("the dry run said %+v, and the real one %+v", dry.Total, out.Total)
	}
	r.want(fmt.Sprint(out.Total.After), countSQL)
	fmt.Printf("%d rows in %d repositories became %d: %.2f times the copy, peak RSS %d MB\n",
		size, len(out.Repos), out.Total.After, took.Seconds()/baseline.Seconds(), peak>>10)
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
		r.must(mirror.Copy(r.Context(), r.db, "staged", rows))
		made += len(rows)
	}
	const columns = `repo_full_name, target_number, target_type, label_name, action, actor_github_id, actor_login, "timestamp"`
	r.sql(`INSERT INTO label_events (` + columns + `) SELECT ` + columns + ` FROM staged ORDER BY id / 20, repo_full_name, id; DROP TABLE staged`)
	r.sql(`VACUUM ANALYZE label_events`)
}

// measure runs dedup, and returns its peak resident memory in KB. That is read from /proc,
// since the figure that a parent is told of includes its own size at the fork.
func (r mirrorRig) measure(flags ...string) (out dedupOutput, peak int) {
	var stdout, stderr strings.Builder
	cmd := testrig.Command(r.T, r.env, append([]string{"dedup", "--json"}, flags...)...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	r.must(cmd.Start())
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case err := <-ended:
			if err != nil {
				r.Fatalf("%v\n%s", err, stderr.String())
			}
			r.must(json.Unmarshal([]byte(stdout.String()), &out))
			return out, peak
		case <-time.After(50 * time.Millisecond):
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			if _, rest, found := strings.Cut(string(status), "VmHWM:"); found {
				peak, _ = strconv.Atoi(strings.Fields(rest)[0])
			}
		}
	}
}

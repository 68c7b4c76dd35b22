//go:build bench

package e2e

import (
	"fmt"
	"io"
	"os"
	"testing"
	"time"
)

// The baselines are tables that hold each answer's every column ready, and need no join.
const plainTables = `
	CREATE TABLE plain_intervals AS
	SELECT ` + asOfColumns + `, started_at, ended_at, merged_at, closed_at,
	       CASE WHEN closed_at < started_at THEN started_at ELSE least(ended_at, closed_at) END AS stopped_at
	FROM lt_spans;
	CREATE TABLE plain_signs AS SELECT * FROM label_signs();
	ANALYZE plain_intervals, plain_signs`

const asOfColumns = `repo_full_name, target_type, target_number, label_name, actor_github_id, actor_association, state, actor_login, applied_at,
	label_id, color, platform, confidential, label_name_then, row_id, actor_role, actor_role_basis, with_opening, repo_id, target_id`

func TestBenchAnswers(t *testing.T) {
	const (
		inRepo  = ` WHERE repo_full_name = 'acme/widgets'`
		length  = `date_part('epoch', coalesce(stopped_at, now()) - started_at)`
		monthly = `now() - interval '30 days'`
	)
	plainAt := func(moment string) string {
		return `SELECT ` + asOfColumns + `, ` + moment + `, label_name, false FROM plain_intervals` + inRepo +
			` AND started_at <= ` + moment + ` AND (ended_at <= ` + moment + `) IS NOT TRUE`
	}
	for _, targets := range []int{benchScale(t, 10_000), benchScale(t, 100_000)} {
		r := largeRepository(t, targets)
		_, err := r.Pool.Exec(t.Context(), plainTables)
		r.must(err)
		r.Query(`VACUUM`)
		figure("a repository of %d events, against a plain table; medians of 5", 10*targets)
		for _, c := range []struct{ name, target, ours, plain string }{
			{"label_times", "5", `SELECT * FROM label_times('acme/widgets')`, `
				SELECT label_name, max(color), count(*), count(*) FILTER (WHERE stopped_at IS NULL),
				       percentile_cont(0.5) WITHIN GROUP (ORDER BY ` + length + `), percentile_cont(0.9) WITHIN GROUP (ORDER BY ` + length + `)
				FROM plain_intervals` + inRepo + ` AND (closed_at < started_at) IS NOT TRUE GROUP BY label_name`},
			{"labels_at_merge", "5", `SELECT * FROM labels_at_merge` + inRepo, plainAt(`merged_at`)},
			{"labels_at", "5", `SELECT * FROM labels_at(` + monthly + `)` + inRepo, plainAt(monthly)},
			{"label_days", "5", `SELECT * FROM label_days('acme/widgets', current_date - 3000, current_date)`, `
				SELECT day + later, label_name, total FROM (
					SELECT day, label_name, sum(sum(change)) OVER w AS total, lead(day, 1, current_date + 1) OVER w AS next_day
					FROM plain_intervals, LATERAL (VALUES ((started_at AT TIME ZONE 'UTC')::date, 1), ((stopped_at AT TIME ZONE 'UTC')::date, -1)) d (day, change)` +
				inRepo + ` AND day <= current_date GROUP BY day, label_name WINDOW w AS (PARTITION BY label_name ORDER BY day)) c,
					generate_series(0, next_day - day - 1) later
				WHERE total > 0`},
			{"label_signs", "15", `SELECT * FROM label_signs()` + inRepo, `SELECT * FROM plain_signs` + inRepo},
		} {
			var ours, plain []time.Duration
			var rows [2]int64
			for range 5 {
				ours = append(ours, timed(func() { rows[0] = r.fetchAll(c.ours) }))
				plain = append(plain, timed(func() { rows[1] = r.fetchAll(c.plain) }))
			}
			// The plain table knows nothing of reopenings, which shift a few days.
			if rows[0] == 0 || max(rows[0]-rows[1], rows[1]-rows[0]) > rows[0]/100 {
				t.Fatalf("%s has %d rows, and its baseline %d", c.name, rows[0], rows[1])
			}
			a, b := middle(ours).Seconds(), middle(plain).Seconds()
			figure("  %-16s %6.0f ms against %5.0f ms: %.1f times (target at most %s); %d rows", c.name, 1000*a, 1000*b, a/b, c.target, rows[0])
		}
	}
}

// fetchAll reads a query's whole result, with JIT off as the manual advises, and counts its rows.
func (r *rig) fetchAll(sql string) int64 {
	conn, err := r.Pool.Acquire(r.Context())
	r.must(err)
	defer conn.Release()
	_, err = conn.Exec(r.Context(), `SET jit = off`)
	r.must(err)
	tag, err := conn.Conn().PgConn().CopyTo(r.Context(), io.Discard, `COPY (`+sql+`) TO STDOUT (FORMAT binary)`)
	r.must(err)
	return tag.RowsAffected()
}

// largeRepository is a rig whose acme/widgets has so many targets, of ten events each.
func largeRepository(t *testing.T, targets int) hubRig {
	r := benchRig(t)
	evidence, err := os.ReadFile("testdata/large-repository.sql")
	r.must(err)
	_, err = r.Pool.Exec(t.Context(), fmt.Sprintf("SET bench.targets = %d; %s", targets, evidence))
	r.must(err)
	r.run("migrate")
	r.Query(`VACUUM ANALYZE`)
	r.Query(`CHECKPOINT`)
	return r
}

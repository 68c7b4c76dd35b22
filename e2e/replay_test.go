package e2e

import (
	"fmt"
	"os"
	"testing"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/fake/forge"
)

// wantFormat1Answers compares the stored answers with format 1's replay of the rows. Each of
// its conditions leaves out something that format 1 did not know, or got wrong.
func (r *rig) wantFormat1Answers() {
	r.Helper()
	replay, err := os.ReadFile("testdata/replay-1.sql")
	r.must(err)
	tx, err := r.Pool.Begin(r.Context())
	r.must(err)
	defer tx.Rollback(r.Context())
	_, err = tx.Exec(r.Context(), string(replay)+`
		SET LOCAL jit = off;
		UPDATE lt_repos SET roles_first_listed_at = NULL; -- so that not_maintainer goes by maintainers
		CREATE TABLE asked AS SELECT percentile_disc(ARRAY[.2, .5, .8, 1]) WITHIN GROUP (ORDER BY "timestamp") AS moments FROM label_events;
		CREATE TABLE target AS
		SELECT repo_full_name, target_type, target_number, moved_in_at IS NOT NULL AS moved,
		       target_id IN (SELECT target_id FROM label_target_events WHERE event = 'reopened') AS reopened,
		       -- It had only closed_at, which a close's event can trail.
		       target_id IN (SELECT id FROM lt_targets WHERE lower(closed_during) <> closed_at AND id IN (SELECT target_id FROM lt_state_reports)) AS skewed,
		       -- It forgot that a label had come or gone silently, once a later action or a deletion followed.
		       target_id IN (SELECT target_id FROM lt_intervals i JOIN lt_labels l ON (l.repo_id, l.id) = (i.repo_id, i.label_id) JOIN lt_targets t ON t.id = target_id
		                     WHERE l.moved OR earliest_start IS NOT NULL AND end_reason = 'unlabeled' AND started_at < ended_at
		                        OR end_reason = 'lapsed' AND (ended_at < l.existed_at OR t.gone IS NOT NULL OR EXISTS (
		                            SELECT FROM lt_intervals n WHERE (n.target_id, n.label_id) = (i.target_id, i.label_id) AND n.seq > i.seq AND NOT n.continues))) AS forgot
		FROM label_targets`)
	r.must(err)
	const (
		key     = `repo_full_name, target_type, target_number, label_name, `
		present = key + `actor_github_id, actor_association, state, actor_login, applied_at, label_id, color, platform, confidential`
		asOf    = present + `, label_name_then, row_id, as_of`
		same    = `NOT moved AND NOT forgot AND label_name <> '(deleted label)'`
	)
	for _, c := range []struct{ columns, from, where string }{
		{present, `%s.present_labels`, `true`},
		{asOf, `%s.labels_at_merge`, same + ` AND applied_at IS NOT NULL`},
		{asOf, `%s.labels_at_close`, same + ` AND applied_at IS NOT NULL`},
		{asOf, `asked, unnest(moments || now()) moment, %s.labels_at(moment)`, same + ` AND applied_at IS NOT NULL`},
		{key + `started_at, started_by_github_id, started_by_login, ended_at, ended_by_github_id, ended_by_login, end_reason, state, estimated,
			start_row_id, end_row_id, label_id, color, target_closed_at, running`, `%s.label_intervals`, same + ` AND (start_row_id IS NOT NULL OR end_row_id IS NULL)`},
		{key + `start_row_id, round(seconds::numeric, 3), stopped_at`, `%s.label_intervals`, same + ` AND NOT reopened AND NOT skewed AND start_row_id IS NOT NULL`},
		{key + `sign, actor_github_id, actor_login, "timestamp", row_ids, row_id, label_change_id, confidential`, `%s.label_signs()`,
			`NOT moved AND NOT forgot AND NOT (reopened AND sign = 'after_close') AND NOT (sign = 'renamed' AND EXISTS (
				SELECT FROM public.label_intervals i WHERE i.target_id = a.target_id AND i.label_name = a.label_name AND i.estimated))`},
	} {
		query := func(schema string) string {
			return `SELECT ` + c.columns + ` FROM ` + fmt.Sprintf(c.from, schema) + ` a JOIN target USING (repo_full_name, target_type, target_number) WHERE ` + c.where
		}
		rows, err := tx.Query(r.Context(), `
			WITH old AS (`+query("replay")+`), new AS (`+query("public")+`)
			(SELECT 'only replayed: ' || d FROM (TABLE old EXCEPT ALL TABLE new) d LIMIT 3) UNION ALL
			(SELECT 'only stored: ' || d FROM (TABLE new EXCEPT ALL TABLE old) d LIMIT 3) UNION ALL
			SELECT 'nothing was compared' WHERE NOT EXISTS (TABLE new) AND $1`, c.where == `true` || c.from == `%s.label_intervals`)
		r.must(err)
		differences, err := pgx.CollectRows(rows, pgx.RowTo[string])
		r.must(err)
		for _, d := range differences {
			r.Errorf(c.from+": %s", "", d)
		}
	}
}

func TestStoredAnswersEqualTheReplay(t *testing.T) {
	t.Parallel()
	for seed, p := range bothPlatforms() {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			r, seed := newRig(t, p), uint64(seed)+*pastSeed
			r.shareClock()
			r.serve()
			r.Courier.SetPolicy(forge.Policy{Seed: seed, Lose: .2, Duplicate: .1, Shuffle: true, Workers: 2})
			options := forge.DriverOptions{Seed: seed, Repos: 2, Targets: 14, Repo: r.repoSettings, Lifecycle: true, Calm: 3, Vanish: true, NullActors: true, Phantoms: true}
			if p.name == "gitlab" {
				options.Transfer, options.Phantoms, options.NullActors = new(fakegitlab.Move()), false, false
			}
			driver := forge.NewDriver(r.World, options)
			for range 3 {
				driver.Steps(150)
				r.settle()
				r.Await("0", `SELECT count(*) FROM lt_repos WHERE relabel_from IS NOT NULL`)
				r.wantFormat1Answers()
			}
		})
	}
}

package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"labeltrail/db"
	"labeltrail/internal/fake/fakegithub"
)

// restoredRig is a rig on a database that an earlier release stored.
func restoredRig(t *testing.T, file string) hubRig {
	r := newHubRig(t, fakegithub.Options{})
	dump, err := os.ReadFile(file)
	r.must(err)
	_, err = r.Pool.Exec(t.Context(), string(dump))
	r.must(err)
	r.Pool.Reset() // a dump changes its session's settings
	return r
}

func TestUpgradeKeepsAnswersAndWhatUsersBuiltOnThem(t *testing.T) {
	t.Parallel()
	r := restoredRig(t, "testdata/format-1.sql")
	reader := "reader_" + r.Query(`SELECT current_database()`)
	_, err := r.Pool.Exec(t.Context(), `
		CREATE VIEW my_signs AS SELECT * FROM label_signs('{cy}');
		CREATE VIEW my_days AS SELECT * FROM label_days('acme/gadgets', '2026-01-01', '2026-01-05');
		CREATE VIEW my_times AS SELECT label_name, intervals, running FROM label_times('acme/gizmos');
		CREATE VIEW my_labels AS SELECT * FROM labels_at('2100-01-01Z');
		CREATE VIEW my_merges AS SELECT * FROM labels_at_merge;
		CREATE VIEW my_present AS SELECT * FROM present_labels;
		CREATE VIEW my_intervals AS SELECT label_name, started_at, ended_at, end_reason, stopped_at FROM label_intervals;
		CREATE ROLE `+reader+`; GRANT SELECT ON ALL TABLES IN SCHEMA public TO `+reader)
	r.must(err)
	answers := func() (all []string) {
		tx, err := r.Pool.Begin(t.Context())
		r.must(err)
		defer tx.Rollback(t.Context())
		_, err = tx.Exec(t.Context(), `SET LOCAL ROLE `+reader)
		r.must(err)
		for view := range strings.FieldsSeq("my_signs my_days my_times my_labels my_merges my_present my_intervals") {
			var rows string
			r.must(tx.QueryRow(t.Context(), `SELECT coalesce(string_agg(v::text, ' ' ORDER BY v::text), '') FROM `+view+` v`).Scan(&rows))
			all = append(all, view+": "+rows)
		}
		return all
	}
	before := answers()
	r.run("migrate")
	for i, after := range answers() {
		if after != before[i] {
			t.Errorf("before: %s\n after: %s", before[i], after)
		}
	}
	r.Want("acme/gizmos full true", `SELECT full_name, kind, background FROM lt_runs JOIN lt_repos r ON r.id = repo_id WHERE finished_at IS NULL`)
}

// These are the statements by which a merge of format 1 writes its target, with that release's session.
func TestReplicaOfFormat1IsRefusedItsWrites(t *testing.T) {
	t.Parallel()
	r := restoredRig(t, "testdata/format-1.sql")
	r.run("migrate")
	r.Want("0", `SELECT count(*) FROM lt_label_states`) // which it reads first
	for _, sql := range []string{
		`INSERT INTO lt_targets (id, repo_id, number, type) VALUES (4294967395, 1, 99, 'issue')`,
		`UPDATE lt_targets SET status = 'open', came_with = NULL`,
	} {
		_, err := r.Pool.Exec(t.Context(), sql)
		if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || !strings.HasPrefix(refusal.Code, "57") {
			t.Errorf("%s: got %v, want the class of error that it answers with 503", sql, err)
		}
	}
}

func TestInterruptedUpgradeResumes(t *testing.T) {
	t.Parallel()
	r := restoredRig(t, "testdata/format-1.sql")
	r.run("migrate")
	want := r.Query(presentSQL)
	// As it stands when the tables are migrated, and nothing else is done.
	_, err := r.Pool.Exec(t.Context(), `TRUNCATE lt_intervals, lt_signs; UPDATE lt_targets SET rules = 0; COMMENT ON VIEW present_labels IS 'labeltrail views 0123'`)
	r.must(err)
	if stdout, stderr, code := r.try("labels", "acme/gizmos"); code != 1 || !strings.Contains(stderr, "labeltrail migrate") {
		t.Errorf("an answer was given: exit %d\n%s%s", code, stdout, stderr)
	}
	r.serve()
	r.expect(r.call("GET", "/api/v1/pulls/acme/gizmos/1/labels", ""), http.StatusOK, `"name":"bounty"`)
	r.Want(want, presentSQL)
}

func TestViewsOfALaterReleaseStay(t *testing.T) {
	t.Parallel()
	r := newHubRig(t, fakegithub.Options{})
	r.run("migrate")
	const stampSQL = `SELECT obj_description('present_labels'::regclass)`
	ours := r.Query(stampSQL)
	for version, replaced := range map[int]bool{db.ViewsVersion - 1: true, db.ViewsVersion: true, db.ViewsVersion + 1: false} {
		stamp := fmt.Sprintf("labeltrail views v%d 0123", version)
		r.Query(`COMMENT ON VIEW present_labels IS '` + stamp + `'`)
		if r.run("migrate"); replaced {
			stamp = ours
		}
		r.Want(stamp, stampSQL)
	}
}

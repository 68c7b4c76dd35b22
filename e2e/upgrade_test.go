package e2e

import (
	"net/http"
	"os"
	"strings"
	"testing"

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
	for _, file := range []string{"format-1.sql", "format-2.sql"} {
		t.Run(file, func(t *testing.T) { upgradeUnderUsersViews(t, restoredRig(t, "testdata/"+file)) })
	}
}

func upgradeUnderUsersViews(t *testing.T, r hubRig) {
	reader := "reader_" + r.Query(`SELECT current_database()`)
	_, err := r.Pool.Exec(t.Context(), `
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
		for view := range strings.FieldsSeq("my_times my_labels my_merges my_present my_intervals") {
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
}

func TestUpgradeNamesAUsersViewThatIsInItsWay(t *testing.T) {
	t.Parallel()
	r := restoredRig(t, "testdata/format-1.sql")
	r.Query(`CREATE VIEW my_signs AS SELECT * FROM label_signs()`)
	if _, stderr, code := r.try("migrate"); code != 1 || !strings.Contains(stderr, "view my_signs depends on") {
		t.Errorf("exit %d\n%s", code, stderr)
	}
	r.Query(`DROP VIEW my_signs`)
	r.run("migrate")
	wantScenario(r)
}

func TestInterruptedUpgradeResumes(t *testing.T) {
	t.Parallel()
	r := restoredRig(t, "testdata/format-1.sql")
	r.run("migrate")
	r.Want("acme/gizmos full true", `SELECT full_name, kind, background FROM lt_runs JOIN lt_repos r ON r.id = repo_id WHERE finished_at IS NULL`)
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

func TestAReleaseNeverWritesToANewerSchema(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.serve()
	r.deliver(labelDelivery("before", 1))
	r.Query(`INSERT INTO lt_schema_version (version_id, is_applied) VALUES ($1, true)`, db.Version+1)
	r.World.RenameLabel(r.Bug, "defect", r.Ann)
	for _, d := range append(r.Courier.Take(), labelDelivery("after", 2)) {
		r.expect(r.post(r.server, d), http.StatusServiceUnavailable, "")
	}
	r.expect(r.call("GET", "/api/v1/health", ""), http.StatusServiceUnavailable, "")
	r.expect(r.call("GET", "/api/v1/issues/acme/gadgets/1/labels", ""), http.StatusOK, `"name":"bug"`)
	r.Want("1 1", `SELECT count(*), (SELECT count(*) FROM processed_events) FROM label_events`)
	if _, stderr, code := r.try("backfill", "acme/widgets"); code != 1 || !strings.Contains(stderr, "upgrade labeltrail") {
		t.Errorf("exit %d\n%s", code, stderr)
	}
}

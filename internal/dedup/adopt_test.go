package dedup_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/dedup"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/fake/mirror"
	"labeltrail/internal/testrig"
)

func TestEachKnownShapeIsAdoptedAndGivenBack(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ schema, check, want string }{
		"the table alone": {mirror.Tables, `SELECT count(*) FROM maintainers`, "0"},
		"the key as a constraint": {
			mirror.Tables + `ALTER TABLE label_events ADD CONSTRAINT once UNIQUE NULLS NOT DISTINCT (repo_full_name, target_number, target_type, label_name, action, "timestamp")`,
			`SELECT count(*) FROM pg_class WHERE relname = 'once'`, "0",
		},
		"an extra column": {
			mirror.Schema + `ALTER TABLE label_events ADD actor_association varchar(20) DEFAULT gen_random_uuid()::varchar(20)`,
			`SELECT length(extra ->> 'actor_association') FROM label_events_archive`, "20; 20",
		},
		"an identity": {
			strings.Replace(mirror.Schema, "serial", "integer GENERATED ALWAYS AS IDENTITY", 1),
			`SELECT setval(pg_get_serial_sequence('label_events', 'id'), 5000000000)`, "5000000000",
		},
		"ids past 32 bits": {
			mirror.Schema,
			`INSERT INTO label_events SELECT setval('label_events_id_seq', 5000000000), 'a/b', NULL, 'pr', 'x', 'y', NULL, NULL, now() RETURNING id`, "5000000000",
		},
		"dependants and grants": {
			mirror.Schema + `
				INSERT INTO maintainers VALUES ('acme/widgets', '7', 'ann', 'MEMBER');
				CREATE VIEW pr_scores AS SELECT label_name, actor_association FROM pr_labels_by_actor;
				CREATE MATERIALIZED VIEW totals AS SELECT count(label_name) FROM label_events;
				GRANT SELECT ON pr_labels_by_actor TO PUBLIC`,
			`SELECT *, has_table_privilege('public', 'pr_labels_by_actor', 'SELECT') FROM pr_scores`, "bug MEMBER true",
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBed(t, c.schema)
			copied, hook := rowsOf(forge.Labeled, 0)
			copied.ActorID = 0
			b.write(hook, copied)
			const whole = `SELECT jsonb_object_agg(key, value)::text FROM label_events e, jsonb_each(to_jsonb(e))
				WHERE key IN ('id', 'actor_association', 'actor_github_id', 'timestamp') AND e.id <= 2 GROUP BY e.id ORDER BY e.id`
			before := b.Query(whole)

			if out := b.convert(); !out.Adopted || out.Total.After != 1 {
				t.Errorf("got %+v, want it adopted with one row left", out)
			}
			b.Want(c.want, c.check)
			b.wantKeyKept(copied)
			_, err := dedup.Undo(t.Context(), b.store, options(false))
			b.must(err)
			b.Want(before, whole)
		})
	}
}

func TestOtherShapesAreRefused(t *testing.T) {
	b := newBed(t, mirror.Tables+`
		ALTER TABLE label_events DROP actor_login, ALTER label_name TYPE text, ADD state text, ADD kind text NOT NULL;
		CREATE UNIQUE INDEX one_each ON label_events (repo_full_name, target_number, label_name);
		CREATE TABLE notes (event integer REFERENCES label_events ON DELETE CASCADE);
		CREATE VIEW recent AS SELECT id FROM label_events;
		CREATE VIEW pr_labels_by_actor AS SELECT repo_full_name FROM label_events;
		CREATE TABLE maintainers (login text);
		CREATE TABLE label_history ()`)
	schema := b.Query(mirror.SchemaDigest)
	_, run := b.run(b.store, false)
	_, dryRun := b.run(b.store, true)
	for _, err := range []error{run, dryRun, dedup.Adopt(t.Context(), b.store, func() {})} {
		b.wantRefusal(err, "nothing was changed", "no column actor_login", "label_name is text, not character varying(255)", "has a column state",
			"extra column kind", "unique index one_each", "foreign key notes_event_fkey", "the view recent uses label_events.id",
			"pr_labels_by_actor returns", "maintainers has no column github_id", "label_history is taken")
	}
	b.Want(schema, mirror.SchemaDigest)
}

func TestADatabaseWithNoLabelEventsIsRefused(t *testing.T) {
	b := newBed(t, mirror.Others)
	schema := b.Query(mirror.SchemaDigest)
	_, err := b.run(b.store, false)
	b.wantRefusal(err, "no label_events table")
	b.Want(schema, mirror.SchemaDigest)

	b.must(dedup.Adopt(t.Context(), b.store, func() { t.Error("there is nothing to adopt") }))
	if out := b.convert(); out.Total != (dedup.Counts{}) || out.Adopted || out.Deliveries != 0 {
		t.Errorf("got %+v, want nothing done", out)
	}
}

func TestAdoptionWaitsWithoutBlockingTheMirror(t *testing.T) {
	b := newBed(t, mirror.Schema)
	copied, hook := rowsOf(forge.Labeled, 0)
	b.write(hook)
	long, err := b.connect("application_name", "report").DB.Begin(t.Context())
	b.must(err)
	defer long.Rollback(t.Context())
	_, err = long.Exec(t.Context(), `SET LOCAL idle_in_transaction_session_timeout = 0; SELECT FROM label_events`)
	b.must(err)

	ended := make(chan error, 1)
	go func() {
		_, err := b.run(b.store, false)
		ended <- err
	}()
	testrig.Eventually(t, time.Minute, "the adoption to wait", func() bool {
		return b.Query(`SELECT count(*) > 0 FROM pg_locks WHERE relation = 'label_events'::regclass AND NOT granted
			AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`) == "true"
	})
	// These queue behind the adoption, and would wait for ever if it never gave way.
	b.write(copied)
	b.Want("bug", `SELECT label_name FROM pr_labels_by_actor`)
	b.must(long.Rollback(t.Context()))
	b.must(<-ended)
	b.Want("1", `SELECT count(*) FROM label_events`)
}

func TestAdoptionByAnotherRoleThanTheMirrors(t *testing.T) {
	b := newBed(t, `CREATE ROLE dedup_mirror; GRANT CREATE ON SCHEMA public TO dedup_mirror; SET ROLE dedup_mirror;`+mirror.Schema+`RESET ROLE`)
	t.Cleanup(func() {
		if _, err := b.DB.Exec(context.Background(), `DROP OWNED BY dedup_mirror CASCADE; DROP ROLE dedup_mirror`); err != nil {
			t.Error(err)
		}
	})
	b.write(rowsOf(forge.Labeled, 0))
	reader := b.connect("role", "pg_read_all_data")
	_, err := b.run(reader, true)
	b.must(err)
	_, err = b.run(reader, false)
	b.wantRefusal(err, "connect as dedup_mirror")

	b.convert()
	b.Exec(`
		SET LOCAL ROLE dedup_mirror;
		INSERT INTO label_events (repo_full_name, target_number, label_name, action, "timestamp") VALUES ('a/b', 1, 'x', 'labeled', now()) ON CONFLICT DO NOTHING;
		SELECT FROM pr_labels_by_actor, issue_labels_by_actor;
		DELETE FROM label_events WHERE repo_full_name = 'a/b'`)
}

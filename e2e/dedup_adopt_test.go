package e2e

import (
	"context"
	"strings"
	"testing"

	"labeltrail/internal/fake/forge"
	"labeltrail/internal/fake/mirror"
	"labeltrail/internal/testrig"
)

func TestDedupAdoptsEachKnownShape(t *testing.T) {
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
			r := newMirrorRig(t, c.schema)
			r.seed()
			copied, hook := rowsOf(r.world.AddLabel(r.open(forge.PR), r.bug, r.ann))
			copied.ActorID, hook.ActorID = 0, 7
			r.write(hook)
			r.write(copied)
			const whole = `SELECT jsonb_object_agg(key, value)::text FROM label_events e, jsonb_each(to_jsonb(e))
				WHERE key IN ('id', 'actor_association', 'actor_github_id', 'timestamp') AND e.id <= 2 GROUP BY e.id ORDER BY e.id`
			before := r.query(whole)

			if dry, out := r.dedup("--dry-run"), r.dedup(); !out.Adopted || out.Total.After != 1 || dry.Total != out.Total {
				t.Errorf("got %+v, after a dry run of %+v", out, dry)
			}
			r.want(c.want, c.check)
			r.wantKeysKept([]mirror.Row{copied})
			r.run("dedup", "--undo")
			r.want(before, whole)
		})
	}
}

func TestDedupRefusesOtherShapes(t *testing.T) {
	r := newMirrorRig(t, mirror.Tables+`
		ALTER TABLE label_events DROP actor_login, ALTER label_name TYPE text, ADD state text, ADD kind text NOT NULL;
		CREATE UNIQUE INDEX one_each ON label_events (repo_full_name, target_number, label_name);
		CREATE TABLE notes (event integer REFERENCES label_events ON DELETE CASCADE);
		CREATE VIEW recent AS SELECT id FROM label_events;
		CREATE VIEW pr_labels_by_actor AS SELECT repo_full_name FROM label_events;
		CREATE TABLE maintainers (login text);
		CREATE TABLE label_history ()`)
	schema := r.query(mirrorSchemaSQL)
	for _, args := range []string{"dedup", "dedup --dry-run", "migrate"} {
		r.refused(1, args, "nothing was changed", "no column actor_login", "label_name is text, not character varying(255)", "has a column state",
			"extra column kind", "unique index one_each", "foreign key notes_event_fkey", "the view recent uses label_events.id",
			"pr_labels_by_actor returns", "maintainers has no column github_id", "label_history is taken")
	}
	r.want(schema, mirrorSchemaSQL)
}

func TestDedupRefusesAnEmptyDatabase(t *testing.T) {
	r := newMirrorRig(t, mirror.Others)
	schema := r.query(mirrorSchemaSQL)
	r.refused(1, "dedup", "no label_events table")
	r.want(schema, mirrorSchemaSQL)
	r.run("migrate")
	r.wantNothingToDo()
}

func TestDedupWaitsItsTurnWithoutBlockingTheMirror(t *testing.T) {
	r := seededMirror(t)
	copied, hook := rowsOf(r.world.AddLabel(r.open(forge.PR), r.bug, r.ann))
	r.write(hook)
	long, err := r.db.Begin(t.Context())
	r.must(err)
	defer long.Rollback(t.Context())
	_, err = long.Exec(t.Context(), `SELECT FROM label_events`)
	r.must(err)

	p := testrig.Start(t, r.env, "dedup")
	r.await("true", `SELECT count(*) > 0 FROM pg_locks WHERE relation = 'label_events'::regclass AND NOT granted
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`)
	// These queue behind the adoption, and would wait for ever if it never gave way.
	r.write(copied)
	r.want("bug", `SELECT label_name FROM pr_labels_by_actor`)
	r.must(long.Rollback(t.Context()))
	if code := p.Wait(); code != 0 {
		t.Fatalf("exit %d: %s", code, p.Logs())
	}
	r.want("1", countSQL)
}

func TestDedupAsAnotherRoleThanTheMirrors(t *testing.T) {
	r := newMirrorRig(t, `CREATE ROLE dedup_mirror; GRANT CREATE ON SCHEMA public TO dedup_mirror; SET ROLE dedup_mirror;`+mirror.Schema+`RESET ROLE`)
	r.seed()
	r.both(r.world.AddLabel(r.open(forge.PR), r.bug, r.ann))
	reader := " --database-url " + r.urlWith("role=pg_read_all_data")
	r.run(strings.Fields("dedup --dry-run" + reader)...)
	r.refused(1, "dedup"+reader, "connect as dedup_mirror")
	r.convert()
	t.Cleanup(func() {
		if _, err := r.db.Exec(context.Background(), `DROP OWNED BY dedup_mirror CASCADE; DROP ROLE dedup_mirror`); err != nil {
			t.Error(err)
		}
	})
	r.sql(`
		SET LOCAL ROLE dedup_mirror;
		INSERT INTO label_events (repo_full_name, target_number, label_name, action, "timestamp") VALUES ('a/b', 1, 'x', 'labeled', now()) ON CONFLICT DO NOTHING;
		SELECT FROM pr_labels_by_actor, issue_labels_by_actor;
		DELETE FROM label_events WHERE repo_full_name = 'a/b'`)
}

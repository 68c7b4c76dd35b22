package e2e

import (
	"strings"
	"testing"
)

// These are in the tables as format 2 wrote them: renames that a read noticed, or that repeat an
// earlier one, and accounts that joined, were promoted, left and came back.
const format2History = `
	UPDATE lt_labels SET name = 'manual' WHERE name = 'docs';
	UPDATE label_events SET label_name = 'manual' WHERE label_name = 'docs';
	INSERT INTO lt_label_changes (id, repo_id, label_id, kind, old_name, new_name, actor_id, actor_login, at, source) OVERRIDING SYSTEM VALUE VALUES
		(3, 1, 68719476742, 'renamed', 'docs', 'guide', NULL, NULL, '2026-12-24 02:00Z', 'read'),
		(4, 1, 68719476742, 'renamed', 'guide', 'docs', 5, 'cy', '2026-12-24 04:00Z', 'webhook'),
		(5, 1, 68719476742, 'renamed', 'docs', 'guide', 5, 'cy', '2026-12-24 06:00Z', 'webhook'),
		(6, 1, 68719476742, 'renamed', 'guide', 'manual', 6, 'di', '2026-12-24 08:00Z', 'webhook');
	SELECT setval(pg_get_serial_sequence('lt_label_changes', 'id'), 6);
	UPDATE lt_repos SET roles_first_listed_at = '2026-12-23 20:00Z' WHERE id = 1;
	INSERT INTO lt_roles VALUES
		(1, '68719476739', '2026-12-23 20:00Z', '2026-12-23 22:00Z', true, 'triage', 'bob'),
		(1, '68719476739', '2026-12-23 22:00Z', '2026-12-23 22:00Z', false, 'triage', 'bob'),
		(1, '68719476739', '2026-12-23 22:00Z', '2026-12-23 23:00Z', true, 'admin', 'bob'),
		(1, '68719476739', '2026-12-23 23:00Z', '2026-12-24 00:00Z', false, 'admin', 'bob'),
		(1, '68719476739', '2026-12-24 00:00Z', '2026-12-24 01:00Z', true, 'admin', 'bob'),
		(1, '68719476739', '2026-12-24 02:00Z', '2026-12-24 03:00Z', true, 'read', 'bob'),
		(1, '68719476739', '2026-12-24 03:00Z', 'infinity', false, 'read', 'bob'),
		(1, '5', '-infinity', '2026-12-23 22:00Z', false, 'write', 'cy'),
		(1, '5', '2026-12-23 22:00Z', '2026-12-23 23:00Z', true, 'write', 'cy')`

func TestFormat2sNamesAndRolesComeThroughUnchanged(t *testing.T) {
	t.Parallel()
	r := restoredRig(t, "testdata/format-2.sql")
	_, err := r.Pool.Exec(t.Context(), format2History)
	r.must(err)
	before := map[string]string{}
	for _, sql := range []string{
		`SELECT moment, target_id, label_id, label_name, label_name_as_of, actor_role, actor_role_basis
		 FROM generate_series('2026-12-23 20:30Z'::timestamptz, '2026-12-26Z', '1 hour') moment, labels_at(moment) ORDER BY 1, 2, 3`,
		`SELECT id, actor_role, actor_role_basis FROM label_history WHERE repo_id = 1 ORDER BY id`,
		`SELECT * FROM label_changes ORDER BY id`,
		`SELECT * FROM label_actor_roles ORDER BY actor_github_id, first_seen_at`,
		`SELECT * FROM lt_roles ORDER BY actor_id, valid_from, changing`,
	} {
		before[sql] = r.Query(sql)
	}
	r.run("migrate")
	for sql, want := range before {
		r.Want(want, sql)
	}
	r.run("verify", "--offline", "acme/gizmos")

	r.Query(`UPDATE lt_periods SET value = 'bounty-5000' WHERE repo_id = 1 AND value = 'bug'`)
	if stdout, _, code := r.try("verify", "--offline", "acme/gizmos"); code != 1 || !strings.Contains(stdout, "label name of id 68719476741") {
		t.Errorf("with a period altered: exit %d\n%s", code, stdout)
	}
	r.run("verify", "--offline", "--repair", "acme/gizmos")
	for sql, want := range before {
		r.Want(want, sql)
	}
}

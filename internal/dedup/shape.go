package dedup

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"labeltrail/db"
	"labeltrail/internal/pg"
	"labeltrail/internal/slicex"
)

// attribute is a column of a table or view.
type attribute struct {
	Name, Type string
	NotNull    bool
	HasDefault bool // or is an identity
}

const (
	varchar255  = "character varying(255)"
	timestamptz = "timestamp with time zone"
)

var (
	labelEventsColumns = []attribute{
		{"id", "integer", true, true},
		{"repo_full_name", varchar255, true, false},
		{"target_number", "integer", false, false},
		{"target_type", "character varying(5)", true, false},
		{"label_name", varchar255, true, false},
		{"action", "character varying(20)", true, false},
		{"actor_github_id", varchar255, false, false},
		{"actor_login", varchar255, false, false},
		{"timestamp", timestamptz, true, false},
	}
	maintainersColumns = []attribute{
		{"repo_full_name", varchar255, true, false},
		{"github_id", varchar255, true, false},
		{"login", varchar255, false, false},
		{"association", "character varying(20)", true, false},
		{"refreshed_at", timestamptz, true, true},
	}
	// addedColumns are those that adoption adds to label_events.
	addedColumns = []string{
		"github_node_id", "state", "platform", "repo_id", "target_id", "label_id", "event_id", "sighting_id",
		"seq", "changed_xid", "change", "seen_name", "natural_key", "written_as",
	}
)

// attributes returns a relation's columns, or none if it is absent.
func attributes(ctx context.Context, q pg.Querier, relation string) ([]attribute, error) {
	return pg.List(ctx, q, pgx.RowToStructByPos[attribute], `
		SELECT attname::text, format_type(atttypid, atttypmod), attnotnull, atthasdef OR attidentity <> ''
		FROM pg_attribute WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped ORDER BY attnum`, relation)
}

func findAttribute(in []attribute, name string) (attribute, bool) {
	if i := slices.IndexFunc(in, func(a attribute) bool { return a.Name == name }); i >= 0 {
		return in[i], true
	}
	return attribute{}, false
}

// hasColumns reports whether one of the mirror's other tables is there, with the columns that we read.
func hasColumns(ctx context.Context, q pg.Querier, table string, names ...string) (bool, error) {
	have, err := attributes(ctx, q, table)
	return !slices.ContainsFunc(names, func(name string) bool {
		_, found := findAttribute(have, name)
		return !found
	}), err
}

// extraColumns returns, quoted, the stored columns of label_events that are neither the mirror's nor ours.
func extraColumns(ctx context.Context, q pg.Querier) ([]string, error) {
	known := append(slicex.Map(labelEventsColumns, func(a *attribute) string { return a.Name }), addedColumns...)
	return pg.List(ctx, q, pgx.RowTo[string], `
		SELECT quote_ident(attname) FROM pg_attribute
		WHERE attrelid = 'label_events'::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = '' AND attname::text <> ALL($1)`, known)
}

// checkShape names every way in which an unadopted database differs from those that Adopt can take.
func checkShape(ctx context.Context, q pg.Querier) error {
	var faults []string
	for _, check := range []func(context.Context, pg.Querier) ([]string, error){tableFaults, viewFaults, dependencyFaults} {
		found, err := check(ctx, q)
		if err != nil {
			return fmt.Errorf("inspect label_events: %w", err)
		}
		faults = append(faults, found...)
	}
	if len(faults) == 0 {
		return nil
	}
	return fmt.Errorf("this database is not in a mirror's shape, so nothing was changed:\n- %s\nput these right, or set DATABASE_URL to another database",
		strings.Join(faults, "\n- "))
}

// tableFaults compares the columns of label_events and maintainers with the mirror's.
func tableFaults(ctx context.Context, q pg.Querier) (faults []string, err error) {
	fault := func(format string, args ...any) { faults = append(faults, fmt.Sprintf(format, args...)) }
	for _, table := range []struct {
		name  string
		want  []attribute
		added []string
	}{{"label_events", labelEventsColumns, addedColumns}, {"maintainers", maintainersColumns, nil}} {
		have, err := attributes(ctx, q, table.name)
		if err != nil {
			return nil, err
		}
		for _, want := range table.want {
			switch got, found := findAttribute(have, want.Name); {
			case len(have) == 0 && table.added == nil: // the migration makes maintainers
			case !found:
				fault("%s has no column %s (%s)", table.name, want.Name, want.Type)
			case got.Type != want.Type && (want.Name != "id" || got.Type != "bigint"):
				fault("%s.%s is %s, not %s", table.name, want.Name, got.Type, want.Type)
			case got.NotNull && !want.NotNull:
				fault("%s.%s is NOT NULL, and must allow nulls", table.name, want.Name)
			case want.NotNull && !got.NotNull:
				fault("%s.%s allows nulls, and must be NOT NULL", table.name, want.Name)
			case want.HasDefault && !got.HasDefault:
				fault("%s.%s has no default", table.name, want.Name)
			}
		}
		for _, got := range have {
			switch _, known := findAttribute(table.want, got.Name); {
			case known:
			case slices.Contains(table.added, got.Name):
				fault("%s has a column %s, a name that labeltrail needs: rename it", table.name, got.Name)
			case got.NotNull && !got.HasDefault:
				fault("%s has an extra column %s that is NOT NULL with no default, so no row could be added", table.name, got.Name)
			}
		}
	}
	return faults, nil
}

// viewFaults finds the mirror's views that ours cannot replace in place, and what else
// holds a name that we need.
func viewFaults(ctx context.Context, q pg.Querier) (faults []string, err error) {
	for _, kind := range []string{"issue", "pr"} {
		view := kind + "_labels_by_actor"
		have, err := attributes(ctx, q, view)
		if err != nil {
			return nil, err
		}
		got := strings.Join(slicex.Map(have, func(a *attribute) string { return a.Name + " " + a.Type }), ", ")
		want := fmt.Sprintf("repo_full_name %[1]s, %[2]s_number integer, label_name %[1]s, actor_github_id %[1]s, actor_association character varying(20)", varchar255, kind)
		if len(have) > 0 && got != want {
			faults = append(faults, fmt.Sprintf("%s returns (%s), not (%s): drop it, and it will be made anew", view, got, want))
		}
	}
	taken, err := pg.List(ctx, q, pgx.RowTo[string], `
		SELECT CASE WHEN name LIKE '%\_by\_actor' THEN name || ' is not a plain view' ELSE 'the name ' || name || ' is taken, and labeltrail needs it' END
		FROM unnest($1::text[]) name JOIN pg_class c ON c.oid = to_regclass(name)
		WHERE name NOT LIKE '%\_by\_actor' OR relkind <> 'v' ORDER BY name`, append(db.ViewNames(), "processed_events"))
	return append(faults, taken...), err
}

// dependencyFaults finds the keys and dependants that would break adoption, or be broken by it.
func dependencyFaults(ctx context.Context, q pg.Querier) ([]string, error) {
	return pg.List(ctx, q, pgx.RowTo[string], `
		WITH t AS (SELECT oid, relkind, relrowsecurity, relnamespace FROM pg_class WHERE oid = to_regclass('label_events')),
		keys AS (
			SELECT indrelid, indexrelid, indisprimary,
			       ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = indrelid AND attnum = ANY(indkey) ORDER BY attname COLLATE "C") AS columns
			FROM pg_index WHERE indisunique AND indrelid IN (to_regclass('label_events'), to_regclass('maintainers')))
		SELECT 'label_events is not a plain table' FROM t WHERE relkind <> 'r'
		UNION ALL SELECT 'label_events has row-level security, which could hide rows' FROM t WHERE relrowsecurity
		UNION ALL SELECT format('label_events is in the schema %s, which must come first in search_path', relnamespace::regnamespace)
			FROM t WHERE relnamespace <> (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
		UNION ALL SELECT 'label_events has no primary key (id)' FROM t
			WHERE NOT EXISTS (SELECT FROM keys WHERE indrelid = t.oid AND indisprimary AND columns = '{id}')
		UNION ALL SELECT 'maintainers has no key (repo_full_name, github_id)' WHERE to_regclass('maintainers') IS NOT NULL
			AND NOT EXISTS (SELECT FROM keys WHERE indrelid = to_regclass('maintainers') AND columns = '{github_id,repo_full_name}')
		UNION ALL SELECT format('the unique index %s is not the natural key, and could refuse real events: drop it', indexrelid::regclass)
			FROM keys JOIN t ON t.oid = indrelid
			WHERE NOT indisprimary AND columns <> '{action,label_name,repo_full_name,target_number,target_type,timestamp}'
		UNION ALL SELECT format('the foreign key %s of %s ties label_events to another table, while rows must come and go: drop it', conname, conrelid::regclass)
			FROM pg_constraint, t WHERE contype = 'f' AND t.oid IN (conrelid, confrelid)
		UNION ALL SELECT DISTINCT format('%s uses label_events.id, which must widen to 64 bits: drop it, and make it again afterwards',
				coalesce('the view ' || w.ev_class::regclass, pg_describe_object(d.classid, d.objid, 0)))
			FROM t JOIN pg_attribute a ON a.attrelid = t.oid AND a.attname = 'id' AND a.atttypid <> 'bigint'::regtype
			JOIN pg_depend d ON (d.refclassid, d.refobjid, d.refobjsubid) = ('pg_class'::regclass, t.oid, a.attnum)
			LEFT JOIN pg_rewrite w ON d.classid = 'pg_rewrite'::regclass AND w.oid = d.objid
			WHERE d.classid IN ('pg_rewrite'::regclass, 'pg_trigger'::regclass, 'pg_policy'::regclass, 'pg_proc'::regclass)
			  AND coalesce(w.ev_class::regclass::text NOT IN ('pr_labels_by_actor', 'issue_labels_by_actor'), true)`)
}

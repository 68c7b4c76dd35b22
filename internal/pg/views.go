package pg

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"labeltrail/db"
)

// grantToMirror serves a mirror that runs under another role than ours. That role still
// owns the table and the two views, and they now reach into ours with its rights.
const grantToMirror = `
	DO $$
	DECLARE owner regrole;
	BEGIN
		FOR owner IN SELECT DISTINCT relowner FROM pg_class
		             WHERE oid IN ('label_events'::regclass, 'pr_labels_by_actor'::regclass, 'issue_labels_by_actor'::regclass)
		               AND pg_get_userbyid(relowner) <> current_user LOOP
			EXECUTE format('GRANT SELECT ON lt_mirror_labels TO %1$s; GRANT SELECT, INSERT, UPDATE ON lt_removed_rows TO %1$s', owner);
		END LOOP;
	END $$;`

// viewsHash names what the views are made from. It is kept as a comment on present_labels, so
// that an unchanged start takes no lock on a view in use.
var viewsHash = sync.OnceValue(func() string { return fmt.Sprintf("labeltrail views %.8x", sha256.Sum256([]byte(db.Views()))) })

func hasOurViews(ctx context.Context, q Querier) (bool, error) {
	return One[bool](ctx, q, `SELECT obj_description(to_regclass('present_labels'), 'pg_class') IS NOT DISTINCT FROM $1`, viewsHash())
}

// replaceViews applies db/views, unless the database has these very views.
func replaceViews(ctx context.Context, tx pgx.Tx) error {
	if current, err := hasOurViews(ctx, tx); err != nil || current {
		return err
	}
	clearing, err := One[string](ctx, tx, clearViews, db.ViewNames(), db.FunctionNames())
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, clearing+db.Views()+grantToMirror+`COMMENT ON VIEW present_labels IS '`+viewsHash()+`'`)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == "2BP01" {
		return fmt.Errorf("something of your own reads what this release must make anew (%s): drop it, run `labeltrail migrate`, and create it again",
			strings.ReplaceAll(refusal.Detail, "\n", "; "))
	}
	return err
}

// clearViews returns a script that drops our internal views and functions, so that they can change
// freely. The public ones are only emptied, which keeps their grants and what users have built on them.
// Readers lock the outermost view first, and so does the script.
const clearViews = `
	WITH home AS (SELECT oid FROM pg_namespace WHERE nspname = current_schema()),
	views AS (
		SELECT oid, relname, starts_with(relname, 'lt_') AS internal FROM pg_class
		WHERE relnamespace = (TABLE home) AND relkind = 'v' AND (relname::text = ANY ($1) OR starts_with(relname, 'lt_'))),
	functions AS (
		SELECT oid, proname, proretset, starts_with(proname, 'lt_') AS internal FROM pg_proc
		WHERE pronamespace = (TABLE home) AND (proname::text = ANY ($2) OR starts_with(proname, 'lt_') AND proretset))
	SELECT concat(
		(SELECT string_agg(format('CREATE OR REPLACE VIEW %I AS SELECT %s;', relname, (
				SELECT string_agg(format('NULL::%s AS %I', format_type(atttypid, atttypmod), attname), ', ' ORDER BY attnum)
				FROM pg_attribute WHERE attrelid = views.oid AND attnum > 0)), '' ORDER BY internal, relname NOT LIKE '%by_actor') FROM views),
		(SELECT string_agg(format('CREATE OR REPLACE FUNCTION %I(%s) RETURNS %s LANGUAGE plpgsql AS ''BEGIN END'';',
				proname, pg_get_function_arguments(oid), pg_get_function_result(oid)), '') FROM functions WHERE proretset),
		(SELECT 'DROP FUNCTION ' || string_agg(oid::regprocedure::text, ', ') || ';' FROM functions WHERE internal),
		(SELECT 'DROP VIEW ' || string_agg(quote_ident(relname), ', ') || ';' FROM views WHERE internal))`

package pg

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/jackc/pgx/v5"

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
			EXECUTE format('GRANT SELECT ON present_labels TO %1$s; GRANT SELECT, INSERT, UPDATE ON lt_removed_rows TO %1$s', owner);
		END LOOP;
	END $$;`

// viewsStamp is what the views were made from. It is kept as a comment on present_labels.
type viewsStamp struct {
	version int
	hash    string
}

const stampFormat = "labeltrail views v%d %s"

// readViewsStamp returns the zero stamp for no views, and for those of format 1.
func readViewsStamp(ctx context.Context, q Querier) (stamp viewsStamp, err error) {
	comment, err := One[string](ctx, q, `SELECT coalesce(obj_description(to_regclass('present_labels'), 'pg_class'), '')`)
	_, _ = fmt.Sscanf(comment, stampFormat, &stamp.version, &stamp.hash)
	return stamp, err
}

// replaceViews applies db/views, unless the database has these very views or a later release's.
// An unchanged start so takes no lock on a view in use.
func replaceViews(ctx context.Context, tx pgx.Tx) error {
	script := db.Views()
	want := viewsStamp{db.ViewsVersion, fmt.Sprintf("%.8x", sha256.Sum256([]byte(script)))}
	have, err := readViewsStamp(ctx, tx)
	if err != nil || have == want || have.version > want.version {
		return err
	}
	_, err = tx.Exec(ctx, script+grantToMirror+fmt.Sprintf("COMMENT ON VIEW present_labels IS '"+stampFormat+"'", want.version, want.hash))
	return err
}

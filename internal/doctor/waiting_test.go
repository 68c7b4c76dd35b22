package doctor

import (
	"strings"
	"testing"
)

func TestRowsThatWaitAreReported(t *testing.T) {
	t.Parallel()
	db, _ := migrated(t)
	if checks := checkWaitingRows(t.Context(), db); len(checks) > 0 {
		t.Errorf("with no other writer: %+v", checks)
	}
	must(db.DB.Exec(t.Context(), `
		INSERT INTO label_events (repo_full_name, target_number, label_name, action, "timestamp")
		SELECT 'acme/widgets', n, 'bug', 'labeled', now() FROM unnest('{1,2,NULL}'::integer[]) n`))
	for _, fix := range []string{"run `labeltrail dedup`", "start `labeltrail serve`"} {
		checks := checkWaitingRows(t.Context(), db)
		if len(checks) != 1 || !checks[0].Failed() || !strings.HasPrefix(checks[0].Detail, "2 wait in acme/widgets") || !strings.HasPrefix(checks[0].Fix, fix) {
			t.Errorf("got %+v, want the fix %q", checks, fix)
		}
		if err := db.SetIntake(t.Context(), nil, true); err != nil {
			t.Fatal(err)
		}
	}
}

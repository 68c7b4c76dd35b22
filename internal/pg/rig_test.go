package pg_test

import (
	"testing"
	"time"

	"labeltrail/internal/pg"
	"labeltrail/internal/testrig"
)

func TestMain(m *testing.M) { testrig.Main(m) }

// waitLimit is how long a test waits for something that must happen, on a busy machine.
const waitLimit = time.Minute

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openDB(t *testing.T, url string) *pg.DB {
	t.Helper()
	db, err := pg.Open(t.Context(), url)
	check(t, err)
	t.Cleanup(db.Close)
	return db
}

func run(t *testing.T, q pg.Querier, sql string, args ...any) {
	t.Helper()
	_, err := q.Exec(t.Context(), sql, args...)
	check(t, err)
}

func ask(t *testing.T, q pg.Querier, sql string, args ...any) string {
	t.Helper()
	text, err := pg.One[string](t.Context(), q, sql, args...)
	check(t, err)
	return text
}

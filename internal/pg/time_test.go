package pg_test

import (
	"testing"
	"time"

	"labeltrail/internal/pg"
	"labeltrail/internal/testrig"
)

func TestTimesAreReadWithinWhatJSONSpells(t *testing.T) {
	t.Parallel()
	db := openDB(t, testrig.Database(t))
	for literal, want := range map[string]time.Time{
		"infinity": pg.Latest, "56000-01-01": pg.Latest, "-infinity": pg.Earliest, "0044-03-15 BC": pg.Earliest,
		"2026-01-02 03:04:05.678": time.Date(2026, 1, 2, 3, 4, 5, 678e6, time.UTC),
	} {
		var got time.Time
		var optional *time.Time
		check(t, db.QueryRow(t.Context(), `SELECT $1::text::timestamptz, $1::text::timestamptz`, literal).Scan(&got, &optional))
		if !got.Equal(want) || !optional.Equal(want) {
			t.Errorf("%s: got %v and %v, want %v", literal, got, optional, want)
		}
	}
	if _, err := pg.One[time.Time](t.Context(), db, `SELECT NULL::timestamptz`); err == nil {
		t.Error("NULL was read as a time")
	}
}

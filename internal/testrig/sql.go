package testrig

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
)

// SQL runs a test's statements. Any error ends the test.
type SQL struct {
	testing.TB
	DB pg.Querier
}

// Query returns a statement's rows as one line: "1 bug; 2 docs".
func (s SQL) Query(sql string, args ...any) string {
	s.Helper()
	lines, err := pg.List(s.Context(), s.DB, func(row pgx.CollectableRow) (string, error) {
		values, err := row.Values()
		return strings.TrimSuffix(fmt.Sprintln(values...), "\n"), err
	}, sql, args...)
	must(s, err)
	return strings.Join(lines, "; ")
}

// Want fails the test unless Query returns want.
func (s SQL) Want(want, sql string, args ...any) {
	s.Helper()
	if got := s.Query(sql, args...); got != want {
		s.Errorf("%s\n got: %s\nwant: %s", sql, got, want)
	}
}

// Await waits until Query returns want, and ends the test if it never does.
func (s SQL) Await(want, sql string, args ...any) {
	s.Helper()
	for deadline := time.Now().Add(Patience); ; time.Sleep(20 * time.Millisecond) {
		got := s.Query(sql, args...)
		if got == want {
			return
		}
		if time.Now().After(deadline) {
			s.Fatalf("%s\n got: %s\nwant: %s", sql, got, want)
		}
	}
}

// Exec runs a statement, or with no arguments several.
func (s SQL) Exec(sql string, args ...any) {
	s.Helper()
	_, err := s.DB.Exec(s.Context(), sql, args...)
	must(s, err)
}

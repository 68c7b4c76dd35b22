package pg_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/testrig"
)

func TestEndStalledEndsOnlyAStalledHolderOfOurLocks(t *testing.T) {
	t.Parallel()
	db := openDB(t, testrig.Database(t))
	// Each asks for more rows than a socket holds, and reads none, which no timeout of the server's ends.
	stall := func(class int) uint32 {
		conn, err := pgx.ConnectConfig(t.Context(), db.Config().ConnConfig)
		check(t, err)
		t.Cleanup(func() { _ = conn.PgConn().Conn().Close() })
		conn.PgConn().Exec(t.Context(), fmt.Sprintf(`SELECT pg_advisory_xact_lock_shared(%d, 1); SELECT repeat('x', 1000) FROM generate_series(1, 100000)`, class))
		return conn.PgConn().PID()
	}
	ours, theirs := stall(pg.LockRepo), stall(1)
	stalled := func() string {
		return ask(t, db, `SELECT concat(count(*) FILTER (WHERE pid = $1), count(*) FILTER (WHERE pid = $2)) FROM pg_stat_activity WHERE wait_event = 'ClientWrite'`, ours, theirs)
	}
	testrig.Eventually(t, waitLimit, "both to stall", func() bool { return stalled() == "11" })
	check(t, db.EndStalled(t.Context(), time.Hour))
	if got := stalled(); got != "11" {
		t.Fatalf("within the limit: %s", got)
	}
	check(t, db.EndStalled(t.Context(), 0))
	testrig.Eventually(t, waitLimit, "ours alone to end", func() bool { return stalled() == "01" })
}

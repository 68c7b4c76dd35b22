package testrig

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

func TestMain(m *testing.M) { Main(m) }

func connect(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func execute(t *testing.T, conn *pgx.Conn, sql string) {
	t.Helper()
	_, err := conn.Exec(t.Context(), sql)
	must(t, err)
}

func countRows(t *testing.T, url string) (n int) {
	t.Helper()
	must(t, connect(t, url).QueryRow(t.Context(), "SELECT count(*) FROM notes").Scan(&n))
	return n
}

func TestDatabasesAreSeparateAndDropped(t *testing.T) {
	t.Parallel()
	var dropped string
	execute(t, connect(t, Database(t)), "CREATE TABLE notes ()")
	t.Run("second", func(t *testing.T) {
		dropped = Database(t)
		execute(t, connect(t, dropped), "CREATE TABLE notes ()")
	})
	if _, err := pgx.Connect(t.Context(), dropped); err == nil || !strings.Contains(err.Error(), "does not exist") {
		t.Errorf("connecting after the test ended: %v", err)
	}
}

func TestClusterKeepsCommitsAcrossACrash(t *testing.T) {
	t.Parallel()
	c := Cluster(t)
	execute(t, connect(t, c.URL()), "CREATE TABLE notes AS SELECT 1; CREATE UNLOGGED TABLE lost AS SELECT 1")
	c.Restart()
	execute(t, connect(t, c.URL()), "INSERT INTO notes SELECT * FROM lost")
	c.Crash()
	if _, err := pgx.Connect(t.Context(), c.URL()); err == nil {
		t.Error("the crashed server answers")
	}
	c.Start()
	// Only crash recovery empties an unlogged table.
	execute(t, connect(t, c.URL()), "INSERT INTO notes SELECT * FROM lost")
	if n := countRows(t, c.URL()); n != 2 {
		t.Errorf("%d rows, want 2", n)
	}
}

func TestValkey(t *testing.T) {
	t.Parallel()
	v := Valkey(t)
	expect := func(command, want string) {
		t.Helper()
		if got, err := v.send(command, Patience); got != want {
			t.Fatalf("%s: %q, %v; want %q", command, got, err, want)
		}
	}
	expect("SET key 1", "+OK")
	v.Freeze()
	Eventually(t, Patience, "silence", func() bool {
		_, err := v.send("PING", 200*time.Millisecond)
		return errors.Is(err, os.ErrDeadlineExceeded)
	})
	v.Thaw()
	expect("DBSIZE", ":1")
	v.Flush()
	expect("DBSIZE", ":0")
	v.Stop()
	if !v.child.exited() {
		t.Error("the stopped server runs")
	}
	v.Start()
	expect("PING", "+PONG")
}

func TestProxyVerdicts(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		verdict Verdict
		told    bool
		rows    int
	}{"forward": {Forward, true, 1}, "drop": {Drop, false, 0}, "drop reply": {DropReply, false, 1}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := Database(t)
			proxy := Proxy(t, Proxy(t, url).URL()) // TCP in front of a socket
			conn := connect(t, proxy.URL())
			execute(t, conn, "CREATE TABLE notes (n int)")
			done := proxy.OnSend("commit", func() Verdict { return c.verdict })
			execute(t, conn, "BEGIN; INSERT INTO notes VALUES (1)")
			_, err := conn.Exec(t.Context(), "commit")
			<-done
			if rows := countRows(t, url); (err == nil) != c.told || rows != c.rows {
				t.Errorf("commit gave %v and %d rows, want %+v", err, rows, c)
			}
		})
	}
}

func TestProxyFindsASplitPatternOnlyInNewBytes(t *testing.T) {
	t.Parallel()
	var p DatabaseProxy
	p.OnSend("commit", nil)
	if p.spring([]byte("commit;"), 1) != nil {
		t.Error("sprang on bytes sent earlier")
	}
	if p.spring([]byte("commit"), 1) == nil {
		t.Error("missed a split pattern")
	}
}

func TestProxyCutAll(t *testing.T) {
	t.Parallel()
	proxy := Proxy(t, Database(t))
	conn := connect(t, proxy.URL())
	proxy.CutAll()
	if conn.Ping(t.Context()) == nil {
		t.Error("the cut connection answers")
	}
	must(t, connect(t, proxy.URL()).Ping(t.Context()))
}

package testrig

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/localpg"
)

// PostgresCluster is a durable PostgreSQL that belongs to one test. Call its
// methods, URL aside, from one goroutine at a time.
type PostgresCluster struct {
	t      testing.TB
	dir    string
	url    string
	server *localpg.Server
}

// Cluster starts a server that the test may stop and crash.
func Cluster(t testing.TB) *PostgresCluster {
	t.Helper()
	c := &PostgresCluster{t: t, dir: scratchDir(t, "cluster")}
	t.Cleanup(c.Stop)
	c.Start()
	c.url = c.server.URL()
	return c
}

// copyData copies the running cluster's files to a new folder.
func (c *PostgresCluster) copyData(to string) {
	c.t.Helper()
	conn, err := pgx.Connect(context.Background(), c.url)
	must(c.t, err)
	defer conn.Close(context.Background())
	_, err = conn.Exec(context.Background(), `
		DO $$ BEGIN EXECUTE format('COPY (VALUES (''local all all scram-sha-256''), (''local replication all scram-sha-256'')) TO %L', current_setting('hba_file')); END $$;
		SELECT pg_reload_conf()`)
	must(c.t, err)
	backup := exec.Command(c.Program("pg_basebackup"), "--dbname", c.url, "--pgdata", to, "--checkpoint=fast", "--no-sync")
	if out, err := backup.CombinedOutput(); err != nil {
		c.t.Fatalf("pg_basebackup: %v\n%s", err, out)
	}
}

// Standby starts a standby of the running cluster, which receives none of its later commits.
func (c *PostgresCluster) Standby() *PostgresCluster {
	c.t.Helper()
	s := &PostgresCluster{t: c.t, dir: scratchDir(c.t, "cluster")}
	c.t.Cleanup(s.Stop)
	from, to := filepath.Join(c.dir, "postgres"), filepath.Join(s.dir, "postgres")
	must(c.t, os.Mkdir(to, 0o700))
	must(c.t, os.Link(filepath.Join(from, "password"), filepath.Join(to, "password")))
	c.copyData(filepath.Join(to, "data"))
	must(c.t, os.WriteFile(filepath.Join(to, "data", "standby.signal"), nil, 0o600))
	s.Start()
	s.url = s.server.URL()
	return s
}

// Snapshot copies the files of the running cluster as a disk snapshot would, and returns what
// stops the cluster, puts them back and starts it again.
func (c *PostgresCluster) Snapshot() (restore func()) {
	c.t.Helper()
	data, saved := filepath.Join(c.dir, "postgres", "data"), filepath.Join(scratchDir(c.t, "snapshot"), "data")
	c.copyData(saved)
	return func() {
		c.Stop()
		must(c.t, os.RemoveAll(data))
		must(c.t, os.Rename(saved, data))
		c.Start()
	}
}

// URL is the same for the cluster's whole life.
func (c *PostgresCluster) URL() string { return c.url }

// Start returns once the server answers. It does nothing if it is running.
func (c *PostgresCluster) Start() {
	c.t.Helper()
	if c.server != nil {
		return
	}
	server, err := localpg.Open(context.Background(), c.dir, localpg.Options{})
	must(c.t, err)
	c.server = server
}

// Stop shuts the server down cleanly, ending its connections.
func (c *PostgresCluster) Stop() {
	c.t.Helper()
	if server := c.server; server != nil {
		c.server = nil
		must(c.t, server.Close())
	}
}

// Restart is Stop, then Start.
func (c *PostgresCluster) Restart() {
	c.t.Helper()
	c.Stop()
	c.Start()
}

// Crash ends the server at once, with no checkpoint. It stays down until Start,
// which recovers from the write-ahead log.
func (c *PostgresCluster) Crash() {
	c.t.Helper()
	if c.server == nil {
		c.t.Fatal("Crash: the cluster is stopped")
	}
	pid := c.server.PID()
	if pid == 0 {
		c.t.Fatal("Crash: the server has already gone")
	}
	must(c.t, syscall.Kill(pid, syscall.SIGQUIT))
	Eventually(c.t, Patience, "PostgreSQL to end", func() bool { return c.server.PID() == 0 })
	c.Stop()
}

// Program is the path of one of the running server's programs, such as pg_dump.
func (c *PostgresCluster) Program(name string) string { return filepath.Join(c.server.BinDir(), name) }

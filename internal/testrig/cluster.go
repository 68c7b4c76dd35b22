package testrig

import (
	"context"
	"syscall"
	"testing"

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
	Eventually(c.t, startTimeout, "PostgreSQL to end", func() bool { return c.server.PID() == 0 })
	c.Stop()
}

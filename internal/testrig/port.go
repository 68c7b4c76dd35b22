package testrig

import (
	"fmt"
	"net"
	"os/exec"
	"strings"
	"testing"
)

// startServer returns once a server has logged ready, or has ended.
func startServer(t testing.TB, ready string, cmd *exec.Cmd) (*child, error) {
	t.Helper()
	var log output
	cmd.Stdout, cmd.Stderr, cmd.Env = &log, &log, []string{"LC_ALL=C"}
	c := startChild(t, cmd)
	Eventually(t, Patience, cmd.Path+" to start", func() bool { return c.exited() || strings.Contains(log.String(), ready) })
	if c.exited() {
		return c, fmt.Errorf("%s ended:\n%s", cmd.Path, log.String())
	}
	return c, nil
}

// startOnFreePort tries several, since another process may take a port between our look and the server's bind.
func startOnFreePort(t testing.TB, ready string, command func(port string) *exec.Cmd) (port string, c *child) {
	t.Helper()
	var err error
	for range 5 {
		port = freePort(t)
		if c, err = startServer(t, ready, command(port)); err == nil {
			break
		}
	}
	must(t, err)
	return port, c
}

func freePort(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	_, port, err := net.SplitHostPort(listener.Addr().String())
	must(t, err)
	return port
}

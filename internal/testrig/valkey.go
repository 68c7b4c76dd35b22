package testrig

import (
	"bufio"
	"fmt"
	"net"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

// ValkeyServer is a Valkey, or a Redis, on loopback that belongs to one test.
// It keeps nothing across a Stop.
type ValkeyServer struct {
	t       testing.TB
	program string
	dir     string
	port    string
	child   *child
}

// Valkey starts a server.
func Valkey(t testing.TB) *ValkeyServer {
	t.Helper()
	v := &ValkeyServer{t: t, program: findProgram(t, "valkey", "valkey-server", "redis-server"), dir: scratchDir(t, "valkey")}
	// Another process may take the port between our look and the server's bind.
	var err error
	for range 5 {
		v.port = freePort(t)
		if err = v.start(); err == nil {
			break
		}
	}
	must(t, err)
	return v
}

// URL is the same for the server's whole life.
func (v *ValkeyServer) URL() string { return "redis://127.0.0.1:" + v.port }

// Start returns once the server answers. It does nothing if it is running.
func (v *ValkeyServer) Start() {
	v.t.Helper()
	if v.child.exited() {
		must(v.t, v.start())
	}
}

func (v *ValkeyServer) start() error {
	v.t.Helper()
	var log output
	cmd := exec.Command(v.program, "--bind", "127.0.0.1", "--port", v.port, "--save", "", "--appendonly", "no")
	cmd.Dir, cmd.Stdout, cmd.Stderr = v.dir, &log, &log
	cmd.Env = []string{"LC_ALL=C"}
	v.child = startChild(v.t, cmd)
	Eventually(v.t, startTimeout, "Valkey to start", func() bool {
		return v.child.exited() || strings.Contains(log.String(), "Ready to accept connections")
	})
	if v.child.exited() {
		return fmt.Errorf("%s ended:\n%s", v.program, log.String())
	}
	return nil
}

// Stop kills the server.
func (v *ValkeyServer) Stop() { v.child.kill() }

// Freeze suspends the server: connections stay open and get no answer.
func (v *ValkeyServer) Freeze() {
	v.t.Helper()
	must(v.t, v.child.cmd.Process.Signal(syscall.SIGSTOP))
}

// Thaw undoes Freeze.
func (v *ValkeyServer) Thaw() {
	v.t.Helper()
	must(v.t, v.child.cmd.Process.Signal(syscall.SIGCONT))
}

// Flush deletes every key.
func (v *ValkeyServer) Flush() {
	v.t.Helper()
	if reply, err := v.send("FLUSHALL", startTimeout); err != nil || reply != "+OK" {
		v.t.Fatalf("FLUSHALL: %q, %v", reply, err)
	}
}

// send returns the first line of the reply to an inline command.
func (v *ValkeyServer) send(command string, timeout time.Duration) (string, error) {
	conn, err := net.DialTimeout("tcp", "127.0.0.1:"+v.port, timeout)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	if err := conn.SetDeadline(time.Now().Add(timeout)); err != nil {
		return "", err
	}
	if _, err := conn.Write([]byte(command + "\r\n")); err != nil {
		return "", err
	}
	reply, err := bufio.NewReader(conn).ReadString('\n')
	return strings.TrimSpace(reply), err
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

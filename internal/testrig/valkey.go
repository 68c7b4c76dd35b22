package testrig

import (
	"bufio"
	"net"
	"os"
	"os/exec"
	"path/filepath"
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
	args    []string
	port    string
	child   *child
}

const valkeyReady = "Ready to accept connections"

// Valkey starts a server, with any further arguments.
func Valkey(t testing.TB, args ...string) *ValkeyServer {
	t.Helper()
	v := &ValkeyServer{t: t, program: findProgram(t, "valkey", "valkey-server", "redis-server"), dir: scratchDir(t, "valkey"), args: args}
	v.port, v.child = startOnFreePort(t, valkeyReady, v.command)
	return v
}

func (v *ValkeyServer) command(port string) *exec.Cmd {
	return exec.Command(v.program, append([]string{"--bind", "127.0.0.1", "--port", port, "--dir", v.dir, "--save", "", "--appendonly", "no"}, v.args...)...)
}

// Sentinel starts a Sentinel that knows the server as "main", and returns its host and
// port. settings are lines of its configuration.
func (v *ValkeyServer) Sentinel(settings ...string) string {
	v.t.Helper()
	file := filepath.Join(scratchDir(v.t, "sentinel"), "sentinel.conf")
	port, _ := startOnFreePort(v.t, "+monitor", func(port string) *exec.Cmd {
		lines := append([]string{"bind 127.0.0.1", "port " + port, "sentinel monitor main 127.0.0.1 " + v.port + " 1"}, settings...)
		must(v.t, os.WriteFile(file, []byte(strings.Join(lines, "\n")+"\n"), 0o600))
		return exec.Command(v.program, file, "--sentinel")
	})
	return "127.0.0.1:" + port
}

// URL is the same for the server's whole life.
func (v *ValkeyServer) URL() string { return "redis://127.0.0.1:" + v.port }

// Start returns once the server answers. It does nothing if it is running.
func (v *ValkeyServer) Start() {
	v.t.Helper()
	if v.child.exited() {
		var err error
		v.child, err = startServer(v.t, valkeyReady, v.command(v.port))
		must(v.t, err)
	}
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
	if reply, err := v.send("FLUSHALL", Patience); err != nil || reply != "+OK" {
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

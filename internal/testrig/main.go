// Package testrig gives tests real parts: PostgreSQL, Valkey, a browser and
// the built program. A package that uses it must call Main from its TestMain.
package testrig

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
)

// scratch holds everything that this test process makes.
var scratch string

// Main runs the tests, stops what they left running, and exits.
func Main(m *testing.M) {
	code, err := runTests(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, "testrig:", err)
		code = max(code, 1)
	}
	os.Exit(code)
}

// watchdog waits for its input to close, which also happens when the test
// process panics, times out or is killed, and then removes what is left.
const watchdog = `
cat >/dev/null
for f in "$1"/pid-*; do [ -f "$f" ] && kill -KILL "${f##*-}"; done
for f in "$1"/*/postgres/data/postmaster.pid; do [ -f "$f" ] && kill -QUIT "$(head -n 1 "$f")"; done
rm -rf "$1" || { sleep 2; rm -rf "$1"; }
`

func runTests(m *testing.M) (int, error) {
	// Not TMPDIR: a short path keeps each cluster's URL the same across restarts.
	dir, err := os.MkdirTemp("/tmp", "labeltrail-test-")
	if err != nil {
		return 1, err
	}
	scratch = dir
	cmd := exec.Command("/bin/sh", "-c", watchdog, "watchdog", dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	var alive io.Closer
	if alive, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return 1, errors.Join(err, os.Remove(dir))
	}
	code := m.Run()
	return code, errors.Join(closeShared(), alive.Close(), cmd.Wait())
}

func needMain(t testing.TB) {
	t.Helper()
	if scratch == "" {
		t.Fatal("add to this package: func TestMain(m *testing.M) { testrig.Main(m) }")
	}
}

// scratchDir is a new folder that the watchdog covers.
func scratchDir(t testing.TB, kind string) string {
	t.Helper()
	needMain(t)
	dir, err := os.MkdirTemp(scratch, kind+"-")
	must(t, err)
	t.Cleanup(func() {
		if err := os.RemoveAll(dir); err != nil {
			t.Error(err)
		}
	})
	return dir
}

// A child is a process that ends with its test, or with the test process.
type child struct {
	cmd  *exec.Cmd
	done chan struct{}
}

func startChild(t testing.TB, cmd *exec.Cmd) *child {
	t.Helper()
	needMain(t)
	must(t, cmd.Start())
	c := &child{cmd: cmd, done: make(chan struct{})}
	mark := filepath.Join(scratch, "pid-"+strconv.Itoa(cmd.Process.Pid))
	err := os.WriteFile(mark, nil, 0o600)
	go func() {
		_ = cmd.Wait() // exitCode has the outcome
		_ = os.Remove(mark)
		close(c.done)
	}()
	t.Cleanup(c.kill)
	must(t, err)
	return c
}

func (c *child) kill() {
	_ = c.cmd.Process.Kill() // it may have ended already
	<-c.done
}

func (c *child) exited() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

// exitCode waits for the end. A signal gives -1.
func (c *child) exitCode() int {
	<-c.done
	return c.cmd.ProcessState.ExitCode()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

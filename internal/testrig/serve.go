package testrig

import (
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Process is a running labeltrail command. It is killed when the test ends.
type Process struct {
	// URL is http://127.0.0.1:PORT once Serve or AwaitListening has returned.
	URL string
	Pid int

	t              testing.TB
	child          *child
	stdout, stderr output
}

// Start starts the program in the environment that Command describes. If the
// test fails, it prints the end of the program's log.
func Start(t testing.TB, env []string, args ...string) *Process {
	t.Helper()
	p := &Process{t: t}
	cmd := Command(t, env, args...)
	cmd.Stdout, cmd.Stderr = &p.stdout, &p.stderr
	t.Cleanup(func() {
		log := p.Logs()
		if strings.Contains(log, "WARNING: DATA RACE") {
			t.Error("the race detector stopped the program")
		}
		if t.Failed() && log != "" {
			t.Logf("stderr of labeltrail %q:\n%s", args, log[max(0, len(log)-16<<10):])
		}
	})
	p.child = startChild(t, cmd)
	p.Pid = cmd.Process.Pid
	return p
}

// Serve starts "labeltrail serve", on a free port unless env has a LISTEN_ADDR,
// and returns once it listens.
func Serve(t testing.TB, env ...string) *Process {
	t.Helper()
	p := Start(t, append([]string{"LISTEN_ADDR=127.0.0.1:0"}, env...), "serve")
	p.AwaitListening()
	return p
}

var (
	listeningLine = regexp.MustCompile(`(?i).*listening.*\n`)
	loopbackURL   = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)
)

// AwaitListening sets URL from the first line of the log that has both the word
// "listening" and a loopback address.
func (p *Process) AwaitListening() {
	p.t.Helper()
	Eventually(p.t, Patience, "labeltrail to listen", func() bool {
		exited := p.child.exited()
		for _, line := range listeningLine.FindAllString(p.Logs(), -1) {
			if p.URL = loopbackURL.FindString(line); p.URL != "" {
				return true
			}
		}
		return exited
	})
	if p.URL == "" {
		p.t.Fatalf("labeltrail ended with code %d before it listened", p.Wait())
	}
}

// Suspend is Ctrl-Z: the process keeps its connections, and does nothing until Resume.
func (p *Process) Suspend() { _ = p.child.cmd.Process.Signal(syscall.SIGSTOP) }

// Resume undoes Suspend.
func (p *Process) Resume() { _ = p.child.cmd.Process.Signal(syscall.SIGCONT) }

// Kill is kill -9. It returns once the process is gone, and may be called from
// any goroutine.
func (p *Process) Kill() { p.child.kill() }

// Terminate sends SIGTERM and returns the exit code.
func (p *Process) Terminate() int {
	p.t.Helper()
	_ = p.child.cmd.Process.Signal(syscall.SIGTERM) // if it has ended, its code tells
	select {
	case <-p.child.done:
	case <-time.After(Patience):
		p.t.Errorf("labeltrail still runs %s after SIGTERM", Patience)
		p.Kill()
	}
	return p.Wait()
}

// Wait returns the exit code, or -1 if a signal ended the process.
func (p *Process) Wait() int { return p.child.exitCode() }

// Logs is the standard error so far.
func (p *Process) Logs() string { return p.stderr.String() }

// Stdout is the standard output so far.
func (p *Process) Stdout() string { return p.stdout.String() }

package localpg

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

var quick = Options{Throwaway: true, Settings: map[string]string{"synchronous_commit": "on", "shared_buffers": "16MB"}}

// TestMain turns the test binary into another user of the server when asked to.
func TestMain(m *testing.M) {
	dir := os.Getenv("LOCALPG_TEST_HOLD")
	if dir == "" {
		os.Exit(m.Run())
	}
	if err := hold(dir); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// hold keeps the server open until its input ends. Like a command that is
// draining, it carries on after an interrupt.
func hold(dir string) error {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	s, err := Open(context.Background(), dir, quick)
	if err != nil {
		return err
	}
	fmt.Println("open")
	_, _ = io.Copy(io.Discard, os.Stdin)
	return s.Close()
}

type holder struct {
	*exec.Cmd
	stdin  io.Closer
	stdout io.Reader
}

func startHolder(t *testing.T, dir string) holder {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	cmd := exec.Command(self)
	cmd.Env = append(os.Environ(), "LOCALPG_TEST_HOLD="+dir)
	cmd.Stderr = os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdin, err := cmd.StdinPipe()
	must(t, err)
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	h := holder{cmd, stdin, stdout}
	t.Cleanup(h.kill)
	return h
}

func (h holder) awaitOpen(t *testing.T) holder {
	t.Helper()
	_, err := bufio.NewReader(h.stdout).ReadString('\n')
	must(t, err)
	return h
}

func (h holder) finish(t *testing.T) {
	t.Helper()
	must(t, h.stdin.Close())
	must(t, h.Wait())
}

func (h holder) kill() {
	_ = h.Process.Kill()
	_ = h.Wait()
}

// newDir is a data folder of mode 0700. No server outlives the test.
func newDir(t *testing.T) (string, home) {
	t.Helper()
	// Short, so that a killed holder leaves no link to its socket behind.
	dir, err := os.MkdirTemp("/tmp", "pg")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	h, err := makeHome(dir)
	must(t, err)
	t.Cleanup(func() { must(t, h.stop()) })
	return dir, h
}

func mustOpen(t *testing.T, dir string, opts Options) *Server {
	t.Helper()
	s, err := Open(t.Context(), dir, opts)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

// query returns the first value of the last statement's result, if it has one.
func query(t *testing.T, s *Server, sql string) string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), s.URL())
	must(t, err)
	defer conn.Close(t.Context())
	results, err := conn.PgConn().Exec(t.Context(), sql).ReadAll()
	must(t, err)
	if rows := results[len(results)-1].Rows; len(rows) > 0 {
		return string(rows[0][0])
	}
	return ""
}

func writeNote(t *testing.T, s *Server) {
	t.Helper()
	query(t, s, "CREATE TABLE notes AS SELECT 'kept 🎉' AS note")
}

func expectNote(t *testing.T, s *Server) {
	t.Helper()
	if got := query(t, s, "SELECT note FROM notes"); got != "kept 🎉" {
		t.Errorf("the note is %q", got)
	}
}

func expectStopped(t *testing.T, h home) {
	t.Helper()
	running, err := isLocked(h.serverLock())
	must(t, err)
	if running || h.pid() != 0 {
		t.Errorf("the server still runs (lock held: %t, pid %d)", running, h.pid())
	}
}

func awaitFile(t *testing.T, parts ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for {
		if _, err := os.Stat(filepath.Join(parts...)); err == nil {
			return
		}
		must(t, pause(ctx))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

package localpg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
)

func TestDefaultsAreDurableAndDataIsKept(t *testing.T) {
	t.Parallel()
	dir, h := newDir(t)
	s := mustOpen(t, dir, Options{Settings: map[string]string{"work_mem": "7MB"}})
	for setting, want := range map[string]string{
		"fsync": "on", "synchronous_commit": "on", "full_page_writes": "on",
		"server_encoding": "UTF8", "timezone": "UTC", "listen_addresses": "", "work_mem": "7MB",
	} {
		if got := query(t, s, "SHOW "+setting); got != want {
			t.Errorf("%s is %q, want %q", setting, got, want)
		}
	}
	t.Log(query(t, s, "SELECT version()"))
	writeNote(t, s)
	must(t, s.Close())
	expectStopped(t, h)

	s = mustOpen(t, dir, quick)
	expectNote(t, s)
	if got := query(t, s, "SHOW fsync"); got != "off" {
		t.Errorf("a throwaway has fsync %s", got)
	}
}

func TestServerOutlivesItsStarterUntilTheLastCloses(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(holder, *testing.T){
		"starter finishes":  holder.finish,
		"starter is killed": func(h holder, _ *testing.T) { h.kill() },
		"Ctrl-C": func(h holder, t *testing.T) {
			must(t, syscall.Kill(-h.Process.Pid, syscall.SIGINT))
			h.finish(t)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, h := newDir(t)
			starter := startHolder(t, dir).awaitOpen(t)
			s := mustOpen(t, dir, quick)
			if s.Started() {
				t.Error("started a second server")
			}
			writeNote(t, s)
			end(starter, t)
			expectNote(t, s)
			must(t, s.Close())
			expectStopped(t, h)
		})
	}
}

func TestOrphanIsAdoptedAndStopped(t *testing.T) {
	t.Parallel()
	dir, h := newDir(t)
	startHolder(t, dir).awaitOpen(t).kill()
	orphan := h.pid()
	s := mustOpen(t, dir, quick)
	if s.Started() || s.PID() != orphan {
		t.Errorf("got process %d, want the orphan %d", s.PID(), orphan)
	}
	must(t, s.Close())
	expectStopped(t, h)
}

func TestManyOpenAtOnce(t *testing.T) {
	t.Parallel()
	dir, h := newDir(t)
	var opened, closed sync.WaitGroup
	var starts atomic.Int32
	const users = 8
	opened.Add(users)
	for range users {
		closed.Go(func() {
			s, err := Open(t.Context(), dir, quick)
			opened.Done()
			if err != nil {
				t.Error(err)
				return
			}
			if s.Started() {
				starts.Add(1)
			}
			opened.Wait()
			if err := errors.Join(s.ping(t.Context()), s.Close()); err != nil {
				t.Error(err)
			}
		})
	}
	closed.Wait()
	if starts.Load() != 1 {
		t.Errorf("%d starts, want 1", starts.Load())
	}
	expectStopped(t, h)
}

func TestKilledServerIsRestartedForThoseStillAttached(t *testing.T) {
	t.Parallel()
	dir, h := newDir(t)
	first := mustOpen(t, dir, quick)
	writeNote(t, first)
	must(t, syscall.Kill(first.PID(), syscall.SIGKILL))
	second := mustOpen(t, dir, quick)
	expectNote(t, second)
	must(t, second.Close())
	expectNote(t, first)
	must(t, first.Close())
	expectStopped(t, h)
}

func TestStalePidNowBelongsToAnotherProcess(t *testing.T) {
	t.Parallel()
	dir, h := newDir(t)
	s := mustOpen(t, dir, quick)
	writeNote(t, s)
	must(t, s.Close())

	// Of the server's own account: PostgreSQL sees through any other.
	r, err := newRunner(s.BinDir(), h, nil)
	must(t, err)
	bystander := exec.Command("sleep", "600")
	bystander.SysProcAttr = &syscall.SysProcAttr{Credential: r.account}
	bystander.Dir = "/"
	must(t, bystander.Start())
	for _, name := range []string{"postmaster.pid", socketName + ".lock"} {
		path := filepath.Join(h.data(), name)
		must(t, os.WriteFile(path, fmt.Appendf(nil, "%d\n", bystander.Process.Pid), 0o600))
		must(t, r.give(path))
	}
	defer func() {
		must(t, bystander.Process.Kill())
		if err := bystander.Wait(); !strings.Contains(fmt.Sprint(err), "killed") {
			t.Errorf("the bystander ended with %v", err)
		}
	}()
	s = mustOpen(t, dir, quick)
	expectNote(t, s)
	must(t, s.Close())
}

func TestInterruptedInitdb(t *testing.T) {
	t.Parallel()
	t.Run("killed", func(t *testing.T) {
		t.Parallel()
		dir, h := newDir(t)
		starter := startHolder(t, dir)
		awaitFile(t, h.unfinished(), "PG_VERSION")
		starter.kill()
		s := mustOpen(t, dir, quick)
		writeNote(t, s)
		expectNote(t, s)
	})
	t.Run("cancelled", func(t *testing.T) {
		t.Parallel()
		dir, h := newDir(t)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		result := make(chan error, 1)
		go func() {
			_, err := Open(ctx, dir, quick)
			result <- err
		}()
		awaitFile(t, h.unfinished(), "PG_VERSION")
		cancel()
		if err := <-result; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		expectStopped(t, h)
		writeNote(t, mustOpen(t, dir, quick))
	})
}

func TestFailuresNameTheirCauseAndKeepTheData(t *testing.T) {
	t.Parallel()
	dir, h := newDir(t)
	s := mustOpen(t, dir, quick)
	writeNote(t, s)
	must(t, s.Close())
	expectFailure := func(opts Options, want string) {
		t.Helper()
		if _, err := Open(t.Context(), dir, opts); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
		expectStopped(t, h)
	}

	expectFailure(Options{Settings: map[string]string{"work_mem": "plenty"}}, "plenty")

	major, err := majorIn(s.BinDir())
	must(t, err)
	version := filepath.Join(h.data(), "PG_VERSION")
	must(t, os.WriteFile(version, []byte("99\n"), 0o600))
	expectFailure(quick, "PostgreSQL 99 is needed")
	must(t, os.WriteFile(version, []byte(strconv.Itoa(major)+"\n"), 0o600))

	must(t, os.WriteFile(h.passwordFile(), []byte("wrong\n"), 0o600))
	expectFailure(quick, "delete "+h.passwordFile())
	must(t, os.Remove(h.passwordFile()))

	expectNote(t, mustOpen(t, dir, quick))
}

func TestAwkwardPaths(t *testing.T) {
	t.Parallel()
	for _, folder := range []string{"a b+é&'%", "a,b", strings.Repeat("long path ", 20)} {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			parent, _ := newDir(t)
			s := mustOpen(t, filepath.Join(parent, folder), quick)
			writeNote(t, s)
			out, err := exec.Command(filepath.Join(s.BinDir(), "psql"), "-XAtc", "SELECT count(*) FROM notes", s.URL()).CombinedOutput()
			if string(out) != "1\n" {
				t.Errorf("psql: %v: %s", err, out)
			}
			must(t, s.Close())
			if alias := s.socket.alias; alias != nil {
				if _, err := os.Stat(alias.Name()); err == nil {
					t.Errorf("%s was left behind", alias.Name())
				}
			}
		})
	}
}

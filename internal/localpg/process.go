package localpg

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// startOrAttach returns once the server answers. A server that holds its lock
// but does not answer is starting, recovering or dying, and is waited for.
func (s *Server) startOrAttach(ctx context.Context, opts Options) error {
	for {
		serverLock, err := tryLock(s.home.serverLock(), syscall.LOCK_EX)
		if err != nil {
			return err
		}
		if serverLock != nil && s.started {
			serverLock.release()
			return fmt.Errorf("the server stopped while starting; %s ends:\n%s", s.home.log(), s.home.logTail())
		}
		if serverLock != nil {
			err := s.start(ctx, serverLock, opts)
			serverLock.handOver()
			if err != nil {
				return err
			}
			s.started = true
		}
		err = s.ping(ctx)
		if err == nil || isRefusal(err) {
			return err
		}
		if waitErr := pause(ctx); waitErr != nil {
			return fmt.Errorf("waiting for the server (see %s): %w: %w", s.home.log(), waitErr, err)
		}
	}
}

func (s *Server) ping(ctx context.Context) error {
	password, err := os.ReadFile(s.home.passwordFile())
	if err != nil && s.home.pid() == 0 {
		return err // an orphaned initdb is still at work
	}
	s.password = strings.TrimSpace(string(password))
	config, err := pgconn.ParseConfig(s.URL())
	if err != nil {
		return err
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.Code == "28P01" {
		return fmt.Errorf("%w; stop every labeltrail command and delete %s to have a new one made", err, s.home.passwordFile())
	}
	if err != nil {
		return err
	}
	return conn.Close(ctx)
}

// isRefusal reports whether waiting cannot help: the settings are unreadable,
// or the server answered, and not that it is starting or stopping (class 57).
func isRefusal(err error) bool {
	if _, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		return true
	}
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	return ok && !strings.HasPrefix(pgErr.Code, "57")
}

func (s *Server) start(ctx context.Context, serverLock *lock, opts Options) error {
	if err := s.home.clearStaleFiles(); err != nil {
		return err
	}
	r, err := newRunner(s.binDir, s.home, serverLock)
	if err != nil {
		return err
	}
	if err := r.prepare(ctx, s.home, opts); err != nil {
		return err
	}
	// One earlier log is kept: after a crash it holds the cause.
	_ = os.Rename(s.home.log(), s.home.log()+".1")
	log, err := os.OpenFile(s.home.log(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := r.command(context.WithoutCancel(ctx), "postgres", serverArgs(opts)...)
	cmd.Stdout, cmd.Stderr = log, log
	if err := r.start(cmd, s.home.data()); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // only reaps it; server.lock tells of its end
	return nil
}

// clearStaleFiles needs server.lock held. PostgreSQL would refuse to start if
// the pid in these files had since gone to another process, as after a reboot.
func (h home) clearStaleFiles() error {
	// A server started by hand holds no lock of ours, but works in the folder.
	cwd, cwdErr := os.Stat(fmt.Sprintf("/proc/%d/cwd", h.pid()))
	data, dataErr := os.Stat(h.data())
	if cwdErr == nil && dataErr == nil && os.SameFile(cwd, data) {
		return fmt.Errorf("process %d, which labeltrail did not start, is using %s; stop it first", h.pid(), h.data())
	}
	return errors.Join(
		removeIfPresent(h.pidFile()),
		removeIfPresent(filepath.Join(h.data(), socketName+".lock")),
	)
}

func serverArgs(opts Options) []string {
	settings := map[string]string{
		"listen_addresses": "",
		"port":             port,
		// Relative to the data folder, and so never too long.
		"unix_socket_directories": ".",
		"unix_socket_permissions": "0700",
		"timezone":                "UTC",
		"log_timezone":            "UTC",
		"logging_collector":       "off",
		"log_checkpoints":         "off",
		"shared_buffers":          "256MB",
		"max_wal_size":            "2GB",
		"max_connections":         "200",
		"work_mem":                "16MB",
		"random_page_cost":        "1.1",
		"jit":                     "off",
	}
	if opts.Throwaway {
		settings["fsync"] = "off"
		settings["synchronous_commit"] = "off"
		settings["full_page_writes"] = "off"
	}
	maps.Copy(settings, opts.Settings)
	var args []string
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		args = append(args, "-c", key+"="+settings[key])
	}
	return args
}

// stop asks for a fast shutdown, then for an immediate one, which the next
// start recovers from.
func (h home) stop() error {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGQUIT} {
		signalled := 0
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(pollInterval) {
			running, err := isLocked(h.serverLock())
			if err != nil || !running {
				return err
			}
			// A server that has only just begun has no pid file yet.
			if pid := h.pid(); pid != 0 && pid != signalled {
				if err := syscall.Kill(pid, signal); err != nil && !errors.Is(err, syscall.ESRCH) {
					return fmt.Errorf("stop process %d: %w", pid, err)
				}
				signalled = pid
			}
		}
	}
	return fmt.Errorf("the server did not stop; see %s", h.log())
}

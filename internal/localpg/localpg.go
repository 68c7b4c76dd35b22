// Package localpg runs a private PostgreSQL from the installed binaries.
//
// Any number of processes may open one data folder. The first starts the
// server and the last to close stops it. Three file locks arrange that, and
// since the kernel drops a dead process's locks, none can go stale:
//
//   - control.lock is held while opening or closing, so those never overlap.
//   - users.lock is shared by everyone who has the server open. Whoever can
//     take it alone is the last.
//   - server.lock is inherited by initdb, postgres and all their children. It
//     is free exactly when none of them lives, whatever a pid file says.
//
// The server listens only on a socket inside its own folder, which other users
// cannot enter, and asks for a generated password as well.
package localpg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

// maxWait bounds each wait. It allows for crash recovery on a slow disk.
const maxWait = 5 * time.Minute

// Options apply when Open starts the server, and not when it attaches.
type Options struct {
	// Throwaway turns off syncing to disk: a power cut may corrupt the data.
	Throwaway bool
	// Settings are PostgreSQL settings by name, which override the defaults.
	Settings map[string]string
}

// Server is one user's hold on a running private PostgreSQL.
type Server struct {
	home     home
	binDir   string
	socket   socketDir
	password string
	started  bool
	users    *lock

	closing  sync.Once
	closeErr error
}

// Open starts the server kept in the "postgres" folder of dir, creating it if
// need be, or attaches to it if it is running. ctx bounds only the opening.
func Open(ctx context.Context, dir string, opts Options) (*Server, error) {
	ctx, cancel := context.WithTimeout(ctx, maxWait)
	defer cancel()
	s, err := open(ctx, dir, opts)
	if err != nil {
		return nil, fmt.Errorf("private PostgreSQL: %w", err)
	}
	return s, nil
}

func open(ctx context.Context, dir string, opts Options) (*Server, error) {
	h, err := makeHome(dir)
	if err != nil {
		return nil, err
	}
	control, err := waitLock(ctx, h.controlLock(), syscall.LOCK_EX)
	if err != nil {
		return nil, err
	}
	defer control.release()

	s := &Server{home: h}
	if s.binDir, err = h.binaries(); err != nil {
		return nil, err
	}
	if s.users, err = waitLock(ctx, h.usersLock(), syscall.LOCK_SH); err != nil {
		return nil, err
	}
	if s.socket, err = reachSocket(h.data()); err == nil {
		err = s.startOrAttach(ctx, opts)
	}
	if err != nil {
		return nil, errors.Join(err, s.leave())
	}
	return s, nil
}

// URL is the address of the database "labeltrail", for pgx or libpq. It holds
// the password, so it must not be logged.
func (s *Server) URL() string { return s.socket.url(s.password) }

// Started reports whether this Open started the server, rather than attached.
func (s *Server) Started() bool { return s.started }

// BinDir is the folder of the PostgreSQL programs that suit this server's data.
func (s *Server) BinDir() string { return s.binDir }

// PID is the server's main process, or 0 if it has shut down.
func (s *Server) PID() int { return s.home.pid() }

// Close lets go of the server, and stops it if nobody else has it open.
// Further calls return the first one's result.
func (s *Server) Close() error {
	s.closing.Do(func() {
		if err := s.close(); err != nil {
			s.closeErr = fmt.Errorf("private PostgreSQL: %w", err)
		}
	})
	return s.closeErr
}

func (s *Server) close() error {
	ctx, cancel := context.WithTimeout(context.Background(), maxWait)
	defer cancel()
	control, err := waitLock(ctx, s.home.controlLock(), syscall.LOCK_EX)
	if err != nil {
		s.users.release()
		return errors.Join(err, s.socket.remove())
	}
	defer control.release()
	return s.leave()
}

// leave needs control.lock held.
func (s *Server) leave() error {
	s.users.release()
	others, err := isLocked(s.home.usersLock())
	if err == nil && !others {
		err = s.home.stop()
	}
	return errors.Join(err, s.socket.remove())
}

// DefaultDir is LABELTRAIL_DATA_DIR, or else "labeltrail" in the user's data
// folder. It creates nothing.
func DefaultDir() (string, error) {
	if dir := os.Getenv("LABELTRAIL_DATA_DIR"); dir != "" {
		return filepath.Abs(dir)
	}
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "labeltrail"), nil
	}
	dir, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("no data folder: set LABELTRAIL_DATA_DIR (%w)", err)
	}
	return filepath.Join(dir, userDataFolder, "labeltrail"), nil
}

package localpg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"
)

const pollInterval = 10 * time.Millisecond

// A lock is a held flock(2).
type lock struct{ file *os.File }

// tryLock returns nil, and no error, if someone else holds the lock.
func tryLock(path string, how int) (*lock, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(f.Fd()), how|syscall.LOCK_NB); err != nil {
		_ = f.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, nil
		}
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return &lock{f}, nil
}

// waitLock polls, because a blocking flock cannot be cancelled.
func waitLock(ctx context.Context, path string, how int) (*lock, error) {
	for {
		if l, err := tryLock(path, how); l != nil || err != nil {
			return l, err
		}
		if err := pause(ctx); err != nil {
			return nil, fmt.Errorf("waiting for the process that holds %s: %w", path, err)
		}
	}
}

func isLocked(path string) (bool, error) {
	l, err := tryLock(path, syscall.LOCK_EX)
	if err != nil {
		return false, err
	}
	if l == nil {
		return true, nil
	}
	l.release()
	return false, nil
}

// release unlocks before it closes: a child that another goroutine has just
// forked shares the descriptor until it execs.
func (l *lock) release() {
	_ = syscall.Flock(int(l.file.Fd()), syscall.LOCK_UN)
	_ = l.file.Close()
}

// handOver leaves the lock with the children that inherited it.
func (l *lock) handOver() { _ = l.file.Close() }

func pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pollInterval):
		return nil
	}
}

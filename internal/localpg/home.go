package localpg

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// home is the folder that holds everything of one server.
type home string

func (h home) join(name string) string { return filepath.Join(string(h), name) }
func (h home) controlLock() string     { return h.join("control.lock") }
func (h home) usersLock() string       { return h.join("users.lock") }
func (h home) serverLock() string      { return h.join("server.lock") }
func (h home) passwordFile() string    { return h.join("password") }
func (h home) log() string             { return h.join("server.log") }
func (h home) data() string            { return h.join("data") }
func (h home) unfinished() string      { return h.join("data.new") }
func (h home) pidFile() string         { return h.join("data/postmaster.pid") }

func makeHome(dir string) (home, error) {
	if dir == "" {
		return "", errors.New("no data folder given: set LABELTRAIL_DATA_DIR")
	}
	path, err := filepath.Abs(filepath.Join(dir, "postgres"))
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return "", fmt.Errorf("%w; set LABELTRAIL_DATA_DIR to a folder that you can write to, or if another user copied this one, take it with chown -R", err)
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if uid := ownerOf(info); uid != os.Geteuid() {
		return "", fmt.Errorf("%s belongs to user %d; run as that user, set LABELTRAIL_DATA_DIR to another folder, or if it is a copy, take it with chown -R", path, uid)
	}
	return home(path), os.Chmod(path, homeMode())
}

func ownerOf(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Uid) }

// binaries finds the programs for the existing data, or any if there is none.
func (h home) binaries() (string, error) {
	text, err := os.ReadFile(h.join("data/PG_VERSION"))
	if errors.Is(err, fs.ErrNotExist) {
		return findBinDir(0)
	}
	if err != nil {
		return "", err
	}
	major, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || major < minMajor {
		return "", fmt.Errorf("%s has the unusable version %q; it was left untouched", h.data(), text)
	}
	dir, err := findBinDir(major)
	if err != nil {
		return "", fmt.Errorf("the data in %s was left untouched: %w", h.data(), err)
	}
	return dir, nil
}

// pid is the process that the pid file names, or 0. It can be trusted only
// while server.lock is held.
func (h home) pid() int {
	text, err := os.ReadFile(h.pidFile())
	if err != nil {
		return 0
	}
	line, _, _ := strings.Cut(string(text), "\n")
	pid, err := strconv.Atoi(line)
	if err != nil || pid <= 1 {
		return 0
	}
	return pid
}

// logTail is the end of the server's log, for an error message.
func (h home) logTail() string {
	text, err := os.ReadFile(h.log())
	if err != nil {
		return err.Error()
	}
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	return strings.Join(lines[max(0, len(lines)-8):], "\n")
}

// writeDurably makes the file appear whole or not at all.
func writeDurably(path, text string) error {
	f, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return renameDurably(path+".new", path)
}

func renameDurably(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	parent, err := os.Open(filepath.Dir(to))
	if err != nil {
		return err
	}
	return errors.Join(parent.Sync(), parent.Close())
}

func removeIfPresent(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

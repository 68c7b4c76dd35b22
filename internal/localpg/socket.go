package localpg

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const (
	// name is both the database and the role that owns it.
	name = "labeltrail"
	// port only names the socket; nothing listens on TCP.
	port       = "5432"
	socketName = ".s.PGSQL." + port
	// maxSocketPath is the limit on macOS; Linux allows four bytes more.
	maxSocketPath = 103
)

// socketDir is a path by which clients can reach the server's socket.
type socketDir struct {
	path string
	// alias is a temporary folder with a link to the data, if one was needed.
	alias *os.File
}

// reachSocket goes through a short link when data is too long for a socket
// address, or has a comma, which clients read as a list of hosts.
func reachSocket(data string) (socketDir, error) {
	if len(filepath.Join(data, socketName)) <= maxSocketPath && !strings.Contains(data, ",") {
		return socketDir{path: data}, nil
	}
	// Not TMPDIR, which may be the long path itself.
	dir, err := os.MkdirTemp("/tmp", "labeltrail-socket-")
	if err != nil {
		return socketDir{}, fmt.Errorf("%s is unfit for a socket and %w; set LABELTRAIL_DATA_DIR to a shorter path", data, err)
	}
	alias, err := os.Open(dir)
	if err != nil {
		return socketDir{}, errors.Join(err, os.Remove(dir))
	}
	// systemd-tmpfiles does not age out a locked folder.
	_ = syscall.Flock(int(alias.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	s := socketDir{path: filepath.Join(dir, "data"), alias: alias}
	return s, os.Symlink(data, s.path)
}

func (s socketDir) remove() error {
	if s.alias == nil {
		return nil
	}
	return errors.Join(os.RemoveAll(s.alias.Name()), s.alias.Close())
}

// url spells out the port and sslmode so that PGPORT and PGSSLMODE have no say.
func (s socketDir) url(password string) string {
	// libpq does not read "+" as a space.
	host := strings.ReplaceAll(url.QueryEscape(s.path), "+", "%20")
	return "postgres://" + url.UserPassword(name, password).String() + "@/" + name +
		"?host=" + host + "&port=" + port + "&sslmode=disable"
}

package testrig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// PgBouncer starts a PgBouncer on loopback in front of a database, and returns the URL
// that leads through it. settings are lines of its [pgbouncer] section. It skips the test
// only when scripts/test.sh has said that it could not install one.
func PgBouncer(t testing.TB, databaseURL string, settings ...string) string {
	t.Helper()
	if os.Getenv("LABELTRAIL_NO_PGBOUNCER") != "" {
		t.Skip("SKIPPED FOR WANT OF PGBOUNCER: install it with scripts/install.sh pgbouncer")
	}
	program := findProgram(t, "pgbouncer", "pgbouncer", "/usr/sbin/pgbouncer")
	// It will not run as root, and no other account can reach the server's socket.
	db, err := pgconn.ParseConfig(Proxy(t, databaseURL).URL())
	must(t, err)
	if os.Geteuid() == 0 {
		settings = append(settings, "user = nobody")
	}
	file := filepath.Join(scratchDir(t, "pgbouncer"), "pgbouncer.ini")
	port, _ := startOnFreePort(t, "process up", func(port string) *exec.Cmd {
		must(t, os.WriteFile(file, fmt.Appendf(nil, `
[databases]
pooled = host=%s port=%d dbname=%s user=%s password=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = any
%s
`, db.Host, db.Port, db.Database, db.User, db.Password, port, strings.Join(settings, "\n")), 0o600))
		return exec.Command(program, file)
	})
	return "postgres://" + db.User + "@127.0.0.1:" + port + "/pooled?sslmode=disable"
}

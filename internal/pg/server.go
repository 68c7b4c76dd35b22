package pg

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const minVersion = 15

// Pooler is what stands between us and PostgreSQL.
type Pooler string

// The kinds of pooler. One in statement mode counts as TransactionPooler.
const (
	NoPooler          Pooler = "none"
	SessionPooler     Pooler = "session mode"
	TransactionPooler Pooler = "transaction mode"
)

// Server is how Open found PostgreSQL.
type Server struct {
	Version   int    // major
	Encoding  string // the database's
	ReadOnly  bool
	Pooler    Pooler
	Installed bool // labeltrail has been migrated into it
}

// Check is one thing that labeltrail needs of PostgreSQL.
type Check struct {
	Name    string // version, writable, encoding or pooler
	Found   string
	Problem string // the cause and its fix; empty if there is none
	Fatal   bool   // the commands that write refuse to start
}

// Checks says whether the server suits labeltrail.
func (s Server) Checks() []Check {
	version := Check{Name: "version", Found: fmt.Sprint("PostgreSQL ", s.Version)}
	if s.Version < minVersion {
		version.Fatal, version.Problem = true, fmt.Sprintf("the server is PostgreSQL %d, and %d or later is needed", s.Version, minVersion)
	}
	writable := Check{Name: "writable", Found: "yes"}
	if s.ReadOnly {
		writable.Found, writable.Problem = "no", ErrReadOnly.Error()
	}
	pooler := Check{Name: "pooler", Found: string(s.Pooler)}
	if s.Pooler == TransactionPooler {
		pooler.Fatal, pooler.Problem = true, "DATABASE_URL leads to a connection pooler in transaction mode, which breaks a session's locks and settings: "+
			"connect to PostgreSQL directly, or through session mode (PgBouncer's pool_mode = session)"
	}
	return []Check{version, writable, s.encodingCheck(), pooler}
}

func (s Server) encodingCheck() Check {
	c := Check{Name: "encoding", Found: s.Encoding}
	switch {
	case s.Encoding == "UTF8":
	case s.Encoding == "SQL_ASCII": // it takes any bytes, but counts them as characters
		c.Problem = "the database's encoding is SQL_ASCII, so a name of over 255 bytes cannot be stored: dump it, and restore it into a UTF8 database"
	case s.Installed:
		c.Problem = fmt.Sprintf("the database's encoding is %s, so other programs see labeltrail's non-ASCII text garbled: "+
			"move it to a UTF8 database, as docs/production.md shows under Encoding", s.Encoding)
	default:
		c.Fatal, c.Problem = true, fmt.Sprintf("the database's encoding is %s, which cannot hold every label's name: "+
			"make one with `createdb --encoding=UTF8 --template=template0`, and restore a mirror's dump into that", s.Encoding)
	}
	return c
}

// Refusal returns the problems that bar writing to the server, or nil.
func (s Server) Refusal() error {
	var problems []error
	for _, c := range s.Checks() {
		if c.Fatal {
			problems = append(problems, errors.New(c.Problem))
		}
	}
	return errors.Join(problems...)
}

// inspect sets and prepares nothing, since a pooler may pass its session on to another program.
func inspect(ctx context.Context, cfg *pgx.ConnConfig) (s Server, err error) {
	cfg = cfg.Copy()
	cfg.DefaultQueryExecMode = pgx.QueryExecModeExec
	conn, err := pgx.ConnectConfig(ctx, cfg)
	if err != nil {
		return s, err
	}
	defer conn.Close(ctx)
	var pid uint32
	err = conn.QueryRow(ctx, `
		SELECT current_setting('server_version_num')::int / 10000, current_setting('server_encoding'),
		       current_setting('transaction_read_only')::bool, to_regclass('`+versionTable+`') IS NOT NULL, pg_backend_pid()`).
		Scan(&s.Version, &s.Encoding, &s.ReadOnly, &s.Installed, &pid)
	// A pooler greets its clients with a process id of its own making.
	if s.Pooler = NoPooler; err == nil && pid != conn.PgConn().PID() {
		s.Pooler, err = poolerMode(ctx, conn, pid)
	}
	return s, err
}

// poolerMode asks for the process id on two connections by turns. Only in session mode
// does each keep one process, and not the other's.
func poolerMode(ctx context.Context, first *pgx.Conn, firstPID uint32) (Pooler, error) {
	second, err := pgx.ConnectConfig(ctx, first.Config())
	if err != nil {
		return "", err
	}
	defer second.Close(ctx)
	limited, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	pids := map[*pgx.Conn]uint32{first: firstPID}
	// Twice in a row too, or a pooler that rotates two processes would pass.
	for _, conn := range []*pgx.Conn{first, second, second, first, second, first, first, second} {
		pid, err := One[uint32](limited, conn, `SELECT pg_backend_pid()`)
		if pgconn.Timeout(err) && ctx.Err() == nil {
			break // the first connection keeps the only process that the pool could spare
		}
		if err != nil {
			return "", err
		}
		before, asked := pids[conn]
		if pids[conn] = pid; (asked && pid != before) || pids[first] == pids[second] {
			return TransactionPooler, nil
		}
	}
	return SessionPooler, nil
}

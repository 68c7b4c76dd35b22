// Package store holds all SQL.
//
// Every change to a target's rows is a merge: one transaction locks the target, adds
// evidence, runs the reconciler over all of it, and writes the difference. Locks are
// always taken in one order: claims, repositories (shared by merges, exclusive for a
// change of names), targets by id, and last the schedule.
package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"labeltrail/internal/timeline"
)

// The classes of advisory lock, chosen to be unlike those of programs that share the database.
const (
	lockSchema = 0x6c740000 + iota
	lockNames
	lockRepo
	lockAccount
)

// Store is the database.
type Store struct {
	pool   *pgxpool.Pool
	merges *pgxpool.Pool // apart, so that no report or export can hold up a delivery
	window time.Duration
	labels labelCache

	reports, exports, waiters turns
}

// Open connects to PostgreSQL. window is the reconciler's.
func Open(ctx context.Context, url string, window time.Duration) (*Store, error) {
	cfg, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The driver's message may quote the password.
		return nil, timeline.Errorf(timeline.ErrInvalid, "DATABASE_URL is not a PostgreSQL URL: write postgres://user:password@host:5432/database, with special characters percent-encoded")
	}
	if cfg.ConnConfig.ConnectTimeout == 0 {
		cfg.ConnConfig.ConnectTimeout = 5 * time.Second
	}
	if cfg.ConnConfig.RuntimeParams["application_name"] == "" {
		cfg.ConnConfig.RuntimeParams["application_name"] = "labeltrail"
	}
	if !strings.Contains(url, "pool_max_conns") {
		cfg.MaxConns = 12
	}
	cfg.MaxConns = max(cfg.MaxConns, 8) // backfill workers each hold one while they use another
	mergeCfg := cfg.Copy()
	mergeCfg.MaxConns = 8
	cfg.AfterConnect, mergeCfg.AfterConnect = configure(sessionSettings), configure(sessionSettings+mergeSettings)

	s := &Store{window: window, reports: make(turns, maxReports), exports: make(turns, maxExports), waiters: make(turns, maxWaiters)}
	if s.pool, err = pgxpool.NewWithConfig(ctx, cfg); err != nil {
		return nil, fmt.Errorf("open database: %w", err)
	}
	if s.merges, err = pgxpool.NewWithConfig(ctx, mergeCfg); err != nil {
		s.pool.Close()
		return nil, fmt.Errorf("open database: %w", err)
	}
	if err := s.Ping(ctx); err != nil {
		s.Close()
		return nil, timeline.Errorf(timeline.ErrUnavailable, "cannot reach the database; check DATABASE_URL and that PostgreSQL is running: %w", err)
	}
	return s, nil
}

// sessionSettings holds whatever the server's defaults are: a commit is durable, a
// statement sees what the lock before it waited for, and a dead host frees its locks.
const sessionSettings = `
	SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
	SET default_transaction_isolation = 'read committed';
	SET jit = off; SET timezone = 'UTC';
	SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3;`

// mergeSettings pins merges to index look-ups planned once. A plan made while the
// tables were small would otherwise go on scanning them as they grow.
const mergeSettings = `
	SET plan_cache_mode = force_generic_plan;
	SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;
	SET lock_timeout = '2s'; SET idle_in_transaction_session_timeout = '30s';`

func configure(settings string) func(context.Context, *pgx.Conn) error {
	return func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, settings)
		return err
	}
}

// Close ends all connections.
func (s *Store) Close() {
	s.merges.Close()
	s.pool.Close()
}

// Pool is for River, which brings its own SQL.
func (s *Store) Pool() *pgxpool.Pool { return s.pool }

// Ping reports whether PostgreSQL answers.
func (s *Store) Ping(ctx context.Context) error { return s.pool.Ping(ctx) }

// Now reads the one clock that times arrivals and reads.
func (s *Store) Now(ctx context.Context) (time.Time, error) {
	return one[time.Time](ctx, s.pool, `SELECT now()`)
}

// Describe names the database for a person, without its password.
func (s *Store) Describe() string {
	c := s.pool.Config().ConnConfig
	return fmt.Sprintf("%s on %s:%d as %s", c.Database, c.Host, c.Port, c.User)
}

// Unavailable reports whether err means that the database cannot be reached just now,
// as opposed to it having refused something.
func Unavailable(err error) bool {
	var connect *pgconn.ConnectError
	var network net.Error
	code := sqlState(err)
	return errors.As(err, &connect) || errors.As(err, &network) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, io.EOF) || errors.Is(err, pgconn.ErrConnClosed) || pgconn.SafeToRetry(err) ||
		strings.HasPrefix(code, "08") || strings.HasPrefix(code, "53") || strings.HasPrefix(code, "57")
}

// Contended reports whether err came of waiting for a lock, so that trying again can succeed.
func Contended(err error) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	// A mirror can insert a natural key just as one of its rows is about to take it.
	return ok && (pgErr.Code == "40P01" || pgErr.Code == "55P03" || pgErr.ConstraintName == "uq_label_events_natural_key" || lostRace(err))
}

func sqlState(err error) string {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return pgErr.Code
	}
	return ""
}

// transact runs fn in a transaction, again if it is chosen to break a deadlock.
func (s *Store) transact(ctx context.Context, fn func(pgx.Tx) error) error {
	for {
		if err := pgx.BeginFunc(ctx, s.pool, fn); !Contended(err) {
			return err
		}
	}
}

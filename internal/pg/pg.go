// Package pg is the connection to PostgreSQL: its pools, its errors, and its schema.
package pg

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"labeltrail/internal/timeline"
)

// The classes of advisory lock, chosen to be unlike those of programs that share the database.
const (
	LockSchema = 0x6c740000 + iota
	LockNames
	LockRepo
	LockAccount
)

// DB is a database, and the pool for all but merges.
type DB struct {
	*pgxpool.Pool
	Merges *pgxpool.Pool // apart, so that no report or export can hold up a delivery
}

// Open connects to PostgreSQL.
func Open(ctx context.Context, url string) (*DB, error) {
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

	d := &DB{}
	if d.Pool, err = pgxpool.NewWithConfig(ctx, cfg); err != nil {
		return nil, fmt.Errorf("open database: %w", err)
	}
	if d.Merges, err = pgxpool.NewWithConfig(ctx, mergeCfg); err != nil {
		d.Pool.Close()
		return nil, fmt.Errorf("open database: %w", err)
	}
	if err := d.Ping(ctx); err != nil {
		d.Close()
		return nil, timeline.Errorf(timeline.ErrUnavailable, "cannot reach the database; check DATABASE_URL and that PostgreSQL is running: %w", err)
	}
	return d, nil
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
func (d *DB) Close() {
	d.Merges.Close()
	d.Pool.Close()
}

// Now reads the one clock that times arrivals and reads.
func (d *DB) Now(ctx context.Context) (time.Time, error) {
	return One[time.Time](ctx, d.Pool, `SELECT now()`)
}

// Describe names the database for a person, without its password.
func (d *DB) Describe() string {
	c := d.Pool.Config().ConnConfig
	return fmt.Sprintf("%s on %s:%d as %s", c.Database, c.Host, c.Port, c.User)
}

// Transact runs fn in a transaction, again if it is chosen to break a deadlock.
func (d *DB) Transact(ctx context.Context, fn func(pgx.Tx) error) error {
	for {
		if err := pgx.BeginFunc(ctx, d.Pool, fn); !Contended(err) {
			return err
		}
	}
}

// ReadOnlySnapshot is a transaction whose statements all see one moment.
var ReadOnlySnapshot = pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}

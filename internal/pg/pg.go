// Package pg is the connection to PostgreSQL: its pools, its locks, its errors, and its schema.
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

// DB is a database. Deliveries have pools of their own, so that no report or export can hold one up.
type DB struct {
	*pgxpool.Pool               // for answers and the schedule
	Merges        *pgxpool.Pool // for merges
	Writes        *pgxpool.Pool // for Transact, and a delivery's other brief statements
	Server        Server

	retries chan struct{} // a place for each Transact that is trying again
}

const (
	mergeConns = 8
	writeConns = 4
	// The URL's pool_max_conns sizes the other pool. A backfill worker holds one of those while it uses another.
	// Callers with no key may hold five (see package share), exports with keys three, and the workers four.
	defaultConns, minConns = 16, 13
)

// Open connects to PostgreSQL.
func Open(ctx context.Context, url string) (*DB, error) {
	cfg, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The driver's message may quote the password.
		return nil, timeline.Errorf(timeline.ErrInvalid, "DATABASE_URL is not a PostgreSQL URL: write postgres://user:password@host:5432/database, with special characters percent-encoded")
	}
	conn := cfg.ConnConfig
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = 5 * time.Second
	}
	if conn.RuntimeParams["application_name"] == "" {
		conn.RuntimeParams["application_name"] = applicationName
	}
	if !strings.Contains(url, "pool_max_conns") {
		cfg.MaxConns = defaultConns
	}
	d := &DB{retries: make(chan struct{}, writeConns/2)}
	if d.Server, err = inspect(ctx, conn); err != nil {
		return nil, timeline.Errorf(timeline.ErrUnavailable, "cannot reach the database; check DATABASE_URL and that PostgreSQL is running: %w", err)
	}
	conn.RuntimeParams["timezone"] = "UTC"
	// Any other database holds our UTF-8 byte for byte, and converting would garble what it has.
	if d.Server.Encoding == "UTF8" {
		conn.RuntimeParams["client_encoding"] = "UTF8"
	}
	if d.Server.Pooler == TransactionPooler && conn.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement {
		conn.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe // which prepares nothing, so questions still work
	}

	if d.Pool, err = d.newPool(ctx, cfg, max(cfg.MaxConns, minConns), sessionSettings); err == nil {
		if d.Merges, err = d.newPool(ctx, cfg, mergeConns, sessionSettings+mergeSettings); err == nil {
			d.Writes, err = d.newPool(ctx, cfg, writeConns, sessionSettings+writeSettings)
		}
	}
	if err != nil {
		d.Close()
		return nil, fmt.Errorf("open database: %w", err)
	}
	return d, nil
}

const applicationName = "labeltrail"

// sessionSettings holds whatever the server's defaults are: a commit is durable, a statement
// sees what the lock before it waited for, and a dead host or a suspended process frees its locks.
const sessionSettings = `
	SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
	SET default_transaction_isolation = 'read committed'; SET datestyle = 'ISO';
	SET jit = off; SET idle_in_transaction_session_timeout = '30s';
	SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3;`

// mergeSettings pins merges to index look-ups planned once. A plan made while the
// tables were small would otherwise go on scanning them as they grow.
const mergeSettings = `
	SET plan_cache_mode = force_generic_plan;
	SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;
	SET lock_timeout = '2s';`

// writeSettings frees the names lock of a suspended process while a delivery that waits for it still has time.
const writeSettings = `SET idle_in_transaction_session_timeout = '5s'; SET lock_timeout = '2s';`

func (d *DB) newPool(ctx context.Context, cfg *pgxpool.Config, size int32, settings string) (*pgxpool.Pool, error) {
	cfg = cfg.Copy()
	cfg.MaxConns, cfg.PrepareConn = size, unlessLongReadOnly
	cfg.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		conn.PgConn().CustomData()[connectedAt] = time.Now()
		conn.TypeMap().RegisterType(timeType)
		if d.Server.Pooler == TransactionPooler {
			return nil // the settings would land on other programs' sessions
		}
		return configure(settings)(ctx, conn)
	}
	return pgxpool.NewWithConfig(ctx, cfg)
}

func configure(settings string) func(context.Context, *pgx.Conn) error {
	return func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, settings)
		return err
	}
}

const connectedAt = "connected at"

// unlessLongReadOnly replaces a read-only connection after a second. It would stay with a
// former primary, or keep its database's former default, once writing is possible again.
func unlessLongReadOnly(_ context.Context, conn *pgx.Conn) (bool, error) {
	c := conn.PgConn()
	readOnly := c.ParameterStatus("in_hot_standby") == "on" || c.ParameterStatus("default_transaction_read_only") == "on"
	return !readOnly || time.Since(c.CustomData()[connectedAt].(time.Time)) < time.Second, nil
}

// Close ends all connections.
func (d *DB) Close() {
	for _, pool := range []*pgxpool.Pool{d.Writes, d.Merges, d.Pool} {
		if pool != nil {
			pool.Close()
		}
	}
}

// Writable returns nil if a delivery could be stored just now, and ErrReadOnly if the database
// answers but takes no writes. No slow question delays it.
func (d *DB) Writable(ctx context.Context) error {
	readOnly, err := One[bool](ctx, d.Writes, `SELECT current_setting('transaction_read_only')::bool FROM (`+RequireSchema+`) s`)
	if readOnly {
		return ErrReadOnly
	}
	return err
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

// ReadOnlySnapshot is a transaction whose statements all see one moment.
var ReadOnlySnapshot = pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}

package pg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"labeltrail/db"
)

const versionTable = "lt_schema_version"

// RequireSchema begins each transaction that writes: a release never writes to a schema newer than its own.
var RequireSchema = fmt.Sprintf(`SELECT lt_require_schema(%d)`, db.Version)

// ErrMirror refuses a mirror's database to the commands that may not adopt it.
var ErrMirror = errors.New("this database has a label_events table that labeltrail did not make, probably a mirror's: " +
	"back it up, then convert it with `labeltrail dedup` (try --dry-run first), or adopt it unconverted with `labeltrail migrate`")

// Schema is how far a database has been migrated.
type Schema struct {
	Have, Want int
	OldViews   bool // an upgrade has not reached them yet
	Foreign    bool // label_events stands, and is not yet ours
}

// Schema reports the database's version, changing nothing.
func (d *DB) Schema(ctx context.Context) (Schema, error) {
	schema := Schema{Want: db.Version}
	var versioned bool
	err := d.Pool.QueryRow(ctx, `SELECT to_regclass($1) IS NOT NULL, to_regclass('label_events') IS NOT NULL`, versionTable).Scan(&versioned, &schema.Foreign)
	if err == nil && versioned {
		schema.Have, err = One[int](ctx, d.Pool, `SELECT coalesce(max(version_id), 0) FROM `+versionTable)
	}
	if err != nil {
		return schema, err
	}
	current, err := hasOurViews(ctx, d.Pool)
	schema.Foreign, schema.OldViews = schema.Foreign && schema.Have == 0, !current
	return schema, err
}

// Check returns an error that says what to do, unless the schema is this release's.
func (s Schema) Check() error {
	switch {
	case s.Foreign:
		return ErrMirror
	case s.Have > s.Want:
		return fmt.Errorf("the database's schema is at version %d, and this release knows only up to %d: upgrade labeltrail", s.Have, s.Want)
	case s.Have < s.Want:
		return fmt.Errorf("the database's schema is at version %d, and this release needs %d: run `labeltrail migrate`", s.Have, s.Want)
	case s.OldViews:
		return errors.New("the database's views are not this release's: run `labeltrail migrate`, or wait for the one that is running")
	}
	return nil
}

// Fill gives newly migrated tables what the new views will read from them.
type Fill func(context.Context) error

// Migrate brings the tables up to date, fills them, and then replaces the views. Any number of processes
// may call it at once. It refuses a mirror's database.
func (d *DB) Migrate(ctx context.Context, fill Fill) error {
	return d.WithSchemaLock(ctx, func(ctx context.Context, schema Schema) error {
		if schema.Foreign {
			return ErrMirror
		}
		return d.MigrateFrom(ctx, schema, fill)
	})
}

// WithSchemaLock calls fn with the schema's version, while no other process migrates.
func (d *DB) WithSchemaLock(ctx context.Context, fn func(context.Context, Schema) error) error {
	return d.Exclusively(ctx, Migrating, func() {}, func(ctx context.Context) error {
		schema, err := d.Schema(ctx)
		if err != nil {
			return fmt.Errorf("migrate: %w", err)
		}
		return fn(ctx, schema)
	})
}

const (
	// briefLocks bounds how long other sessions queue behind a change of schema that is
	// itself waiting. It is over the second after which autovacuum gives way.
	briefLocks = `lock_timeout = '1500ms'`
	// lockTries, a second apart, make about a minute.
	lockTries = 24
)

// retryLocks runs a change of schema again while it cannot get its locks.
func (d *DB) retryLocks(ctx context.Context, change func() error) error {
	for range lockTries {
		if err := change(); !Contended(err) {
			return err
		}
		time.Sleep(time.Second)
	}
	pids, err := One[string](ctx, d.Pool, `
		SELECT coalesce(string_agg(DISTINCT pid::text, ', '), 'none now') FROM pg_locks
		WHERE relation = to_regclass('label_events') AND granted AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`)
	if err != nil {
		return err
	}
	return fmt.Errorf("label_events or a view of it has been in use for a minute (PostgreSQL processes: %s): end the long transaction or pg_dump, and run the command again", pids)
}

// MigrateFrom is Migrate for a caller that holds the schema lock.
func (d *DB) MigrateFrom(ctx context.Context, schema Schema, fill Fill) error {
	if schema.Have > schema.Want {
		return schema.Check()
	}
	if schema.Have < schema.Want {
		if err := d.retryLocks(ctx, func() error { return d.migrateTables(ctx) }); err != nil {
			return fmt.Errorf("migrate: %w", err)
		}
	}
	if err := fill(ctx); err != nil {
		return fmt.Errorf("migrate: %w", err)
	}
	err := d.retryLocks(ctx, func() error {
		return pgx.BeginTxFunc(ctx, d.Pool, pgx.TxOptions{BeginQuery: "BEGIN; SET LOCAL " + briefLocks},
			func(tx pgx.Tx) error { return replaceViews(ctx, tx) })
	})
	if err != nil {
		return fmt.Errorf("migrate views: %w", err)
	}
	return nil
}

func (d *DB) migrateTables(ctx context.Context) error {
	files, err := fs.Sub(db.Migrations, "migrations")
	if err != nil {
		return err
	}
	holdWriters := fmt.Sprintf(`SET %s; SELECT pg_advisory_lock(%d, %d)`, briefLocks, LockSchema, Writing)
	conn := stdlib.OpenDB(*d.Pool.Config().ConnConfig, stdlib.OptionAfterConnect(configure(sessionSettings+holdWriters)))
	defer func() { _ = conn.Close() }()
	conn.SetMaxOpenConns(1)
	p, err := goose.NewProvider(goose.DialectPostgres, conn, files, goose.WithTableName(versionTable), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	_, err = p.Up(ctx)
	return err
}

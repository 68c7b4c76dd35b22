package pg

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

// JobSchema makes River's tables if need be, in a migrated database, and returns their schema.
// Each deployment has one to itself, since River treats every job in its tables as its own to
// delete. It is no part of Migrate, since the role that works the jobs must own them.
func (d *DB) JobSchema(ctx context.Context) (schema string, err error) {
	err = d.Exclusively(ctx, Migrating, func() {}, func(ctx context.Context) error {
		var role string
		var missing bool
		err := d.QueryRow(ctx, `
			SELECT name, quote_ident(current_user), to_regnamespace(name) IS NULL
			FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace,
			     concat('labeltrail_jobs', CASE WHEN n.nspname <> 'public' THEN '_' || left(encode(sha256(n.nspname::text::bytea), 'hex'), 8) END) name
			WHERE c.oid = 'lt_repos'::regclass`).Scan(&schema, &role, &missing)
		if err == nil && missing {
			if _, err = d.Exec(ctx, `CREATE SCHEMA `+schema); Refused(err) {
				return fmt.Errorf("%w: the job queue needs a schema, so have the database's owner run `CREATE SCHEMA %s AUTHORIZATION %s`", err, schema, role)
			}
		}
		if err != nil {
			return err
		}
		m, err := rivermigrate.New(riverpgxv5.New(d.Pool), &rivermigrate.Config{Schema: schema, Logger: slog.New(slog.DiscardHandler)})
		if err == nil {
			_, err = m.Migrate(ctx, rivermigrate.DirectionUp, nil)
		}
		return err
	})
	return schema, err
}

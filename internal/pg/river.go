package pg

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

// JobTables says where River's tables are. They belong in a schema of their own, since
// River treats every job in its tables as its own to delete, and their names are fixed.
type JobTables struct {
	Schema string // empty if the role may not make or use that schema: they are then beside our tables
	Shared bool   // and another program has jobs or queues in them
	Fix    string // the statement that gives them their schema
}

// jobSchema describes the schema for our jobs. Each deployment in a database has its own.
type jobSchema struct {
	Name, Role        string
	Usable, Creatable bool
}

func (d *DB) jobSchema(ctx context.Context) (s jobSchema, err error) {
	err = d.QueryRow(ctx, `
		SELECT name, quote_ident(current_user), coalesce(has_schema_privilege(to_regnamespace(name), 'USAGE'), false),
		       to_regnamespace(name) IS NULL AND has_database_privilege(current_database(), 'CREATE')
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace,
		     concat('labeltrail_jobs', CASE WHEN n.nspname <> 'public' THEN '_' || left(encode(sha256(n.nspname::text::bytea), 'hex'), 8) END) name
		WHERE c.oid = 'lt_repos'::regclass`).Scan(&s.Name, &s.Role, &s.Usable, &s.Creatable)
	return s, err
}

// JobTables makes River's tables if need be, in a migrated database, and says where they
// are. It is no part of Migrate, since the role that works the jobs must own them.
func (d *DB) JobTables(ctx context.Context) (JobTables, error) {
	var schema jobSchema
	err := d.Exclusively(ctx, Migrating, func() {}, func(ctx context.Context) (err error) {
		schema, err = d.migrateJobs(ctx)
		return err
	})
	if err != nil || schema.Usable {
		return JobTables{Schema: schema.Name}, err
	}
	shared, err := One[bool](ctx, d, `
		SELECT EXISTS (SELECT FROM river_job WHERE kind NOT LIKE 'labeltrail%') OR EXISTS (SELECT FROM river_queue WHERE name NOT LIKE 'labeltrail%')`)
	return JobTables{Shared: shared, Fix: fmt.Sprintf("CREATE SCHEMA %s AUTHORIZATION %s", schema.Name, schema.Role)}, err
}

func (d *DB) migrateJobs(ctx context.Context) (jobSchema, error) {
	schema, err := d.jobSchema(ctx)
	if err == nil && schema.Creatable {
		_, err = d.Exec(ctx, `CREATE SCHEMA `+pgx.Identifier{schema.Name}.Sanitize())
		schema.Usable = true
	}
	if err != nil {
		return schema, err
	}
	config := &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)}
	if schema.Usable {
		config.Schema = schema.Name
	}
	m, err := rivermigrate.New(riverpgxv5.New(d.Pool), config)
	if err != nil {
		return schema, err
	}
	have, err := m.ExistingVersions(ctx)
	if err == nil && len(have) < riverVersion {
		_, err = m.Migrate(ctx, rivermigrate.DirectionUp, &rivermigrate.MigrateOpts{TargetVersion: riverVersion})
	}
	return schema, err
}

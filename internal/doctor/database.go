package doctor

import (
	"context"
	"fmt"
	"time"

	"labeltrail/internal/localpg"
	"labeltrail/internal/pg"
	"labeltrail/internal/provider"
	"labeltrail/internal/store"
)

// checkDatabase returns the store too, if it is reachable and at this release's schema.
func checkDatabase(ctx context.Context, o Options) (*store.Store, []Check) {
	s := section{subject: "database"}
	if o.Settings.DatabaseURL == "" && !localpg.Exists(o.Settings.DataDir) {
		// To connect would make it.
		if _, err := localpg.FindBinDir(); err != nil {
			s.add("connection", provider.Broken, err.Error(), "install PostgreSQL, or set DATABASE_URL")
		} else {
			s.pass("connection", "the first `labeltrail serve` or `backfill` will make a private PostgreSQL in "+o.Settings.DataDir)
		}
		return nil, s.checks
	}
	db, err := o.Connect(ctx)
	if err != nil {
		s.add("connection", provider.Broken, err.Error(), "start PostgreSQL, or correct DATABASE_URL")
		return nil, s.checks
	}
	s.pass("connection", db.DB.Describe())
	for _, c := range db.DB.Server.Checks() {
		switch {
		case c.Problem == "":
			s.pass(c.Name, c.Found)
		case c.Name == "version":
			s.add(c.Name, provider.Broken, c.Problem, "upgrade PostgreSQL")
		case c.Fatal || (c.Name == "writable" && db.DB.Server.ReadOnly):
			s.problem(c.Name, provider.Broken, c.Problem)
		default:
			s.problem(c.Name, provider.Warning, c.Problem)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	current, err := s.schema(ctx, db.DB)
	if err != nil {
		s.add("schema", provider.Broken, err.Error(), "connect as the role that owns labeltrail's tables, and end any transaction that locks them")
	}
	if now, err := db.DB.Now(ctx); err == nil { // else the schema's check has failed too
		s.clock(time.Until(now))
	}
	if !current {
		db = nil
	}
	return db, s.checks
}

// schema reports whether the schema is this release's.
func (s *section) schema(ctx context.Context, db *pg.DB) (current bool, err error) {
	schema, err := db.Schema(ctx)
	if err != nil {
		return false, err
	}
	var mayCreate, mayInsert, mayQueue bool
	err = db.QueryRow(ctx, `
		SELECT coalesce(has_schema_privilege(current_schema(), 'CREATE'), false),
		       coalesce(has_table_privilege(to_regclass('label_events'), 'INSERT'), true),
		       has_database_privilege(current_database(), 'CREATE')
		           OR EXISTS (SELECT FROM pg_namespace WHERE starts_with(nspname, 'labeltrail_jobs') AND has_schema_privilege(oid, 'CREATE'))`,
	).Scan(&mayCreate, &mayInsert, &mayQueue)
	if err != nil {
		return false, err
	}
	if !mayQueue && mayInsert && mayCreate {
		s.add("job queue", provider.Broken, "the role may not make a schema for it", "have the database's owner run the CREATE SCHEMA that `labeltrail serve` prints")
	}
	switch problem := schema.Check(); {
	case !mayInsert || (schema.Have < schema.Want && !mayCreate):
		s.add("schema", provider.Broken, "the role may not make or write labeltrail's tables", "connect as the database's owner, or grant the role CREATE on its schema")
	case problem == nil:
		s.pass("schema", fmt.Sprint("version ", schema.Have))
		return true, nil
	case schema.Foreign || schema.Have > schema.Want:
		s.problem("schema", provider.Broken, problem.Error())
	case schema.Have == 0:
		s.pass("schema", "none yet; `labeltrail serve` or `backfill` will make it")
	default: // serve and backfill migrate by themselves
		s.problem("schema", provider.Warning, problem.Error())
	}
	return false, nil
}

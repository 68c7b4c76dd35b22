package dedup

import (
	"context"
	"errors"

	"labeltrail/internal/pg"
	"labeltrail/internal/store"
)

// mirrorDB is a database that a mirror has written to, for the length of one run.
type mirrorDB struct {
	Options
	store        *store.Store
	adopted      bool     // its tables are ours
	intake       bool     // it is no command that someone waits for, but a pass of the Intake
	extraColumns []string // of label_events, quoted: neither the mirror's nor ours
}

// withMirrorDB calls fn once no other process is converting the database.
func withMirrorDB(ctx context.Context, s *store.Store, o Options, fn func(context.Context, *mirrorDB) error) error {
	work := func(ctx context.Context) error {
		m, err := openMirrorDB(ctx, s, o)
		if err != nil {
			return err
		}
		return fn(ctx, m)
	}
	if o.DryRun {
		return work(ctx)
	}
	return s.DB.Exclusively(ctx, pg.Importing, func() { o.Say("waiting for another dedup to end") }, work)
}

func openMirrorDB(ctx context.Context, s *store.Store, o Options) (*mirrorDB, error) {
	schema, err := s.DB.Schema(ctx)
	switch {
	case err != nil:
	case schema.Foreign:
		err = checkShape(ctx, s.DB)
	case schema.Have == 0:
		err = errors.New("this database has no label_events table, so there is nothing to convert: check DATABASE_URL, or set up a new database with `labeltrail migrate`")
	case o.DryRun:
		err = schema.Check()
	default:
		err = s.Migrate(ctx)
	}
	if err != nil {
		return nil, err
	}
	extra, err := extraColumns(ctx, s.DB)
	return &mirrorDB{Options: o, store: s, adopted: !schema.Foreign, extraColumns: extra}, err
}

// adopt takes the mirror's tables over, unless this is a dry run.
func (m *mirrorDB) adopt(ctx context.Context) error {
	if m.DryRun || m.adopted {
		return nil
	}
	m.adopted = true
	return Adopt(ctx, m.store, func() { m.Say(Adopting) })
}

// isExternal returns the condition for the rows of label_events that are not yet ours.
func (m *mirrorDB) isExternal() string {
	if m.adopted {
		return `target_id IS NULL`
	}
	return `true`
}

// analyze renews the statistics of the tables that an import or an undo has rewritten.
func (m *mirrorDB) analyze(ctx context.Context) error {
	if m.DryRun {
		return nil
	}
	_, err := m.store.DB.Exec(ctx, `ANALYZE label_events, lt_imports, lt_repos, lt_labels, lt_targets, lt_intervals, lt_signs`)
	return err
}

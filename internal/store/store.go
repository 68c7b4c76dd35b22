// Package store is the write path: it keeps the evidence, and all that is derived from it.
//
// Every change to a target's rows is a merge: one transaction locks the target, adds
// evidence, runs the reconciler over all of it, and writes the difference. Locks are
// always taken in one order: claims, repositories (shared by merges, exclusive for a
// change of names), targets by id, and last the schedule.
//
// A change to a repository's own facts takes the same path: it adds observations, runs
// package facts over all of that value's, and writes the difference.
package store

import (
	"context"
	"sync/atomic"
	"time"

	"labeltrail/internal/facts"
	"labeltrail/internal/pg"
)

// RedeliveryWindow is how long a provider keeps a delivery to be made again.
const RedeliveryWindow = facts.RedeliveryWindow

// Store writes to a database.
type Store struct {
	DB     *pg.DB
	window time.Duration
	labels labelCache
	erased atomic.Pointer[Erased] // as last read
}

// New returns the store in a database. window is the reconciler's.
func New(db *pg.DB, window time.Duration) *Store { return &Store{DB: db, window: window} }

// Migrate brings the schema up to date.
func (s *Store) Migrate(ctx context.Context) error { return s.DB.Migrate(ctx, s.fill) }

// MigrateFrom is Migrate for a caller that holds the schema's lock. It takes over a mirror's tables unchecked.
func (s *Store) MigrateFrom(ctx context.Context, schema pg.Schema) error {
	return s.DB.MigrateFrom(ctx, schema, s.fill)
}

// fill derives what a migration has left without its periods, or with nothing beside its rows. The
// old views answer meanwhile, so that no answer is ever drawn from what is still to be done.
func (s *Store) fill(ctx context.Context) error {
	if err := s.deriveMigratedFacts(ctx); err != nil {
		return err
	}
	return s.RederiveOutdated(ctx, 1)
}

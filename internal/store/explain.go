package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/reconcile"
	"labeltrail/internal/timeline"
)

// Explanation is a target's stored rows, its evidence, and what that yields.
type Explanation struct {
	Evidence     timeline.Evidence
	Stored       []timeline.Row
	Derived      []reconcile.Row
	ImportedInto []int64 // the row that accounts for each of Evidence.Imports
}

// Explain runs the reconciler over a target's evidence, and writes nothing.
func (s *Store) Explain(ctx context.Context, repo RepoID, key timeline.TargetKey) (e Explanation, err error) {
	err = pgx.BeginTxFunc(ctx, s.DB, pg.ReadOnlySnapshot, func(tx pgx.Tx) error {
		id := TargetIDOf(repo, key)
		m := &merge{store: s, conn: tx.Conn(), batch: &pgx.Batch{}, repos: map[RepoID]*repoState{}, ids: []TargetID{id}}
		if _, err := m.lockRepo(ctx, repo); err != nil {
			return err
		}
		if err := m.loadTargets(ctx); err != nil {
			return err
		}
		t := m.targets[id]
		m.derive(t)
		e = Explanation{t.Evidence, t.rows, t.result.Rows, t.importedInto}
		return nil
	})
	return e, err
}

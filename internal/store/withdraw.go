package store

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/reconcile"
	"labeltrail/internal/timeline"
)

// Withdrawal is a merge that takes targets' imports out of the evidence, and makes them
// external rows again.
type Withdrawal struct {
	Targets []TargetID // of one repository, sorted
	DryRun  bool
	// Allow is shown the locked targets before anything is written, and can refuse them all.
	// It is called again whenever the merge starts over.
	Allow func([]WithdrawnTarget) bool
	// QueueRestore rewrites the imported rows of label_events as lt_imports has them. Those
	// that had been removed are back by then, without their extra columns.
	QueueRestore func(*pgx.Batch, []TargetID)
}

// WithdrawnTarget is a target as a withdrawal finds it.
type WithdrawnTarget struct {
	ID         TargetID
	Imports    int
	RowsGained int // by label_events, if they are withdrawn
	ReadAt     time.Time
	Gone       timeline.Gone
	GoneAt     time.Time
	// Drift would make its rows follow its evidence, imports included.
	Drift reconcile.Changes
}

// Withdraw runs a withdrawal in one transaction.
func (s *Store) Withdraw(ctx context.Context, w Withdrawal) error {
	return s.mergeWhenUnlocked(ctx, func(m *merge) error {
		if _, err := m.lockRepo(ctx, repoOfTarget(w.Targets[0])); err != nil {
			return err
		}
		if m.ids = w.Targets; !w.DryRun {
			queueMakeTargets(m.batch, m.ids)
		}
		if err := m.loadTargets(ctx); err != nil {
			return err
		}
		found := make([]WithdrawnTarget, len(m.ids))
		for i, id := range m.ids {
			found[i] = m.dropImports(m.targets[id])
		}
		if !w.Allow(found) || w.DryRun {
			return nil
		}
		m.batch.Queue(restoreRows+`i.target_id = ANY($1) AND NOT EXISTS (SELECT FROM label_events WHERE id = i.id)`, m.ids)
		w.QueueRestore(m.batch, m.ids)
		queueReclaimKeys(m.batch, m.ids)
		m.batch.Queue(`DELETE FROM lt_imports WHERE target_id = ANY($1)`, m.ids)
		_, err := m.write(ctx)
		// A target that only the import told of goes with it.
		queueDeleteTargets(m.batch, m.ids, `read_began_at IS NULL AND updated_at IS NULL AND gone IS NULL
			AND NOT EXISTS (SELECT FROM label_events WHERE target_id = t.id)`)
		return err
	})
}

// dropImports derives a loaded target as if it had no imports.
func (m *merge) dropImports(t *targetState) WithdrawnTarget {
	m.derive(t)
	found := WithdrawnTarget{ID: t.id, Imports: len(t.Imports), ReadAt: t.read.BeganAt, Gone: t.Gone, GoneAt: t.GoneAt, Drift: t.changes}
	rowsBefore := len(t.rows)
	imported := make(map[int64]bool, len(t.Imports))
	for _, i := range t.Imports {
		imported[i.ID] = true
	}
	t.rows = slices.DeleteFunc(t.rows, func(r timeline.Row) bool { return imported[r.ID] })
	t.Imports, t.importedInto = nil, nil
	m.derive(t)
	found.RowsGained = found.Imports + len(t.result.Rows) - rowsBefore
	return found
}

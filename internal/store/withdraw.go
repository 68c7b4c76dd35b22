package store

import (
	"context"
	"slices"
	"strings"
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
	// ExtraColumns are the quoted columns of label_events that an Import archived beside those that we know.
	ExtraColumns []string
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
		queueRestore(m.batch, m.ids, w.ExtraColumns)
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

// queueRestore gives the targets their imported rows back as the mirror wrote them, and its
// natural key to one row for each key that is free.
func queueRestore(b *pgx.Batch, targets []TargetID, extraColumns []string) {
	b.Queue(restoreRows+`i.target_id = ANY($1) AND NOT EXISTS (SELECT FROM label_events WHERE id = i.id)`, targets)
	b.Queue(`
		UPDATE label_events e SET
			repo_full_name = i.repo_full_name, label_name = i.label_name, action = i.action, "timestamp" = i.at,
			actor_github_id = i.actor_github_id, actor_login = i.actor_login, natural_key = false,
			github_node_id = NULL, state = DEFAULT, repo_id = NULL, target_id = NULL, label_id = NULL, event_id = NULL,
			sighting_id = NULL, seq = DEFAULT, seen_name = NULL
		FROM lt_imports i WHERE i.target_id = ANY($1) AND e.id = i.id AND e.target_id IS NOT NULL`, targets)
	if columns := strings.Join(extraColumns, ", "); columns != "" {
		b.Queue(`
			UPDATE label_events e SET (`+columns+`) = (SELECT `+columns+` FROM jsonb_populate_record(e, i.extra))
			FROM lt_imports i WHERE i.target_id = ANY($1) AND e.id = i.id AND i.row_id IS DISTINCT FROM i.id AND i.extra IS NOT NULL`, targets)
	}
	b.Queue(`
		UPDATE label_events SET natural_key = true WHERE id = ANY(ARRAY(
			SELECT min(e.id) FROM lt_imports i
			CROSS JOIN LATERAL (SELECT * FROM label_events WHERE id = i.id OFFSET 0) e
			WHERE i.target_id = ANY($1) AND NOT EXISTS (
				SELECT FROM label_events h
				WHERE h.natural_key AND (h.repo_full_name, h.target_number, h.target_type, h.label_name, h.action, h."timestamp")
				    = (e.repo_full_name, e.target_number, e.target_type, e.label_name, e.action, e."timestamp") OFFSET 0)
			GROUP BY e.repo_full_name, e.target_number, e.target_type, e.label_name, e.action, e."timestamp"))`, targets)
}

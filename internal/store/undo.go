package store

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/reconcile"
	"labeltrail/internal/timeline"
)

// undoChunk is how many targets one transaction of an undo takes.
const undoChunk = 500

// Withdrawn is what an undo did to some targets.
type Withdrawn struct {
	Rows      int        // that are the mirror's again
	Gained    int        // how many more rows label_events has
	Obstacles []Obstacle // if there are any, nothing was done
}

// Obstacle is why a target's import cannot be withdrawn.
type Obstacle struct {
	timeline.TargetKey
	Reason string
}

// Withdraw undoes a repository's import a chunk at a time, or with checkOnly sees
// whether it could. It tells of each chunk.
func (m *Mirror) Withdraw(ctx context.Context, repo *MirrorRepo, checkOnly bool, tell func(Withdrawn)) error {
	if !repo.imported {
		return nil
	}
	stored, err := m.store.Repo(ctx, repo.Name)
	if err != nil {
		return err
	}
	for after, last := TargetRange(stored.ID); ; {
		ids, err := pg.List(ctx, m.store.DB.Merges, pgx.RowTo[TargetID], `
			SELECT DISTINCT target_id FROM lt_imports WHERE target_id > $1 AND target_id <= $2 ORDER BY 1 LIMIT $3`, after, last, undoChunk)
		if err != nil || len(ids) == 0 {
			return err
		}
		var result Withdrawn
		err = m.store.mergePatiently(ctx, func(tx *merge) (err error) {
			result, err = m.withdraw(ctx, tx, ids, checkOnly || m.dryRun)
			return err
		})
		if err != nil {
			return fmt.Errorf("restore rows of %s: %w", repo.Name, err)
		}
		tell(result)
		after = ids[len(ids)-1]
	}
}

func (m *Mirror) withdraw(ctx context.Context, tx *merge, ids []TargetID, checkOnly bool) (result Withdrawn, err error) {
	if _, err := tx.lockRepo(ctx, repoOfTarget(ids[0])); err != nil {
		return result, err
	}
	if tx.ids = ids; !checkOnly {
		queueMakeTargets(tx.batch, ids)
	}
	importedAt := make(map[TargetID]time.Time, len(ids))
	var id TargetID
	var at time.Time
	pg.Each(tx.batch, `SELECT target_id, min(imported_at) FROM lt_imports WHERE target_id = ANY($1) GROUP BY 1`, []any{ids},
		[]any{&id, &at}, func() { importedAt[id] = at })
	if err := tx.loadTargets(ctx); err != nil {
		return result, err
	}
	for _, id := range ids {
		t := tx.targets[id]
		if reason := tx.obstacle(t, importedAt[id]); reason != "" {
			result.Obstacles = append(result.Obstacles, Obstacle{t.TargetKey, reason})
		}
		imported := make(map[int64]bool, len(t.Imports))
		for _, i := range t.Imports {
			imported[i.ID] = true
		}
		result.Rows, result.Gained = result.Rows+len(t.Imports), result.Gained+len(t.Imports)-len(t.rows)
		t.rows = slices.DeleteFunc(t.rows, func(r timeline.Row) bool { return imported[r.ID] })
		t.Imports, t.importedInto = nil, nil
	}
	tx.deriveAll()
	for _, t := range tx.targets {
		result.Gained += len(t.result.Rows)
	}
	if checkOnly || len(result.Obstacles) > 0 {
		return result, nil
	}
	m.queueRestore(tx.batch, ids)
	_, err = tx.write(ctx)
	// A target that only the import told of goes with it.
	queueDeleteTargets(tx.batch, ids, `read_began_at IS NULL AND updated_at IS NULL AND gone IS NULL
		AND NOT EXISTS (SELECT FROM label_events WHERE target_id = t.id)`)
	return result, err
}

// obstacle says what has happened to a target since its import that an undo would lose or double.
func (m *merge) obstacle(t *targetState, importedAt time.Time) string {
	m.derive(t)
	changes := t.changes
	edited := slices.ContainsFunc(changes.Update, func(u reconcile.Update) bool {
		// A label's id and name can come later than its rows.
		return u.Old.Action != u.New.Action || u.Old.Actor != u.New.Actor || !u.Old.At.Equal(u.New.At) ||
			(u.Old.LabelName != u.New.LabelName && u.Old.Label < 0 && u.New.Label < 0)
	})
	switch {
	case len(t.Imports) == 0:
		return ""
	case t.read.BeganAt.After(importedAt):
		return "a backfill has read it since, and its confirmed rows would double the restored ones"
	case t.GoneAt.After(importedAt):
		return "it has since been found " + string(t.Gone)
	case edited || len(changes.Insert)+len(changes.Remove) > 0:
		return "its rows have been edited or deleted since, or RECONCILE_WINDOW is not what it was"
	}
	return ""
}

// queueRestore makes targets' imports the mirror's rows again, and forgets them as evidence.
func (m *Mirror) queueRestore(b *pgx.Batch, ids []TargetID) {
	b.Queue(`
		UPDATE label_events e SET
			repo_full_name = i.repo_full_name, label_name = i.label_name, action = i.action, "timestamp" = i.at,
			actor_github_id = i.actor_github_id, actor_login = i.actor_login,
			natural_key = e.natural_key AND (e.repo_full_name, e.label_name, e.action, e."timestamp") = (i.repo_full_name, i.label_name, i.action, i.at),
			github_node_id = NULL, state = DEFAULT, repo_id = NULL, target_id = NULL, label_id = NULL, event_id = NULL,
			sighting_id = NULL, seq = DEFAULT, seen_name = NULL
		FROM lt_imports i WHERE i.target_id = ANY($1) AND e.id = i.id`, ids)
	b.Queue(restoreRows+`i.target_id = ANY($1) AND NOT EXISTS (SELECT FROM label_events WHERE id = i.id)`, ids)
	if columns := strings.Join(m.extras, ", "); columns != "" {
		b.Queue(`
			UPDATE label_events e SET (`+columns+`) = (SELECT `+columns+` FROM jsonb_populate_record(e, i.extra))
			FROM lt_imports i WHERE i.target_id = ANY($1) AND e.id = i.id AND i.row_id IS DISTINCT FROM i.id AND i.extra IS NOT NULL`, ids)
	}
	queueReclaimKeys(b, ids)
	b.Queue(`DELETE FROM lt_imports WHERE target_id = ANY($1)`, ids)
}

// Forget ends an undo. A repository that only the mirror told of is no longer tracked,
// since a read of it would double the restored rows.
func (m *Mirror) Forget(ctx context.Context, only []*MirrorRepo) error {
	if m.dryRun {
		return nil
	}
	ids, err := pg.List(ctx, m.store.DB, pgx.RowTo[RepoID], `
		SELECT id FROM lt_repos WHERE (has_imports OR provider_id IS NULL) AND (cardinality($1::text[]) = 0 OR full_name = ANY($1)) ORDER BY id`,
		pg.Column(only, func(r **MirrorRepo) string { return (*r).Name }))
	for _, id := range ids {
		if err != nil {
			break
		}
		err = m.store.changeNames(ctx, func(n *names) error { return n.dropImports(ctx, id) })
	}
	if err != nil {
		return fmt.Errorf("forget the mirror's repositories: %w", err)
	}
	return nil
}

func (n *names) dropImports(ctx context.Context, id RepoID) error {
	if err := n.lock(ctx, id); err != nil {
		return err
	}
	first, last := TargetRange(id)
	unknown, err := pg.List(ctx, n.tx, pgx.RowTo[bool], `
		UPDATE lt_repos SET has_imports = false
		WHERE id = $1 AND NOT EXISTS (SELECT FROM lt_imports WHERE target_id BETWEEN $2 AND $3)
		RETURNING provider_id IS NULL AND NOT EXISTS (SELECT FROM lt_targets WHERE repo_id = $1)`, id, first, last)
	if err != nil || !slices.Contains(unknown, true) {
		return err
	}
	return n.forget(ctx, id)
}

package dedup

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/reconcile"
	"labeltrail/internal/slicex"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// undoChunk is how many targets one transaction of an undo takes.
const undoChunk = 500

// restoredChunk is what one transaction of an undo did.
type restoredChunk struct {
	rows      int        // that are external again
	gained    int        // how many more rows label_events has
	obstacles []obstacle // if there are any, nothing was done
}

// obstacle is why a target's import cannot be withdrawn.
type obstacle struct {
	timeline.TargetKey
	reason string
}

// importedTarget is a target that has imports, and when the first came.
type importedTarget struct {
	ID         store.TargetID
	ImportedAt time.Time
}

// restoreRepo withdraws a repository's imports a chunk at a time, or with checkOnly sees
// whether it could. It calls done after each chunk.
func (m *mirrorDB) restoreRepo(ctx context.Context, repo *mirrorRepo, checkOnly bool, done func(restoredChunk)) error {
	if !repo.hasImports {
		return nil
	}
	stored, err := m.store.Repo(ctx, repo.name)
	if err != nil {
		return err
	}
	for after, last := store.TargetRange(stored.ID); ; {
		targets, err := pg.List(ctx, m.store.DB.Merges, pgx.RowToStructByPos[importedTarget], `
			SELECT target_id, min(imported_at) FROM lt_imports WHERE target_id > $1 AND target_id <= $2 GROUP BY 1 ORDER BY 1 LIMIT $3`, after, last, undoChunk)
		if err != nil || len(targets) == 0 {
			return err
		}
		chunk, err := m.restoreTargets(ctx, targets, checkOnly)
		if err != nil {
			return fmt.Errorf("restore rows of %s: %w", repo.name, err)
		}
		done(chunk)
		after = targets[len(targets)-1].ID
	}
}

func (m *mirrorDB) restoreTargets(ctx context.Context, targets []importedTarget, checkOnly bool) (chunk restoredChunk, err error) {
	err = m.store.Withdraw(ctx, store.Withdrawal{
		Targets: slicex.Map(targets, func(t *importedTarget) store.TargetID { return t.ID }),
		DryRun:  checkOnly, ExtraColumns: m.extraColumns,
		Allow: func(found []store.WithdrawnTarget) bool {
			chunk = restoredChunk{}
			for i, t := range found {
				chunk.rows, chunk.gained = chunk.rows+t.Imports, chunk.gained+t.RowsGained
				if reason := whyNotRestorable(t, targets[i].ImportedAt); reason != "" {
					chunk.obstacles = append(chunk.obstacles, obstacle{store.KeyOf(t.ID), reason})
				}
			}
			return len(chunk.obstacles) == 0
		},
	})
	return chunk, err
}

// whyNotRestorable says what has happened to a target since its import that an undo would
// lose or double, or returns "".
func whyNotRestorable(t store.WithdrawnTarget, importedAt time.Time) string {
	switch {
	case t.Imports == 0:
		return ""
	case t.ReadAt.After(importedAt):
		return "a backfill has read it since, and its confirmed rows would double the restored ones"
	case t.GoneAt.After(importedAt):
		return "it has since been found " + string(t.Gone)
	case slices.ContainsFunc(t.Drift.Update, isEdit) || len(t.Drift.Insert)+len(t.Drift.Remove) > 0:
		return "its rows have been edited or deleted since, or RECONCILE_WINDOW is not what it was"
	}
	return ""
}

// isEdit reports whether a row differs from its evidence in what the mirror wrote. A label's
// id and its present name may be learned after the import, and are no edit.
func isEdit(u reconcile.Update) bool {
	knownByNameOnly := u.Old.Label < 0 && u.New.Label < 0
	return u.Old.Action != u.New.Action || u.Old.Actor != u.New.Actor || !u.Old.At.Equal(u.New.At) ||
		(knownByNameOnly && u.Old.LabelName != u.New.LabelName)
}

// forgetRepos ends an undo of some repositories, or with none of all. One that only the mirror
// told of is no longer tracked, since a read of it would double the restored rows.
func (m *mirrorDB) forgetRepos(ctx context.Context, only []*mirrorRepo) error {
	ids, err := pg.List(ctx, m.store.DB, pgx.RowTo[store.RepoID], `
		SELECT id FROM lt_repos WHERE (imported OR provider_id IS NULL) AND (cardinality($1::text[]) = 0 OR full_name = ANY($1)) ORDER BY id`,
		slicex.Map(only, func(r **mirrorRepo) string { return (*r).name }))
	for i := 0; i < len(ids) && err == nil; i++ {
		err = m.store.EndImport(ctx, ids[i])
	}
	if err != nil {
		return fmt.Errorf("forget the mirror's repositories: %w", err)
	}
	return nil
}

package store

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/slicex"
	"labeltrail/internal/timeline"
)

// Rederive makes all that is derived for some targets follow their stored evidence.
func (s *Store) Rederive(ctx context.Context, repo RepoID, keys []timeline.TargetKey) error {
	return s.rederive(ctx, TargetIDs(repo, keys))
}

func (s *Store) rederive(ctx context.Context, ids []TargetID) error {
	return s.Rewrite(ctx, ids, func(*pgx.Batch) {})
}

// Rewrite runs the statements that edit queues, and derives the targets again, in one transaction.
// Those statements must lock the targets before they change any of their evidence.
func (s *Store) Rewrite(ctx context.Context, ids []TargetID, edit func(*pgx.Batch)) error {
	return s.mergeWhenUnlocked(ctx, func(m *merge) error {
		m.noNewEvidence = true
		m.queueLockRepoIDs(reposOfTargets(sortedSet(ids)))
		if err := m.loadLabels(ctx); err != nil {
			return err
		}
		edit(m.batch)
		if err := m.lockTargets(ctx, ids); err != nil {
			return err
		}
		// One that has been deleted meanwhile must not come back.
		maps.DeleteFunc(m.targets, func(id TargetID, t *targetState) bool { return !t.stored || m.repos[repoOfTarget(id)] == nil })
		m.ids = slices.Sorted(maps.Keys(m.targets))
		_, err := m.save(ctx)
		return err
	})
}

// rederiveChunk is how many targets RederiveOutdated locks at a time.
const rederiveChunk = 200

// RederiveOutdated derives again every target that rules older than a version derived. Any number of
// processes may run it at once.
func (s *Store) RederiveOutdated(ctx context.Context, version int) error {
	type place struct {
		Rules int
		ID    TargetID
	}
	for after := (place{-1, 0}); ; {
		found, err := pg.List(ctx, s.DB.Merges, pgx.RowToStructByPos[place], `
			SELECT rules, id FROM lt_targets WHERE (rules, id) > ($1, $2) AND rules < $3 ORDER BY rules, id LIMIT $4`,
			after.Rules, after.ID, version, rederiveChunk)
		if err == nil && len(found) > 0 {
			err = s.rederive(ctx, slicex.Map(found, func(p *place) TargetID { return p.ID }))
		}
		if err != nil {
			return fmt.Errorf("derive stored targets again: %w", err)
		}
		if len(found) < rederiveChunk {
			return nil
		}
		after = found[len(found)-1]
	}
}

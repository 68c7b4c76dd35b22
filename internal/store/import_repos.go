package store

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/slicex"
	"labeltrail/internal/timeline"
)

// ImportRepo is a repository that is known by name, with the label names in its external rows.
type ImportRepo struct {
	timeline.Repo
	LabelNames []string
}

// PrepareImport stores the repositories and label names that an import needs. A new
// repository is not tracked.
func (s *Store) PrepareImport(ctx context.Context, repos []ImportRepo) error {
	return s.changeNames(ctx, func(n *namesTx) error {
		for _, r := range repos {
			id, err := n.ensureRepoByName(ctx, r.Repo)
			if err != nil {
				return err
			}
			// Wait for merges that loaded imported = false.
			err = n.exec(ctx, `
				UPDATE lt_repos SET imported = true
				WHERE id = (SELECT id FROM (SELECT id, pg_advisory_xact_lock($2, id) FROM lt_repos WHERE id = $1 AND NOT imported OFFSET 0) r)`, id, pg.LockRepo)
			if err != nil {
				return err
			}
			labels := slicex.Map(r.LabelNames, func(name *string) timeline.Label { return timeline.NamedLabel(*name) })
			if err := n.addLabels(ctx, id, labels, n.now); err != nil {
				return err
			}
		}
		return nil
	})
}

// TrackByName starts to follow repositories whose provider's id may be unknown. One that
// an operator has untracked stays so.
func (s *Store) TrackByName(ctx context.Context, repos []timeline.Repo) error {
	for chunk := range slices.Chunk(repos, accountBatch) {
		err := s.changeNames(ctx, func(n *namesTx) error {
			for _, r := range chunk {
				id, err := n.ensureRepoByName(ctx, r)
				if err != nil {
					return err
				}
				if err := n.exec(ctx, `UPDATE lt_repos SET tracking = 'tracked' WHERE id = $1 AND tracking = 'released'`, id); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// EndImport follows the withdrawal of all of a repository's imports. If nothing else has
// told of the repository, it is forgotten.
func (s *Store) EndImport(ctx context.Context, id RepoID) error {
	return s.changeNames(ctx, func(n *namesTx) error {
		if err := n.lock(ctx, id); err != nil {
			return err
		}
		first, last := TargetRange(id)
		unknown, err := pg.List(ctx, n.tx, pgx.RowTo[bool], `
			UPDATE lt_repos SET imported = false
			WHERE id = $1 AND NOT EXISTS (SELECT FROM lt_imports WHERE target_id BETWEEN $2 AND $3)
			RETURNING provider_id IS NULL AND NOT EXISTS (SELECT FROM lt_targets WHERE repo_id = $1)`, id, first, last)
		if err != nil || !slices.Contains(unknown, true) {
			return err
		}
		return n.deleteRepo(ctx, id)
	})
}

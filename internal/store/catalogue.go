package store

import (
	"context"
	"fmt"
	"path"
	"strings"
	"time"

	"labeltrail/internal/facts"
	"labeltrail/internal/pg"
	"labeltrail/internal/provider"
)

// ApplyCatalogue stores a read, begun at a time, of a repository and all its labels.
// asked is the name that it was asked for by, which may be a former one.
func (s *Store) ApplyCatalogue(ctx context.Context, began time.Time, asked string, c provider.Catalogue) (Repo, error) {
	seen := c.Repo
	var r Repo
	err := s.changeNames(ctx, func(n *namesTx) (err error) {
		if r, err = n.ensureRepo(ctx, seen, asked); err != nil {
			return err
		}
		if err := n.lock(ctx, r.ID); err != nil {
			return err
		}
		var namedAt time.Time
		list := labelList{labels: c.Labels, partial: c.LabelsPartial || len(c.Labels) == 0, began: began}
		err = n.tx.QueryRow(ctx, `SELECT greatest(named_at, 'epoch'), catalogued_at FROM lt_repos WHERE id = $1`, r.ID).Scan(&namedAt, pg.NullTime(&list.previous))
		if err != nil || !began.After(list.previous) {
			return err
		}
		if r.FullName != seen.FullName && began.After(namedAt) {
			list.moved = !strings.EqualFold(path.Dir(r.FullName), path.Dir(seen.FullName))
			if err := n.renameRepo(ctx, r, seen.FullName, began); err != nil {
				return err
			}
		}
		if err := n.observeRepos(ctx, facts.Listing, began, Repo{ID: r.ID, Repo: seen}); err != nil {
			return err
		}
		err = n.tx.QueryRow(ctx, `
			UPDATE lt_repos r SET catalogued_at = $2, installation = coalesce(nullif($3::bigint, 0), installation)
			WHERE id = $1 RETURNING `+RepoColumns, r.ID, began, seen.CredentialKey).Scan(r.Fields()...)
		if err != nil {
			return err
		}
		return n.applyLabelList(ctx, r.ID, list)
	})
	// Before its targets are read, so that a mirror's rows are confirmed where they stand.
	for more := true; more && err == nil; {
		more, err = s.moveAliasChunk(ctx)
	}
	if err != nil {
		return Repo{}, fmt.Errorf("store labels: %w", err)
	}
	return r, nil
}

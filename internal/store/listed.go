package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"labeltrail/internal/facts"
	"labeltrail/internal/pg"
	"labeltrail/internal/timeline"
)

// ObserveListed stores what a list, begun at a time, has shown of the repositories that are
// stored. It can hide one, but only a repository's own read tells that it is public.
func (s *Store) ObserveListed(ctx context.Context, began time.Time, listed []timeline.Repo) error {
	for repos := range slices.Chunk(listed, accountBatch) {
		err := s.changeNames(ctx, func(n *namesTx) error {
			stored, err := pg.List(ctx, n.tx, scanRepo, `SELECT `+RepoColumns+` FROM lt_repos r WHERE host = $1 AND provider_id = ANY($2)`, repos[0].Host, providerIDs(repos))
			if err != nil {
				return err
			}
			for i, r := range stored {
				stored[i].Repo = repos[slices.IndexFunc(repos, func(l timeline.Repo) bool { return l.RepoKey == r.RepoKey })]
				stored[i].PublicUnproven = true
			}
			return n.observeRepos(ctx, facts.Listing, began, stored...)
		})
		if err != nil {
			return fmt.Errorf("store a list of repositories: %w", err)
		}
	}
	return nil
}

// TrackListed tracks the repositories of one credential that a list, begun at a time, has shown.
// It leaves alone those that an operator has untracked, and those released since about then.
func (s *Store) TrackListed(ctx context.Context, began time.Time, listed []timeline.Repo) error {
	for repos := range slices.Chunk(listed, accountBatch) {
		host, key := repos[0].Host, repos[0].CredentialKey
		settled, err := pg.One[[]int64](ctx, s.DB, `
			SELECT array_agg(provider_id) FROM lt_repos WHERE host = $1 AND provider_id = ANY($2)
			AND CASE tracking WHEN 'tracked' THEN $3::bigint IN (0, installation) WHEN 'released' THEN released_at > $4 ELSE true END`,
			host, providerIDs(repos), key, began.Add(-timeline.Lag))
		news := slices.DeleteFunc(slices.Clone(repos), func(r timeline.Repo) bool { return slices.Contains(settled, r.ID) })
		if err == nil && len(news) > 0 {
			err = s.changeNames(ctx, func(n *namesTx) error {
				return n.track(ctx, &timeline.AccountChange{Host: host, CredentialKey: key}, news)
			})
		}
		if err != nil {
			return fmt.Errorf("track repositories: %w", err)
		}
	}
	return nil
}

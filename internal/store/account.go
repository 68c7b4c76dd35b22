package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/timeline"
)

// release lets go of a repository. It counts as private from then on, since nothing would
// tell us if it became so.
const release = `tracking = 'released', released_at = now(), private = true`

// accountBatch is how many repositories one transaction of ChangeAccount handles.
const accountBatch = 200

// ChangeAccount applies a delivery that may touch thousands of repositories. Each batch
// commits by itself, only while the claim is held, and does no harm if repeated.
func (s *Store) ChangeAccount(ctx context.Context, claim Claim, d timeline.Delivery) error {
	if err := s.changeAccount(ctx, claim, d); err != nil {
		return fmt.Errorf("store delivery: %w", err)
	}
	return nil
}

func (s *Store) changeAccount(ctx context.Context, claim Claim, d timeline.Delivery) error {
	change := d.Account
	if change.People != nil {
		return s.askForRoles(ctx, change.Host, d.Owner, *change.People)
	}
	step := func(fn func(*namesTx) error) error {
		return s.changeNamesAfter(ctx, func(tx pgx.Tx) (bool, error) { return true, claim.renew(ctx, tx) }, fn)
	}
	for repos := range slices.Chunk(change.Track, accountBatch) {
		if err := step(func(n *namesTx) error { return n.track(ctx, change, repos) }); err != nil {
			return err
		}
	}
	for repos := range slices.Chunk(change.Release, accountBatch) {
		// A repository that another credential has since brought in stays.
		err := step(func(n *namesTx) error {
			return n.exec(ctx, `
				UPDATE lt_repos SET `+release+`, installation = $2
				WHERE host = $1 AND installation IN (0, $2) AND provider_id = ANY($3) AND tracking = 'tracked'`,
				change.Host, change.CredentialKey, providerIDs(repos))
		})
		if err != nil {
			return err
		}
	}
	if change.ReleaseAll {
		return step(func(n *namesTx) error {
			return n.exec(ctx, `UPDATE lt_repos SET `+release+` WHERE host = $1 AND installation = $2 AND tracking = 'tracked'`,
				change.Host, change.CredentialKey)
		})
	}
	for more := change.RenamedFrom != ""; more; {
		err := step(func(n *namesTx) (err error) {
			more, err = n.renameOwner(ctx, change.Host, change.RenamedFrom, d.Owner)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func providerIDs(repos []timeline.Repo) []int64 {
	return pg.Column(repos, func(r *timeline.Repo) int64 { return r.ID })
}

func (n *namesTx) track(ctx context.Context, change *timeline.AccountChange, repos []timeline.Repo) error {
	type R = timeline.Repo
	// Most are new under a free name, which one statement can store. The rest go one by one.
	made, err := pg.List(ctx, n.tx, pgx.RowTo[int64], `
		WITH repo AS (
			INSERT INTO lt_repos (platform, host, installation, provider_id, full_name, private)
			SELECT $1, $2, $3, * FROM unnest($4::bigint[], $5::text[], $6::boolean[])
			ON CONFLICT DO NOTHING RETURNING id, provider_id, full_name),
		name AS (
			INSERT INTO lt_repo_names (name, repo_id) SELECT lower(full_name), id FROM repo
			ON CONFLICT (name) DO UPDATE SET repo_id = EXCLUDED.repo_id),
		sync AS (INSERT INTO lt_syncs (repo_id) SELECT id FROM repo)
		SELECT provider_id FROM repo`,
		repos[0].Platform, change.Host, change.CredentialKey, providerIDs(repos),
		pg.Column(repos, func(r *R) string { return r.FullName }), pg.Column(repos, func(r *R) bool { return r.Private }))
	if err != nil {
		return err
	}
	for _, repo := range repos {
		if !slices.Contains(made, repo.ID) {
			if _, err := n.updateRepo(ctx, timeline.Delivery{Repo: repo}); err != nil {
				return err
			}
		}
	}
	return n.exec(ctx, `
		WITH back AS (
			UPDATE lt_repos SET tracking = 'tracked' WHERE host = $1 AND provider_id = ANY($2) AND tracking = 'released' RETURNING id)
		UPDATE lt_syncs SET next_read_at = now(), not_before = '-infinity' WHERE repo_id IN (SELECT id FROM back)`,
		change.Host, providerIDs(repos))
}

// renameOwner moves a batch of an account's repositories to its new login.
func (n *namesTx) renameOwner(ctx context.Context, host, from, to string) (more bool, err error) {
	repos, err := pg.List(ctx, n.tx, scanRepo, `
		SELECT `+RepoColumns+` FROM lt_repos r
		WHERE host = $1 AND starts_with(lower(full_name), lower($2) || '/') AND NOT starts_with(full_name, $3 || '/')
		ORDER BY id LIMIT $4`, host, from, to, accountBatch)
	if err != nil {
		return false, err
	}
	for _, r := range repos {
		if err := n.renameRepo(ctx, r, timeline.Text(to+r.FullName[len(r.Owner()):]), n.now); err != nil {
			return false, err
		}
	}
	return len(repos) == accountBatch, n.exec(ctx, readSoon, pg.Column(repos, func(r *Repo) RepoID { return r.ID }))
}

package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/facts"
	"labeltrail/internal/pg"
	"labeltrail/internal/slicex"
	"labeltrail/internal/timeline"
)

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
			err := n.exec(ctx, `UPDATE lt_repos SET installation = $2 WHERE host = $1 AND installation = 0 AND provider_id = ANY($3) AND tracking = 'tracked'`,
				change.Host, change.CredentialKey, providerIDs(repos))
			if err != nil {
				return err
			}
			return n.release(ctx, `host = $1 AND installation = $2 AND provider_id = ANY($3)`, change.Host, change.CredentialKey, providerIDs(repos))
		})
		if err != nil {
			return err
		}
	}
	if change.ReleaseAll {
		return step(func(n *namesTx) error {
			return n.release(ctx, `host = $1 AND installation = $2`, change.Host, change.CredentialKey)
		})
	}
	for more := change.RenamedFrom != ""; more; {
		err := step(func(n *namesTx) (err error) {
			more, err = n.renameOwner(ctx, change.Host, change.RenamedFrom, timeline.Account{ID: change.OwnerID, Name: d.Owner})
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func providerIDs(repos []timeline.Repo) []int64 {
	return slicex.Map(repos, func(r *timeline.Repo) int64 { return r.ID })
}

func (n *namesTx) track(ctx context.Context, change *timeline.AccountChange, repos []timeline.Repo) error {
	type R = timeline.Repo
	// Most are new under a free name, which one statement can store. The rest go one by one.
	made, err := pg.List(ctx, n.tx, pgx.RowToStructByPos[struct{ ID, ProviderID int64 }], `
		WITH repo AS (
			INSERT INTO lt_repos (platform, host, installation, provider_id, full_name, seen_private)
			SELECT $1, $2, $3, * FROM unnest($4::bigint[], $5::text[], $6::boolean[])
			ON CONFLICT DO NOTHING RETURNING id, provider_id, full_name),
		name AS (
			INSERT INTO lt_repo_names (name, repo_id) SELECT lower(full_name), id FROM repo
			ON CONFLICT (name) DO UPDATE SET repo_id = EXCLUDED.repo_id)
		SELECT id, provider_id FROM repo`,
		repos[0].Platform, change.Host, change.CredentialKey, providerIDs(repos),
		slicex.Map(repos, func(r *R) string { return r.FullName }), slicex.Map(repos, func(r *R) bool { return r.Private || r.PublicUnproven }))
	if err != nil {
		return err
	}
	ids := map[int64]RepoID{}
	for _, m := range made {
		ids[m.ProviderID] = RepoID(m.ID)
	}
	var added []Repo
	for _, repo := range repos {
		if id := ids[repo.ID]; id != 0 {
			added = append(added, Repo{ID: id, Repo: repo})
		} else if _, err := n.updateRepo(ctx, timeline.Delivery{Repo: repo}); err != nil {
			return err
		}
	}
	if err := n.observeRepos(ctx, facts.Mention, n.now, added...); err != nil {
		return err
	}
	return n.exec(ctx, `
		WITH back AS (
			UPDATE lt_repos SET tracking = 'tracked' WHERE host = $1 AND provider_id = ANY($2) AND tracking = 'released' RETURNING id)
		`+requestWhere(TrackedAgain, `id IN (TABLE back)`),
		change.Host, providerIDs(repos))
}

// renameOwner moves a batch of an account's repositories to its new login. It leaves those of
// another account that has taken the old one.
func (n *namesTx) renameOwner(ctx context.Context, host, from string, owner timeline.Account) (more bool, err error) {
	to := owner.Name
	repos, err := pg.List(ctx, n.tx, scanRepo, `
		SELECT `+RepoColumns+` FROM lt_repos r
		WHERE host = $1 AND starts_with(lower(full_name), lower($2) || '/') AND NOT starts_with(full_name, $3 || '/')
		  AND NOT EXISTS (SELECT FROM lt_periods WHERE (repo_id, fact, valid_until) = (r.id, 'owner', 'infinity') AND $5 NOT IN (value, '0'))
		ORDER BY id LIMIT $4`, host, from, to, accountBatch, ownerValue(owner.ID))
	if err == nil && len(repos) > 0 && owner.ID != 0 {
		err = n.nameOwner(ctx, host, owner, n.now)
	}
	if err != nil {
		return false, err
	}
	for _, r := range repos {
		if err := n.renameRepo(ctx, r, timeline.Text(to+r.FullName[len(r.Owner()):]), n.now); err != nil {
			return false, err
		}
	}
	return len(repos) == accountBatch, n.exec(ctx, readSoon, slicex.Map(repos, func(r *Repo) RepoID { return r.ID }))
}

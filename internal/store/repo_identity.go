package store

import (
	"context"
	"strings"

	"labeltrail/internal/facts"
	"labeltrail/internal/pg"
	"labeltrail/internal/timeline"
)

// ensureRepo finds a repository by the provider's id, or stores it. One that was known only
// by its name, or by formerName, gains the id, or becomes an alias of the one that has it.
func (n *namesTx) ensureRepo(ctx context.Context, seen timeline.Repo, formerName string) (Repo, error) {
	r, err := n.findOrAddRepo(ctx, seen, formerName)
	if err != nil || formerName == "" || strings.EqualFold(formerName, r.FullName) {
		return r, err
	}
	former, found, err := findRepo(ctx, n.tx, knownByNameOnly+` AND lower(r.full_name) = lower($2)`, seen.Host, formerName)
	if err == nil && found {
		err = n.mergeRepoAlias(ctx, former, r.ID)
	}
	return r, err
}

// knownByNameOnly holds for the repositories of host $1 that only a mirror has told of.
const knownByNameOnly = `r.host = $1 AND r.provider_id IS NULL AND r.folds_into IS NULL`

func (n *namesTx) findOrAddRepo(ctx context.Context, seen timeline.Repo, formerName string) (Repo, error) {
	r, found, err := findRepo(ctx, n.tx, `r.host = $1 AND r.provider_id = $2`, seen.Host, seen.ID)
	if err != nil || found {
		return r, err
	}
	r, found, err = findRepo(ctx, n.tx, knownByNameOnly+` AND lower(r.full_name) IN (lower($2), lower($3)) ORDER BY lower(r.full_name) <> lower($2) LIMIT 1`,
		seen.Host, seen.FullName, formerName)
	if err != nil {
		return r, err
	}
	if found {
		r.RepoKey = seen.RepoKey
		return r, n.exec(ctx, `UPDATE lt_repos SET provider_id = nullif($2::bigint, 0) WHERE id = $1`, r.ID, seen.ID)
	}

	if err := n.freeRepoName(ctx, seen.FullName, 0); err != nil {
		return r, err
	}
	return n.addRepo(ctx, Repo{Repo: seen, Tracking: Tracked})
}

func (n *namesTx) ensureRepoByName(ctx context.Context, repo timeline.Repo) (RepoID, error) {
	r, found, err := findRepo(ctx, n.tx, `r.id = (SELECT repo_id FROM lt_repo_names WHERE name = lower($1))`, repo.FullName)
	if err == nil && !found {
		r, err = n.addRepo(ctx, Repo{Repo: repo, Tracking: Released})
	}
	return r.ID, err
}

// addRepo stores a repository under a free name.
func (n *namesTx) addRepo(ctx context.Context, r Repo) (_ Repo, err error) {
	r.ID, err = pg.One[RepoID](ctx, n.tx, `
		WITH repo AS (
			INSERT INTO lt_repos (platform, host, provider_id, full_name, seen_private, installation, tracking)
			VALUES ($1, $2, nullif($3::bigint, 0), $4, $5, $6, $7) RETURNING id, full_name),
		name AS (
			INSERT INTO lt_repo_names (name, repo_id) SELECT lower(full_name), id FROM repo
			ON CONFLICT (name) DO UPDATE SET repo_id = EXCLUDED.repo_id)
		SELECT id FROM repo`,
		r.Platform, r.Host, r.RepoKey.ID, r.FullName, r.Private || r.PublicUnproven, r.CredentialKey, r.Tracking)
	if err != nil {
		return r, err
	}
	return r, n.observeRepos(ctx, facts.Mention, n.now, r)
}

// updateRepo is ensureRepo, and then takes in what else a delivery says of the repository.
func (n *namesTx) updateRepo(ctx context.Context, d timeline.Delivery) (Repo, error) {
	r, err := n.ensureRepo(ctx, d.Repo, "")
	// Even if it is private already: a read that is under way may have found it public.
	if err == nil && d.Repo.Private && (!r.Private || d.RepoChange != nil) {
		err = n.hide(ctx, r.ID)
	}
	if err != nil || r.afterDelivery(d) == r {
		return r, err
	}
	r = r.afterDelivery(d)
	return r, n.exec(ctx, `
		UPDATE lt_repos SET installation = $2, tracking = CASE WHEN tracking = 'untracked' THEN tracking ELSE $3 END
		WHERE id = $1`, r.ID, r.CredentialKey, r.Tracking)
}

// deleteRepo removes a repository that has no targets.
func (n *namesTx) deleteRepo(ctx context.Context, id RepoID) error {
	return n.exec(ctx, `WITH labels AS (DELETE FROM lt_labels WHERE repo_id = $1) DELETE FROM lt_repos WHERE id = $1`, id)
}

package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/timeline"
)

// Tracking says whether a repository is followed. Its history stays in every case.
type Tracking string

// The kinds of tracking.
const (
	Tracked  Tracking = "tracked"
	Released Tracking = "released"  // deleted, or out of every credential's reach
	Dropped  Tracking = "untracked" // by an operator; only an operator undoes it
)

// Repo is a stored repository. It is Private unless it is tracked, and was last seen to be public.
// Its OwnerID and DefaultBranch are not loaded: they are periods.
type Repo struct {
	ID RepoID
	timeline.Repo
	Tracking   Tracking
	releasedAt time.Time
	Catalogued bool // its name and labels have been read at least once
}

var lockRepoText = strconv.Itoa(pg.LockRepo)

// RepoColumns, of lt_repos r, are read by Repo.Fields.
const RepoColumns = `r.id, r.platform, r.host, r.provider_id, r.full_name, r.private, r.installation, r.tracking, r.released_at, r.catalogued_at IS NOT NULL`

// Fields returns what to scan RepoColumns into.
func (r *Repo) Fields() []any {
	return []any{
		(*int32)(&r.ID), (*string)(&r.Platform), &r.Host, pg.NullInt(&r.RepoKey.ID), &r.FullName, &r.Private, &r.CredentialKey,
		(*string)(&r.Tracking), pg.NullTime(&r.releasedAt), &r.Catalogued,
	}
}

func scanRepo(row pgx.CollectableRow) (Repo, error) {
	var r Repo
	err := row.Scan(r.Fields()...)
	return r, err
}

// findRepo returns the repository that matches a condition on lt_repos r.
func findRepo(ctx context.Context, q pg.Querier, where string, args ...any) (r Repo, found bool, err error) {
	err = q.QueryRow(ctx, `SELECT `+RepoColumns+` FROM lt_repos r WHERE `+where, args...).Scan(r.Fields()...)
	if errors.Is(err, pgx.ErrNoRows) {
		return Repo{}, false, nil
	}
	return r, err == nil, err
}

// afterDelivery returns r as a delivery leaves it. A delivery may be late, so it can hide a
// repository but not expose one, and it brings back one that its own credential has let
// go only if it tells of a later change: then it was the letting go that came late.
func (r Repo) afterDelivery(d timeline.Delivery) Repo {
	seen, afterRelease := d.Repo, d.Target != nil && d.Target.UpdatedAt.After(r.releasedAt)
	if r.Tracking == Released && (seen.CredentialKey == 0 || seen.CredentialKey != r.CredentialKey || afterRelease) {
		r.Tracking = Tracked
	}
	r.Private = r.Private || seen.Private
	r.CredentialKey = cmp.Or(seen.CredentialKey, r.CredentialKey)
	return r
}

// Repo finds a repository by its name in any letter case, or by a former name that no
// other has taken since.
func (s *Store) Repo(ctx context.Context, name string) (Repo, error) {
	r, found, err := findRepo(ctx, s.DB, `r.id = (SELECT repo_id FROM lt_repo_names WHERE name = lower($1))`, timeline.Text(name))
	if err != nil {
		return Repo{}, fmt.Errorf("find repository: %w", err)
	}
	if !found {
		return Repo{}, UnknownRepo(name)
	}
	return r, nil
}

// UnknownRepo is the error for a name that finds no repository.
func UnknownRepo(name string) error {
	return timeline.Errorf(timeline.ErrNotFound, "repository %q is not known here: check the name, or read it with `labeltrail backfill`", name)
}

// SetTracking is an operator's decision to follow a repository, or to stop.
func (s *Store) SetTracking(ctx context.Context, id RepoID, tracking Tracking) error {
	if tracking == Tracked {
		_, err := s.DB.Exec(ctx, `UPDATE lt_repos SET tracking = 'tracked' WHERE id = $1 AND tracking <> 'tracked'`, id)
		return err
	}
	return s.changeNames(ctx, func(n *namesTx) error {
		if err := n.exec(ctx, `UPDATE lt_repos SET tracking = $2 WHERE id = $1`, id, tracking); err != nil {
			return err
		}
		return n.hide(ctx, id)
	})
}

// SetCredentialKey records which credential reaches a repository.
func (s *Store) SetCredentialKey(ctx context.Context, id RepoID, key timeline.CredentialKey) error {
	_, err := s.DB.Exec(ctx, `UPDATE lt_repos SET installation = $2 WHERE id = $1`, id, key)
	return err
}

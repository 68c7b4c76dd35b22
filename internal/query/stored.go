package query

import (
	"context"
	"errors"
	"slices"

	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// Stored finds the repository or owner that an operator named, and its repositories that
// labeltrail has stored, of which there is at least one.
func (a *Answers) Stored(ctx context.Context, ref timeline.Ref) (scope Scope, repos []store.Repo, err error) {
	if ref.FullName != "" {
		if scope, err = a.Scope(ctx, ref, false); ref.Owner == "" || !errors.Is(err, timeline.ErrNotFound) {
			return scope, []store.Repo{scope.Repo}, err
		}
	}
	scope, ownerErr := a.Owner(ctx, ref.Owner, false)
	if ownerErr == nil {
		repos, ownerErr = a.Repos(ctx, scope)
	}
	repos = slices.DeleteFunc(repos, func(r store.Repo) bool { return r.ID == unregistered })
	switch {
	case len(repos) > 0:
		return scope, repos, nil
	case err != nil:
		return Scope{}, nil, err
	case ownerErr != nil:
		return Scope{}, nil, ownerErr
	}
	return Scope{}, nil, store.UnknownRepo(ref.Owner)
}

// StatusOf is Status for some repositories, or with none for all.
func (a *Answers) StatusOf(ctx context.Context, repos []store.Repo) (Status, error) {
	if len(repos) == 1 {
		return a.Status(ctx, repos[0].ID)
	}
	status, err := a.Status(ctx, 0)
	if len(repos) > 0 {
		wanted := make(map[store.RepoID]bool, len(repos))
		for _, r := range repos {
			wanted[r.ID] = true
		}
		status.Repos = slices.DeleteFunc(status.Repos, func(r RepoStatus) bool { return !wanted[r.ID] })
	}
	return status, err
}

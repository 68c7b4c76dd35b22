package query

import (
	"context"
	"slices"

	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// Stored finds the repository or owner that an operator named, and its repositories that
// labeltrail has stored, of which there is at least one.
func (a *Answers) Stored(ctx context.Context, ref timeline.Ref) (scope Scope, repos []store.Repo, err error) {
	scope, err = timeline.RepoOrOwner(ref,
		func() (Scope, error) { return a.Scope(ctx, ref, false) },
		func() (Scope, error) { return a.Owner(ctx, ref.Owner, false) })
	if err == nil {
		repos, err = a.Repos(ctx, scope)
	}
	if repos = slices.DeleteFunc(repos, func(r store.Repo) bool { return r.ID == unregistered }); err == nil && len(repos) == 0 {
		err = store.UnknownRepo(ref.Owner)
	}
	return scope, repos, err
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
		status.WaitingRows = slices.DeleteFunc(status.WaitingRows, func(w WaitingRows) bool { return w.RepoID == nil || !wanted[*w.RepoID] })
		status.Repos = slices.DeleteFunc(status.Repos, func(r RepoStatus) bool { return !wanted[r.ID] })
	}
	return status, err
}

package backfill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/pg"
	"labeltrail/internal/provider"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// Follow tracks an owner's repositories, but for forks, and has those made later tracked too. It
// queues a run for each, and returns the runs. One that an operator has untracked stays so, unless
// the whole owner was.
func (s *Service) Follow(ctx context.Context, ref timeline.Ref, req schedule.Request, waiting Waiting) ([]schedule.OpenRun, error) {
	named := timeline.Repo{Platform: ref.Platform, RepoKey: timeline.RepoKey{Host: ref.Host}, FullName: ref.Owner + "/*"}
	src, err := s.Source(named)
	if err != nil {
		return nil, err
	}
	if named.Host = src.Host(); !s.Owners.Allow(named.Owner()) {
		return nil, notAllowed(named)
	}
	var repos []store.Repo
	if err := retry(ctx, waiting, func() (err error) { repos, err = s.listOwner(ctx, src, ref.Owner); return err }); err != nil {
		return nil, err
	}
	wasUntracked, err := s.Schedule.SetFollowed(ctx, src.Host(), ref.Owner, true, s.Interval)
	if err != nil {
		return nil, err
	}
	atRest, err := s.Schedule.AtRest(ctx, repos)
	if err != nil {
		return nil, err
	}
	var runs []schedule.OpenRun
	for _, repo := range repos {
		if !wasUntracked && (repo.Tracking == store.Dropped || (req == schedule.Request{} && slices.Contains(atRest, repo.ID))) {
			continue
		}
		run, err := s.Schedule.RequestRun(ctx, repo.ID, req, s.Interval)
		if err != nil {
			return nil, err
		}
		runs = append(runs, schedule.OpenRun{ID: run.ID, Repo: repo.ID, CredentialKey: repo.CredentialKey})
	}
	return runs, nil
}

func notAllowed(repo timeline.Repo) error {
	return timeline.Errorf(timeline.ErrInvalid, "the owner %q is not in ALLOWED_OWNERS: add it first", repo.Owner())
}

// listOwner tracks what the provider lists of an owner, and returns it. A repository that the
// list lacks is left to its own reads, which tell whether it is gone.
func (s *Service) listOwner(ctx context.Context, src provider.Source, owner string) ([]store.Repo, error) {
	began, err := s.Store.DB.Now(ctx)
	if err != nil {
		return nil, err
	}
	var listed []provider.ListedRepo
	if err := s.askDirectory(ctx, src, func(ctx context.Context) (err error) {
		listed, err = src.(provider.Directory).OwnerRepos(ctx, owner, provider.WholeList)
		return err
	}); err != nil {
		return nil, err
	}
	untracked, err := s.Schedule.UntrackedOwners(ctx, src.Host())
	if err != nil {
		return nil, err
	}
	listed = slices.DeleteFunc(listed, func(r provider.ListedRepo) bool {
		return r.Fork || !s.Owners.Allow(r.Owner()) || slices.ContainsFunc(untracked, func(group string) bool {
			return len(group) > len(owner) && strings.HasPrefix(strings.ToLower(r.FullName), group+"/")
		})
	})
	if err := s.Store.TrackListed(ctx, began, pg.Column(listed, func(r *provider.ListedRepo) timeline.Repo { return r.Repo })); err != nil {
		return nil, err
	}
	return s.Schedule.NoteListed(ctx, src.Host(), listed)
}

// askDirectory sends requests that concern no one repository, under the source's own lease.
func (s *Service) askDirectory(ctx context.Context, src provider.Source, request func(context.Context) error) error {
	return s.withCredential(ctx, src, src.Account(0), func(ctx context.Context, c *heldCredential) error {
		if rest, err := s.rest(ctx, c.account, schedule.Confirming); err != nil || rest > 0 {
			return cmp.Or(err, mustRest(rest))
		}
		err := request(ctx)
		if limit := rateLimited(err); limit != nil {
			return cmp.Or(s.Schedule.NoteUsage(ctx, c.account, provider.Usage{}, limit), err)
		}
		return err
	})
}

// listOwners lists the followed owners that are due within so long. One that fails stops no other.
func (s *Service) listOwners(ctx context.Context, src provider.Source, within time.Duration, waiting Waiting) error {
	owners, err := s.Schedule.TakeDueOwners(ctx, src.Host(), within, s.Interval)
	errs := []error{err}
	if i := slices.Index(owners, schedule.Grantors); i >= 0 {
		var grantors []string
		errs = append(errs, retry(ctx, waiting, func() (err error) { grantors, err = s.grantors(ctx, src); return err }))
		owners = slices.Compact(slices.Sorted(slices.Values(append(slices.Delete(owners, i, i+1), grantors...))))
	}
	for _, owner := range owners {
		if err := retry(ctx, waiting, func() error { _, err := s.listOwner(ctx, src, owner); return err }); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", owner, err))
		}
	}
	return errors.Join(errs...)
}

// grantors returns, in lower case, the allowed owners that have given a source access, and that no operator has untracked.
func (s *Service) grantors(ctx context.Context, src provider.Source) (owners []string, err error) {
	grantee, ok := src.(provider.Grantee)
	if !ok {
		return nil, nil
	}
	if err := s.askDirectory(ctx, src, func(ctx context.Context) (err error) { owners, err = grantee.Grantors(ctx); return err }); err != nil {
		return nil, err
	}
	untracked, err := s.Schedule.UntrackedOwners(ctx, src.Host())
	owners = pg.Column(owners, func(o *string) string { return strings.ToLower(*o) })
	return slices.DeleteFunc(owners, func(o string) bool { return !s.Owners.Allow(o) || slices.Contains(untracked, o) }), err
}

// followGrantors has a source that owners give access to find them at its next listing.
func (s *Service) followGrantors(ctx context.Context, src provider.Source) (err error) {
	if _, ok := src.(provider.Grantee); ok {
		_, err = s.Schedule.SetFollowed(ctx, src.Host(), schedule.Grantors, true, 0)
	}
	return err
}

// WatchOwners lists each followed owner once an interval, until ctx ends. Taking an owner
// puts its next listing off, so replicas share the work.
func (s *Service) WatchOwners(ctx context.Context) {
	started := make([]bool, len(s.Sources))
	for ; ctx.Err() == nil && len(s.Sources) > 0; _ = sleep(ctx, min(s.Interval, 5*time.Second)) {
		for i, src := range s.Sources {
			started[i] = started[i] || s.followGrantors(ctx, src) == nil
			if err := s.listOwners(ctx, src, 0, func(time.Duration, error) {}); err != nil && ctx.Err() == nil && !pg.Unavailable(err) {
				s.Log.Warn("new repositories not looked for", "error", err)
			}
		}
	}
}

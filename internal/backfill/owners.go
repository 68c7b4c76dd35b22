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
	"labeltrail/internal/slicex"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// Follow tracks an owner's repositories, but for forks, and has those made later tracked too. It
// queues a run for each, and returns the runs. One that an operator has untracked stays so, unless
// the whole owner was.
func (s *Service) Follow(ctx context.Context, ref timeline.Ref, req schedule.Request, waiting Waiting) ([]schedule.OpenRun, error) {
	src, err := s.Source(timeline.Repo{Platform: ref.Platform, RepoKey: timeline.RepoKey{Host: ref.Host}, FullName: ref.Owner + "/*"})
	if err != nil {
		return nil, err
	}
	if err := s.allowOwner(src, ref.Owner); err != nil {
		return nil, err
	}
	var owner timeline.Account
	var repos []store.Repo
	err = retry(ctx, waiting, func() (err error) {
		if owner, err = s.ownerNamed(ctx, src, ref.Owner); err == nil {
			repos, err = s.listOwner(ctx, src, owner)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	wasUntracked, err := s.Schedule.SetFollowed(ctx, src.Host(), owner, true, s.Interval)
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

func (s *Service) allowOwner(src provider.Source, name string) error {
	if repo := (timeline.Repo{Platform: src.Platform(), RepoKey: timeline.RepoKey{Host: src.Host()}, FullName: name + "/*"}); !s.Owners.Allow(repo.Owner()) {
		return notAllowed(repo)
	}
	return nil
}

// ownerNamed finds whoever has a name today, or if nobody does, whoever had it last.
func (s *Service) ownerNamed(ctx context.Context, src provider.Source, name string) (timeline.Account, error) {
	owner, err := s.findOwner(ctx, src, timeline.Account{Name: name})
	if errors.Is(err, timeline.ErrNotFound) {
		if former, lookUpErr := s.Store.Owner(ctx, name); lookUpErr == nil && former.ID != 0 {
			return s.findOwner(ctx, src, former)
		}
	}
	return owner, err
}

func (s *Service) findOwner(ctx context.Context, src provider.Source, known timeline.Account) (owner timeline.Account, err error) {
	err = s.askDirectory(ctx, src, func(ctx context.Context) (err error) {
		owner, err = src.(provider.Directory).FindOwner(ctx, known)
		return err
	})
	return owner, err
}

// listOwner tracks what the provider lists of an owner, and returns it. A repository that the
// list lacks is left to its own reads, which tell whether it is gone.
func (s *Service) listOwner(ctx context.Context, src provider.Source, owner timeline.Account) ([]store.Repo, error) {
	began, err := s.Store.DB.Now(ctx)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(s.Store.NameOwner(ctx, src.Host(), owner, began), s.Schedule.IdentifyOwner(ctx, src.Host(), owner), s.allowOwner(src, owner.Name)); err != nil {
		return nil, err
	}
	var listed []provider.ListedRepo
	if err := s.askDirectory(ctx, src, func(ctx context.Context) (err error) {
		listed, err = src.(provider.Directory).OwnerRepos(ctx, owner, provider.WholeList)
		return err
	}); err != nil {
		return nil, err
	}
	if err := s.Store.ObserveListed(ctx, began, reposOf(listed)); err != nil {
		return nil, err
	}
	untracked, err := s.Schedule.UntrackedOwners(ctx, src.Host())
	if err != nil {
		return nil, err
	}
	listed = slices.DeleteFunc(listed, func(r provider.ListedRepo) bool {
		return r.Fork || !s.Owners.Allow(r.Owner()) || slices.ContainsFunc(untracked, func(group timeline.Account) bool {
			return len(group.Name) > len(owner.Name) && strings.HasPrefix(strings.ToLower(r.FullName), strings.ToLower(group.Name)+"/")
		})
	})
	if err := s.Store.TrackListed(ctx, began, reposOf(listed)); err != nil {
		return nil, err
	}
	return s.Schedule.NoteListed(ctx, src.Host(), listed)
}

func reposOf(listed []provider.ListedRepo) []timeline.Repo {
	return slicex.Map(listed, func(r *provider.ListedRepo) timeline.Repo { return r.Repo })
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
	var grantors []timeline.Account
	if slices.Contains(owners, schedule.Grantors) {
		errs = append(errs, retry(ctx, waiting, func() (err error) { grantors, err = s.grantors(ctx, src); return err }))
		owners = slices.DeleteFunc(owners, func(o timeline.Account) bool { return o == schedule.Grantors || slices.ContainsFunc(grantors, o.Is) })
	}
	for _, owner := range slices.Concat(grantors, owners) {
		err := retry(ctx, waiting, func() (err error) {
			found := owner
			if !slices.Contains(grantors, owner) {
				found, err = s.findOwner(ctx, src, owner)
			}
			if err == nil {
				_, err = s.listOwner(ctx, src, found)
			}
			return err
		})
		errs = append(errs, s.Schedule.NoteListing(ctx, src.Host(), owner, err != nil))
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", owner.Name, err))
		}
	}
	return errors.Join(errs...)
}

// grantors returns the allowed owners that have given a source access, and that no operator has untracked.
func (s *Service) grantors(ctx context.Context, src provider.Source) (owners []timeline.Account, err error) {
	grantee, ok := src.(provider.Grantee)
	if !ok {
		return nil, nil
	}
	if err := s.askDirectory(ctx, src, func(ctx context.Context) (err error) { owners, err = grantee.Grantors(ctx); return err }); err != nil {
		return nil, err
	}
	untracked, err := s.Schedule.UntrackedOwners(ctx, src.Host())
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(owners, func(o timeline.Account) bool { return !s.Owners.Allow(o.Name) || slices.ContainsFunc(untracked, o.Is) }), nil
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

package backfill

import (
	"context"
	"errors"
	"strings"
	"time"

	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/provider"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// Named reads the repositories that one command names.
type Named struct {
	service *Service
	req     schedule.Request
	begun   map[string]int64 // runs, by the name that was given
}

// BeginNamed asks about the repositories that are already tracked together, as an owner's
// are. That only saves requests, so whatever stops it is left for Backfill to meet and report.
func (s *Service) BeginNamed(ctx context.Context, refs []timeline.Ref, req schedule.Request) Named {
	named := Named{s, req, map[string]int64{}}
	if len(refs) < 2 || req != (schedule.Request{}) {
		return named
	}
	accounts := map[provider.Account]provider.Source{}
	for _, ref := range refs {
		repo, err := s.Store.Repo(ctx, ref.FullName)
		if err != nil || repo.Tracking != store.Tracked || !repo.Catalogued || !strings.EqualFold(repo.FullName, ref.FullName) || !s.Owners.Allow(repo.Owner()) {
			continue
		}
		src, err := s.Source(repo.Repo)
		if _, canShare := src.(provider.BatchLister); err != nil || !canShare {
			continue
		}
		if open, err := s.Schedule.HasOpenRun(ctx, repo.ID); err != nil || open {
			continue
		}
		if run, err := s.Schedule.RequestRun(ctx, repo.ID, req, s.Interval); err == nil {
			named.begun[ref.FullName], accounts[src.Account(repo.CredentialKey)] = run.ID, src
		}
	}
	for account, src := range accounts {
		s.listAllInBatches(ctx, src, account)
	}
	return named
}

// Backfill is the service's, but goes on with a run that has been begun.
func (n Named) Backfill(ctx context.Context, ref timeline.Ref, progress Progress) (schedule.Run, store.Repo, error) {
	if id, ok := n.begun[ref.FullName]; ok {
		run, repo, err := n.service.drive(ctx, id, progress)
		// If the stored repository has lost the name, another may have it now.
		switch {
		case err == nil && strings.EqualFold(repo.FullName, ref.FullName):
			return run, repo, n.service.Store.RelabelAll(ctx, time.Hour)
		case err != nil && !errors.Is(err, timeline.ErrNotFound):
			return run, repo, err
		}
	}
	return n.service.Backfill(ctx, ref, n.req, progress)
}

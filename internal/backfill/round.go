package backfill

import (
	"context"
	"errors"
	"time"

	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/provider"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// QueueAll does what a server's round begins with: it looks for new repositories, and queues a
// run for each tracked one, with the full reads that are due. It returns the open runs, and
// beside them any owner's failure.
func (s *Service) QueueAll(ctx context.Context, waiting Waiting) (runs []schedule.OpenRun, _ error) {
	if len(s.Sources) == 0 {
		return nil, timeline.Errorf(ErrNoCredentials, "there are no credentials to read with: set GITHUB_TOKEN, GITHUB_APP_ID or GITLAB_TOKEN")
	}
	var errs []error
	for _, src := range s.Sources {
		errs = append(errs, s.followGrantors(ctx, src), s.listOwners(ctx, src, s.Interval, waiting),
			s.Schedule.ShortenWaits(ctx, 0), s.Schedule.StartDueRuns(ctx, src.Host(), s.Interval, s.FullInterval))
		open, err := s.Schedule.OpenRuns(ctx, src.Host())
		runs, errs = append(runs, open...), append(errs, err)
	}
	// A scheduled job that has lost its database would otherwise succeed for ever.
	followed, err := s.Schedule.FollowsAnything(ctx)
	if err == nil && !followed {
		err = errors.New("nothing is followed in this database, so nothing was read: check DATABASE_URL, or begin with `labeltrail backfill OWNER`")
	}
	return runs, errors.Join(append(errs, err)...)
}

// Finish takes runs to their ends here and now, beside any server that works on them too. It
// tells done of each, and one that fails stops no other.
func (s *Service) Finish(ctx context.Context, runs []schedule.OpenRun, progress Progress, done func(schedule.Run, store.Repo, error)) error {
	batched := map[provider.Account]bool{}
	for _, open := range runs {
		_, repo, err := s.Schedule.Run(ctx, open.ID)
		if err != nil {
			return err
		}
		if src, err := s.Source(repo.Repo); err == nil && !batched[src.Account(repo.CredentialKey)] {
			batched[src.Account(repo.CredentialKey)] = true
			s.listAllInBatches(ctx, src, src.Account(repo.CredentialKey))
		}
		run, repo, err := s.drive(ctx, open.ID, progress)
		if done(run, repo, err); ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return s.Store.RelabelAll(ctx, time.Hour)
}

// listAllInBatches only saves requests, so whatever stops it is left for each run to meet and report.
func (s *Service) listAllInBatches(ctx context.Context, src provider.Source, account provider.Account) {
	for worked := true; worked; {
		err := s.withCredential(ctx, src, account, func(ctx context.Context, c *heldCredential) (err error) {
			worked, err = c.listNextBatch(ctx)
			return err
		})
		worked = worked && err == nil
	}
}

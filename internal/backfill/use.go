package backfill

import (
	"cmp"
	"context"
	"time"

	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

// ledger is told what a credential has spent, and of a limit that it has met.
type ledger func(context.Context, provider.Account, provider.Usage, *provider.RateLimitError) error

func mustRest(wait time.Duration) error {
	return &provider.RateLimitError{Wait: wait, Reason: "the credential must rest for " + wait.Round(time.Second).String()}
}

// use calls fn with a reader for a repository, under its credential's lock. While the
// credential must rest it returns a *provider.RateLimitError that says for how long.
func (s *Service) use(ctx context.Context, repo timeline.Repo, note ledger, fn func(provider.Reader) error) error {
	src, err := s.Source(repo)
	if err != nil {
		return err
	}
	repo.Host = src.Host()
	use := func(installation int64, fn func() (provider.Usage, error)) error {
		account := src.Account(installation)
		_, err := s.Schedule.WithAccount(ctx, account, true, func() error {
			if wait, err := s.wait(ctx, account, schedule.Requested); err != nil || wait > 0 {
				return cmp.Or(err, mustRest(wait))
			}
			usage, err := fn()
			return cmp.Or(note(ctx, account, usage, rateLimited(err)), err)
		})
		return err
	}
	if locator, ok := src.(provider.Locator); ok && repo.Installation == 0 {
		err := use(0, func() (_ provider.Usage, err error) {
			repo.Installation, err = locator.Locate(ctx, repo)
			return provider.Usage{}, err
		})
		if err != nil {
			return err
		}
	}
	return use(repo.Installation, func() (provider.Usage, error) {
		reader := src.Open(repo)
		err := fn(reader)
		return reader.Usage(), err
	})
}

// Visit reads a provider and writes nothing to the database, not even what it has spent.
// It keeps to the same lock, waits and reserve as any other read.
type Visit struct {
	Service *Service
	Waiting func(wait time.Duration, why error)
	Points  int // spent so far

	restUntil time.Time
}

// Do calls fn with a reader until it succeeds, waiting out rate limits and a few passing failures.
func (v *Visit) Do(ctx context.Context, repo timeline.Repo, fn func(provider.Reader) error) error {
	return retry(ctx, v.Waiting, func() error {
		if wait := time.Until(v.restUntil); wait > 0 {
			return mustRest(wait)
		}
		return v.Service.use(ctx, repo, v.note, fn)
	})
}

func (v *Visit) note(_ context.Context, _ provider.Account, usage provider.Usage, limit *provider.RateLimitError) error {
	v.Points += usage.Points
	if limit != nil {
		v.restUntil = time.Now().Add(cmp.Or(limit.Wait, time.Minute))
	} else if v.Service.downToReserve(usage.Left, usage.Limit, schedule.Requested) {
		v.restUntil = time.Now().Add(usage.ResetIn)
	}
	return nil
}

package backfill

import (
	"cmp"
	"context"
	"errors"
	"time"

	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

// heldCredential is a credential whose lease this process holds.
type heldCredential struct {
	*Service
	source  provider.Source
	account provider.Account
	lease   *schedule.Lease
}

// withCredential runs fn under a credential's lease.
func (s *Service) withCredential(ctx context.Context, src provider.Source, account provider.Account, fn func(context.Context, *heldCredential) error) error {
	return s.Schedule.WithLease(ctx, account, func(ctx context.Context, lease *schedule.Lease) error {
		return fn(ctx, &heldCredential{s, src, account, lease})
	})
}

// leaseTaken reports whether err means that another process has, or has had, the credential.
func leaseTaken(err error) bool {
	_, busy := errors.AsType[*schedule.BusyError](err)
	return busy || errors.Is(err, schedule.ErrLeaseLost)
}

// rest returns how long a credential must rest before work of a priority.
func (s *Service) rest(ctx context.Context, account provider.Account, priority schedule.Priority) (time.Duration, error) {
	budget, err := s.Schedule.Budget(ctx, account)
	if s.downToReserve(budget.Left, budget.Limit, priority) {
		return max(budget.Wait, budget.ResetIn), err
	}
	return budget.Wait, err
}

// downToReserve stops less urgent work earlier, which keeps points for confirming deliveries.
func (s *Service) downToReserve(left, limit int, priority schedule.Priority) bool {
	floor := s.Reserve
	switch priority {
	case schedule.Requested:
		floor += (100 - s.Reserve) / 10
	case schedule.Background:
		floor += (100 - s.Reserve) / 2
	}
	return limit > 0 && left*100 <= limit*floor
}

func mustRest(wait time.Duration) error {
	return &provider.RateLimitError{Wait: wait, Reason: "the credential must rest for " + wait.Round(time.Second).String()}
}

// usageRecorder is told what a credential has spent, and of a limit that it has met.
type usageRecorder func(context.Context, provider.Account, provider.Usage, *provider.RateLimitError) error

// withReader calls fn with a reader for a repository, under its credential's lease. While
// the credential must rest it returns a *provider.RateLimitError that says for how long.
func (s *Service) withReader(ctx context.Context, repo timeline.Repo, record usageRecorder, fn func(context.Context, provider.Reader) error) error {
	src, err := s.Source(repo)
	if err != nil {
		return err
	}
	repo.Host = src.Host()
	spend := func(request func(context.Context) (provider.Usage, error)) error {
		return s.withCredential(ctx, src, src.Account(repo.CredentialKey), func(ctx context.Context, c *heldCredential) error {
			if rest, err := s.rest(ctx, c.account, schedule.Requested); err != nil || rest > 0 {
				return cmp.Or(err, mustRest(rest))
			}
			usage, err := request(ctx)
			return cmp.Or(c.lease.Renew(ctx), record(ctx, c.account, usage, rateLimited(err)), err)
		})
	}
	if locator, ok := src.(provider.Locator); ok && repo.CredentialKey == 0 {
		err := spend(func(ctx context.Context) (_ provider.Usage, err error) {
			repo.CredentialKey, err = locator.Locate(ctx, repo)
			return provider.Usage{}, err
		})
		if err != nil {
			return err
		}
	}
	return spend(func(ctx context.Context) (provider.Usage, error) {
		reader := src.Open(repo)
		err := fn(ctx, reader)
		return reader.Usage(), err
	})
}

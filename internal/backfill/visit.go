package backfill

import (
	"cmp"
	"context"
	"time"

	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

// Visit reads a provider and writes nothing to the database, not even what it has spent.
// It keeps to the same lease, waits and reserve as any other read.
type Visit struct {
	Service *Service
	Waiting Waiting
	Points  int // spent so far

	restUntil time.Time
}

// Do calls fn with a reader until it succeeds, waiting out rate limits and a few passing failures.
func (v *Visit) Do(ctx context.Context, repo timeline.Repo, fn func(context.Context, provider.Reader) error) error {
	return retry(ctx, v.Waiting, func() error {
		if wait := time.Until(v.restUntil); wait > 0 {
			return mustRest(wait)
		}
		return v.Service.withReader(ctx, repo, v.record, fn)
	})
}

func (v *Visit) record(_ context.Context, _ provider.Account, usage provider.Usage, limit *provider.RateLimitError) error {
	v.Points += usage.Points
	if limit != nil {
		v.restUntil = time.Now().Add(cmp.Or(limit.Wait, schedule.LimitBackoff.First))
	} else if v.Service.downToReserve(usage.Left, usage.Limit, schedule.Requested) {
		v.restUntil = time.Now().Add(usage.ResetIn)
	}
	return nil
}

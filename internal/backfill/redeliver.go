package backfill

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/provider"
	"labeltrail/internal/store"
)

const (
	// maxRedeliveries is how often one delivery is asked for.
	maxRedeliveries = 3
	// redeliveriesPerJob keeps a recovery well inside the provider's limits on writes.
	redeliveriesPerJob = 500
)

// redeliverArgs is a River job: ask for the failed deliveries in a provider's log.
type redeliverArgs struct{ provider.Account }

func (redeliverArgs) Kind() string { return "labeltrail_redeliver" }

// redeliverEvery is at least a second, the shortest period that River takes.
func (s *Service) redeliverEvery() time.Duration {
	return max(time.Second, min(s.Interval, 5*time.Minute))
}

func (s *Service) scheduleRedelivery(ctx context.Context, client *river.Client[pgx.Tx]) error {
	for _, src := range s.Sources {
		if _, ok := src.(provider.Redeliverer); ok {
			_, err := client.Insert(ctx, redeliverArgs{src.Account(0)}, &river.InsertOpts{
				Queue: queueOf(src), UniqueOpts: river.UniqueOpts{ByArgs: true, ByPeriod: s.redeliverEvery()},
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// redeliver recovers failed deliveries, which hold what no timeline does.
func (s *Service) redeliver(ctx context.Context, account provider.Account) error {
	src := s.sourceOf(account)
	log, ok := src.(provider.Redeliverer)
	if !ok {
		return nil
	}
	_, err := s.Schedule.WithAccount(ctx, account, false, func() error {
		if wait, err := s.wait(ctx, account, schedule.Confirming); err != nil || wait > 0 {
			return err
		}
		err := s.scanLog(ctx, src, log, account)
		for n := 0; err == nil && n < redeliveriesPerJob; n++ {
			var attempt int64
			if attempt, err = s.Schedule.TakeRedelivery(ctx, src.Platform(), maxRedeliveries, s.redeliverEvery()); attempt == 0 {
				break
			}
			if err = log.Redeliver(ctx, attempt); err != nil && rateLimited(err) == nil && ctx.Err() == nil {
				s.Log.Warn("redelivery refused", "attempt", attempt, "error", err)
				err = nil
			}
		}
		if err != nil && ctx.Err() == nil {
			s.Log.Warn("failed deliveries not recovered", "error", err)
		}
		return s.Schedule.NoteUsage(ctx, account, provider.Usage{}, rateLimited(err))
	})
	return err
}

// scanLog stores what is new in the log since the last whole scan.
func (s *Service) scanLog(ctx context.Context, src provider.Source, log provider.Redeliverer, account provider.Account) error {
	began, err := s.Store.DB.Now(ctx)
	if err != nil {
		return err
	}
	since, err := s.Schedule.LastScan(ctx, account)
	if err != nil {
		return err
	}
	if since = since.Add(-schedule.Overlap); since.Before(began.Add(-store.RedeliveryWindow)) {
		since = began.Add(-store.RedeliveryWindow)
	}
	for cursor := ""; ; {
		var page []provider.Attempt
		if page, cursor, err = log.Attempts(ctx, since, cursor); err != nil {
			return err
		}
		if err := s.Schedule.NoteAttempts(ctx, src.Platform(), page); err != nil {
			return err
		}
		if cursor == "" {
			return s.Schedule.SetLastScan(ctx, account, began)
		}
	}
}

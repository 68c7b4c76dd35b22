package backfill

import (
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/jobs"
	"labeltrail/internal/provider"
	"labeltrail/internal/store"
)

const (
	// maxRedeliveries is how often one delivery is asked for.
	maxRedeliveries = 3
	// redeliveryGap is what GitHub asks to be left between requests that change something.
	redeliveryGap = time.Second
	// logPagesPerStep is how much of the log is scanned between two redeliveries.
	logPagesPerStep = 10

	redeliverQueue   = jobs.Queue + "_redeliver"
	redeliverTimeout = time.Minute
)

// redeliverArgs is a periodic job: scan a provider's log, and ask for its failed deliveries.
type redeliverArgs struct{}

func (redeliverArgs) Kind() string { return "labeltrail_redeliver" }

// redeliverEvery is at least a second, the shortest period that River takes.
func (s *Service) redeliverEvery() time.Duration {
	return max(time.Second, min(s.Interval, 5*time.Minute))
}

// redeliverer returns the source that has a delivery log, or nil.
func (s *Service) redeliverer() (provider.Source, provider.Redeliverer) {
	for _, src := range s.Sources {
		if log, ok := src.(provider.Redeliverer); ok {
			return src, log
		}
	}
	return nil, nil
}

// redeliver recovers failed deliveries, which hold what no timeline does. It scans a part
// of the log, asks for one delivery, and snoozes while there is more of either. The log is
// newest first, so a delivery's success is known before its failures.
func (s *Service) redeliver(ctx context.Context, job *river.Job[redeliverArgs]) error {
	src, log := s.redeliverer()
	var wait time.Duration
	err := s.withCredential(ctx, src, src.Account(0), func(ctx context.Context, c *heldCredential) (err error) {
		if wait, err = s.rest(ctx, c.account, schedule.Confirming); err != nil || wait > 0 {
			return err
		}
		var asked bool
		scanning, err := c.scanLog(ctx, log, job.CreatedAt)
		if err == nil {
			asked, err = c.askForOne(ctx, log)
		}
		if limit := rateLimited(err); scanning || asked || limit != nil {
			wait = redeliveryGap
		}
		if err != nil && ctx.Err() == nil {
			s.Log.Warn("failed deliveries not recovered", "error", err)
		}
		return s.Schedule.NoteUsage(ctx, c.account, provider.Usage{}, rateLimited(err))
	})
	if leaseTaken(err) || (err == nil && wait > 0) {
		return river.JobSnooze(max(wait, redeliveryGap))
	}
	return err
}

func (c *heldCredential) askForOne(ctx context.Context, log provider.Redeliverer) (asked bool, err error) {
	backoff := schedule.Backoff{First: c.redeliverEvery(), Max: time.Hour}
	attempt, err := c.Schedule.TakeRedelivery(ctx, c.source.Platform(), maxRedeliveries, backoff)
	if attempt == 0 {
		return false, err
	}
	return true, log.Redeliver(ctx, attempt)
}

// scanLog goes on storing what is new in the log since the last whole scan, unless that
// began after wanted. It reports whether there is more.
func (c *heldCredential) scanLog(ctx context.Context, log provider.Redeliverer, wanted time.Time) (more bool, err error) {
	scan, err := c.Schedule.LogScan(ctx, c.account)
	if err != nil || scan.LastBegan.After(wanted) {
		return false, err
	}
	since := scan.LastBegan.Add(-schedule.Overlap)
	if oldest := scan.Began.Add(-store.RedeliveryWindow); since.Before(oldest) {
		since = oldest
	}
	for range logPagesPerStep {
		page, next, err := log.Attempts(ctx, since, scan.Cursor)
		if err != nil && rateLimited(err) == nil {
			// The cursor may be what it refuses.
			return false, errors.Join(err, c.Schedule.SaveLogScan(ctx, c.account, schedule.LogScan{LastBegan: scan.LastBegan}))
		} else if err != nil {
			return false, err
		}
		if err := c.Schedule.NoteAttempts(ctx, c.source.Platform(), page); err != nil {
			return false, err
		}
		if scan.Cursor = next; next == "" {
			return false, c.Schedule.SaveLogScan(ctx, c.account, schedule.LogScan{LastBegan: scan.Began})
		}
		if err := c.Schedule.SaveLogScan(ctx, c.account, scan); err != nil {
			return false, err
		}
	}
	return true, nil
}

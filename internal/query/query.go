// Package query gives every answer, from the views and functions of db/views. It never writes.
package query

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/semaphore"

	"labeltrail/internal/pg"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// Slow readers may together hold only some of the pool, so that health, look-ups and
// backfills always find a connection.
const (
	maxReports    = 3
	maxExports    = 2
	reportTimeout = time.Minute
)

// Answers is the answers that a store gives.
type Answers struct {
	store *store.Store
	db    *pg.DB

	reports, exports *semaphore.Weighted
}

// New returns a store's answers. They are limited together, so a process has one.
func New(s *store.Store) *Answers {
	return &Answers{store: s, db: s.DB, reports: semaphore.NewWeighted(maxReports), exports: semaphore.NewWeighted(maxExports)}
}

// report runs fn in its turn and within reportTimeout, unless it is about one target.
func (a *Answers) report(ctx context.Context, scope Scope, fn func(context.Context) error) error {
	if scope.Target.Number != 0 {
		return fn(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, reportTimeout)
	defer cancel()
	err := a.reports.Acquire(ctx, 1)
	if err == nil {
		defer a.reports.Release(1)
		err = fn(ctx)
	}
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return timeline.Errorf(timeline.ErrUnavailable, "the answer took over %s: ask about a shorter period, or use SQL", reportTimeout)
	}
	return err
}

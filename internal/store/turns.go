package store

import (
	"context"
	"errors"
	"time"

	"labeltrail/internal/timeline"
)

// Slow readers may together hold only some of the pool, so that health, look-ups and
// backfills always find a connection.
const (
	maxReports    = 3
	maxExports    = 2
	reportTimeout = time.Minute
)

// turns limits how many do something at once.
type turns chan struct{}

// take waits for a turn, which the returned function gives back.
func (t turns) take(ctx context.Context) (func(), error) {
	select {
	case t <- struct{}{}:
		return func() { <-t }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// report runs fn in its turn and within reportTimeout, unless it is about one target.
func (s *Store) report(ctx context.Context, scope Scope, fn func(context.Context) error) error {
	if scope.Target.Number != 0 {
		return fn(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, reportTimeout)
	defer cancel()
	done, err := s.reports.take(ctx)
	if err == nil {
		defer done()
		err = fn(ctx)
	}
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return timeline.Errorf(timeline.ErrUnavailable, "the answer took over %s: ask about a shorter period, or use SQL", reportTimeout)
	}
	return err
}

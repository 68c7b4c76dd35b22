// Package query gives every answer, from the views and functions of db/views. It never writes.
//
// An answer takes a Scope and a Filter, and is read from one snapshot. A list comes in two
// forms from one statement: a page, whose cost does not grow with the repository, and a
// stream, whose memory does not.
package query

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/semaphore"

	"labeltrail/internal/pg"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// Slow readers may together hold only some of the pool, so that health, look-ups and
// backfills always find a connection.
const (
	maxReports    = 3
	reportTimeout = time.Minute
	maxStreams    = 2
	streamWait    = 5 * time.Second // for a turn
)

// Answers is the answers that a store gives.
type Answers struct {
	// ReadInterval is the time between a repository's reads, by which one is overdue.
	ReadInterval time.Duration

	store *store.Store
	db    *pg.DB

	reports, streams *semaphore.Weighted
}

// New returns a store's answers. They are limited together, so a process has one.
func New(s *store.Store) *Answers {
	return &Answers{ReadInterval: 15 * time.Minute, store: s, db: s.DB, reports: semaphore.NewWeighted(maxReports), streams: semaphore.NewWeighted(maxStreams)}
}

// ask runs fn on a question. One about more than a target waits its turn, and gets reportTimeout.
func (a *Answers) ask(ctx context.Context, scope Scope, f Filter, fn func(context.Context, *question) error) error {
	if scope.IsTarget() {
		return a.inSnapshot(ctx, scope, f, fn)
	}
	ctx, cancel := context.WithTimeout(ctx, reportTimeout)
	defer cancel()
	err := a.reports.Acquire(ctx, 1)
	if err == nil {
		defer a.reports.Release(1)
		err = a.inSnapshot(ctx, scope, f, fn)
	}
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return timeline.Errorf(timeline.ErrUnavailable, "the answer took over %s: ask about a shorter period, or use SQL", reportTimeout)
	}
	return err
}

// askToStream is ask for an answer that takes as long as its reader does.
func (a *Answers) askToStream(ctx context.Context, scope Scope, f Filter, fn func(context.Context, *question) error) error {
	waiting, cancel := context.WithTimeout(ctx, streamWait)
	defer cancel()
	if a.streams.Acquire(waiting, 1) != nil {
		return timeline.Errorf(timeline.ErrUnavailable, "%d exports are running, which is the most at once: try again when one has ended", maxStreams)
	}
	defer a.streams.Release(1)
	return a.inSnapshot(ctx, scope, f, func(ctx context.Context, q *question) error {
		if _, err := q.tx.Exec(ctx, `SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL cursor_tuple_fraction = 1`); err != nil {
			return err
		}
		return fn(ctx, q)
	})
}

// wideSnapshot plans each statement for its values, since one text serves for ten rows and for a million.
var wideSnapshot = pgx.TxOptions{BeginQuery: `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL plan_cache_mode = force_custom_plan`}

func (a *Answers) inSnapshot(ctx context.Context, scope Scope, f Filter, fn func(context.Context, *question) error) error {
	options := wideSnapshot
	if scope.IsTarget() {
		options = pg.ReadOnlySnapshot
	}
	return pgx.BeginTxFunc(ctx, a.db, options, func(tx pgx.Tx) error {
		q, err := a.newQuestion(ctx, tx, scope, f)
		if err != nil {
			return err
		}
		err = fn(ctx, q)
		return cmp.Or(q.refusal, err)
	})
}

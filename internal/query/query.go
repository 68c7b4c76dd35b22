// Package query gives every answer, from the views and functions of db/views. It writes only the feed's marks.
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

	"labeltrail/internal/pg"
	"labeltrail/internal/share"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

const reportTimeout = time.Minute

// Answers is the answers that a store gives.
type Answers struct {
	// ReadInterval is the time between a repository's reads, by which one is overdue.
	ReadInterval time.Duration

	store *store.Store
	db    *pg.DB
}

// New returns a store's answers.
func New(s *store.Store) *Answers {
	return &Answers{ReadInterval: 15 * time.Minute, store: s, db: s.DB}
}

// ask runs fn on a question. One about more than a target waits its turn, and gets reportTimeout.
func (a *Answers) ask(ctx context.Context, scope Scope, f Filter, fn func(context.Context, *question) error) error {
	if scope.IsTarget() {
		return a.inSnapshot(ctx, scope, f, fn)
	}
	if err := share.Take(ctx, share.Report); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, reportTimeout)
	defer cancel()
	err := a.inSnapshot(ctx, scope, f, fn)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return timeline.Errorf(timeline.ErrUnavailable, "the answer took over %s: ask about a shorter period, or use SQL", reportTimeout)
	}
	return err
}

// askToStream is ask for an answer that takes as long as its reader does.
func (a *Answers) askToStream(ctx context.Context, scope Scope, f Filter, fn func(context.Context, *question) error) error {
	if err := share.Take(ctx, share.Report); err != nil {
		return err
	}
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

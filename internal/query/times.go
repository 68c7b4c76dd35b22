package query

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"labeltrail/internal/pg"
)

// LabelTime is a row of the function label_times.
type LabelTime struct {
	LabelName string  `json:"label_name"`
	Color     string  `json:"color"`
	Intervals int64   `json:"intervals" doc:"Those that began in the period, on an open target."`
	Running   int64   `json:"running" doc:"Of those, the ones that count with their length so far."`
	Estimated int64   `json:"estimated" doc:"Of those, the ones with an end that has no action behind it."`
	Median    float64 `json:"median_seconds"`
	P90       float64 `json:"p90_seconds"`
}

// LabelTimes is the time spent in each label, the most used first.
type LabelTimes struct {
	Items []LabelTime `json:"items"`
	Notes
}

// Rows returns the answer as a table's rows.
func (t LabelTimes) Rows() []LabelTime { return t.Items }

// Times sums up a repository's intervals.
func (a *Answers) Times(ctx context.Context, scope Scope, f Filter) (times LabelTimes, err error) {
	bound := func(t time.Time, open pgtype.InfinityModifier) pgtype.Timestamptz {
		if t.IsZero() {
			return pgtype.Timestamptz{InfinityModifier: open, Valid: true}
		}
		return pgtype.Timestamptz{Time: t, Valid: true}
	}
	err = a.ask(ctx, scope, f.withoutActors(), func(ctx context.Context, q *question) (err error) {
		w := newWhere().bind(pgx.NamedArgs{
			"repo": scope.Repo.FullName, "public": scope.PublicOnly, "since": bound(f.Since, pgtype.NegativeInfinity), "until": bound(f.Until, pgtype.Infinity),
		})
		q.narrowLabels(w, `h.label_name`)
		times.Notes = q.Notes
		times.Items, err = pg.List(ctx, q.tx, pgx.RowToStructByPos[LabelTime],
			`SELECT * FROM label_times(@repo, @since, @until, @public) h`+w.String()+`ORDER BY intervals DESC, label_name`, w.args)
		return err
	})
	return times, err
}

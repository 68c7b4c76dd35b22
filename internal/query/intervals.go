package query

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"labeltrail/internal/pg"
	"labeltrail/internal/timeline"
)

// Interval is a row of the view label_intervals.
type Interval struct {
	LabelName      string         `json:"label_name"`
	StartedAt      time.Time      `json:"started_at"`
	StartedByID    *string        `json:"started_by_github_id"`
	StartedByLogin *string        `json:"started_by_login"`
	EndedAt        *time.Time     `json:"ended_at" doc:"Null while the label is on."`
	EndedByID      *string        `json:"ended_by_github_id"`
	EndedByLogin   *string        `json:"ended_by_login"`
	EndReason      *string        `json:"end_reason" doc:"unlabeled, lapsed, label_deleted or target_gone."`
	Running        bool           `json:"running" doc:"The label is on, and the target is open."`
	Seconds        float64        `json:"seconds" doc:"Until the label came off, the target closed, or now."`
	State          timeline.State `json:"state" enum:"provisional,confirmed,unconfirmed"`
	Estimated      bool           `json:"estimated" doc:"One of its ends has no action behind it."`
	StartRowID     *int64         `json:"start_row_id"`
	EndRowID       *int64         `json:"end_row_id"`
	LabelID        *int64         `json:"label_id"`
	Color          string         `json:"color"`
	On
}

// Note says in words what is not plain about an interval's ends.
func (i Interval) Note() string {
	var notes []string
	if i.StartRowID == nil {
		notes = append(notes, "on with no event")
	}
	switch {
	case i.Running:
		notes = append(notes, "running")
	case i.EndReason == nil:
		notes = append(notes, "still on, target closed")
	case *i.EndReason == "lapsed":
		notes = append(notes, "off with no event")
	case *i.EndReason != string(timeline.Unlabeled):
		notes = append(notes, strings.ReplaceAll(*i.EndReason, "_", " "))
	}
	return strings.Join(notes, "; ")
}

// IntervalPage is the intervals of some targets.
type IntervalPage struct {
	Items      []Interval `json:"items"`
	NextCursor *string    `json:"next_cursor" doc:"Null on the last page."`
}

// Intervals returns the intervals that began in the filter's period, by target.
func (a *Answers) Intervals(ctx context.Context, scope Scope, f Filter, page Page) (IntervalPage, error) {
	items, next, err := byTarget[Interval](ctx, a, scope, page, `
		SELECT label_name, started_at, started_by_github_id, started_by_login, ended_at, ended_by_github_id, ended_by_login, end_reason,
		       running, seconds, state, estimated, start_row_id, end_row_id, CASE WHEN label_id > 0 THEN label_id END, color, target_type, target_number
		FROM label_intervals`, newWhere().targets(scope).labels(f).period(`started_at`, f), `started_at, label_name, ended_at`)
	if err != nil {
		return IntervalPage{}, fmt.Errorf("read intervals: %w", err)
	}
	return IntervalPage{items, next}, nil
}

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
}

// Times sums up a repository's intervals.
func (a *Answers) Times(ctx context.Context, scope Scope, f Filter) (times LabelTimes, err error) {
	bound := func(t time.Time, open pgtype.InfinityModifier) pgtype.Timestamptz {
		if t.IsZero() {
			return pgtype.Timestamptz{InfinityModifier: open, Valid: true}
		}
		return pgtype.Timestamptz{Time: t, Valid: true}
	}
	w := newWhere().labels(f).bind(pgx.NamedArgs{
		"repo": scope.Repo.FullName, "public": scope.PublicOnly, "since": bound(f.Since, pgtype.NegativeInfinity), "until": bound(f.Until, pgtype.Infinity),
	})
	err = a.report(ctx, scope, func(ctx context.Context) (err error) {
		times.Items, err = pg.List(ctx, a.db, pgx.RowToStructByPos[LabelTime],
			`SELECT * FROM label_times(@repo, @since, @until, @public)`+w.String()+`ORDER BY intervals DESC, label_name`, w.args)
		return err
	})
	if err != nil {
		return LabelTimes{}, fmt.Errorf("read time in label: %w", err)
	}
	return times, nil
}

// The days of a LabelDays, by default and at most.
const (
	DefaultDays = 90
	MaxDays     = 3660
)

// LabelDays is how many open targets had each label at the end of each day, in UTC.
type LabelDays struct {
	Days  []string      `json:"days" doc:"As 2026-03-04."`
	Items []LabelSeries `json:"items" doc:"The most used label first."`
}

// LabelSeries is one label's part of a LabelDays.
type LabelSeries struct {
	LabelName   string `json:"label_name"`
	Color       string `json:"color"`
	OpenTargets []int  `json:"open_targets" doc:"One for each of days."`
}

// Days counts a repository's open targets by label and day, up to today.
func (a *Answers) Days(ctx context.Context, scope Scope, f Filter, now time.Time) (LabelDays, error) {
	const day = 24 * time.Hour
	last := now.UTC().Truncate(day)
	if !f.Until.IsZero() && f.Until.Before(last) {
		last = f.Until.Truncate(day)
	}
	first := cmp.Or(f.Since, last.AddDate(0, 0, 1-DefaultDays)).Truncate(day)
	count := max(int(last.Sub(first)/day)+1, 0)
	if count > MaxDays {
		return LabelDays{}, timeline.Errorf(timeline.ErrInvalid, "the period has %d days, and at most %d are counted at once: give a later since, or an earlier until", count, MaxDays)
	}
	result := LabelDays{Days: make([]string, count), Items: []LabelSeries{}}
	for i := range result.Days {
		result.Days[i] = first.AddDate(0, 0, i).Format(time.DateOnly)
	}
	w := newWhere().labels(f).bind(pgx.NamedArgs{"repo": scope.Repo.FullName, "public": scope.PublicOnly, "first": first, "last": last})
	var name, color string
	var offsets, counts []int
	b := &pgx.Batch{}
	pg.Each(b, `SELECT label_name, color, array_agg(day - @first::date), array_agg(open_targets)
		FROM label_days(@repo, @first, @last, @public)`+w.String()+`GROUP BY label_name, color ORDER BY sum(open_targets) DESC, label_name`,
		[]any{w.args}, []any{&name, &color, &offsets, &counts}, func() {
			series := LabelSeries{LabelName: name, Color: color, OpenTargets: make([]int, count)}
			for i, offset := range offsets {
				series.OpenTargets[offset] = counts[i]
			}
			result.Items = append(result.Items, series)
		})
	if err := a.report(ctx, scope, func(ctx context.Context) error { return a.db.SendBatch(ctx, b).Close() }); err != nil {
		return LabelDays{}, fmt.Errorf("count open targets: %w", err)
	}
	return result, nil
}

package query

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

// The days of a LabelDays, by default and at most.
const (
	DefaultDays = 90
	MaxDays     = 3660
)

// maxLabelDays bounds labels times days, which is what a LabelDays takes of memory.
const maxLabelDays = 2_000_000

// LabelDays is how many open targets had each label at the end of each day, in the filter's zone.
type LabelDays struct {
	Days  []string      `json:"days" doc:"As 2026-03-04."`
	Items []LabelSeries `json:"items" doc:"The most used label first."`
	Notes
}

// LabelDay is one count of a LabelDays.
type LabelDay struct {
	Day         string `json:"day"`
	LabelName   string `json:"label_name"`
	OpenTargets int    `json:"open_targets"`
	Estimated   int    `json:"estimated"`
}

// Rows returns the counts above zero, by day.
func (d LabelDays) Rows() iter.Seq[LabelDay] {
	return func(yield func(LabelDay) bool) {
		for i, day := range d.Days {
			for _, series := range d.Items {
				row := LabelDay{Day: day, LabelName: series.LabelName, OpenTargets: series.OpenTargets[i]}
				if series.Estimated != nil {
					row.Estimated = series.Estimated[i]
				}
				if row.OpenTargets > 0 && !yield(row) {
					return
				}
			}
		}
	}
}

// LabelSeries is one label's part of a LabelDays.
type LabelSeries struct {
	LabelName   string `json:"label_name"`
	Color       string `json:"color"`
	OpenTargets []int  `json:"open_targets" doc:"One for each of days."`
	Estimated   []int  `json:"estimated,omitempty" doc:"For how many of those it is a guess. Left out if for none."`
}

// Days counts a scope's open targets by label and day, up to today.
func (a *Answers) Days(ctx context.Context, scope Scope, f Filter, now time.Time) (LabelDays, error) {
	const day = 24 * time.Hour
	last := when.Date(now.In(f.Zone()))
	if !f.Until.IsZero() && f.Until.Before(now) {
		last = when.Date(f.Until.In(f.Zone()))
	}
	first := last.AddDate(0, 0, 1-DefaultDays)
	if !f.Since.IsZero() {
		first = when.Date(f.Since.In(f.Zone()))
	}
	count := max(int(last.Sub(first)/day)+1, 0)
	if count > MaxDays {
		return LabelDays{}, timeline.Errorf(timeline.ErrInvalid, "the period has %d days, and at most %d are counted at once: give a later since, or an earlier until", count, MaxDays)
	}
	result := LabelDays{Days: make([]string, count), Items: []LabelSeries{}}
	for i := range result.Days {
		result.Days[i] = first.AddDate(0, 0, i).Format(time.DateOnly)
	}
	err := a.ask(ctx, scope, f.withoutActors(), func(ctx context.Context, q *question) error {
		w := q.whereTargets().bind(pgx.NamedArgs{"first": first, "last": last, "zone": f.Zone().String()})
		q.narrowLabels(w, `h.label_name`)
		changes := q.heldDayChanges(w)
		result.Notes = q.Notes
		var label LabelSeries
		var offset, held, open, estimated int
		b := &pgx.Batch{}
		pg.Each(b, `
			SELECT l.label_name, l.color, c.day - @first::date, c.days_held, c.open_targets, c.estimated
			FROM (SELECT label_name, max(color) AS color, array_agg(day) AS days, array_agg(change) AS changes, array_agg(estimated) AS guesses
			      FROM `+changes+` h`+w.String()+`GROUP BY label_name) l, lt_day_counts(l.days, l.changes, l.guesses, @last) c
			ORDER BY sum(c.open_targets * c.days_held) OVER (PARTITION BY l.label_name) DESC, l.label_name`,
			[]any{w.args}, []any{&label.LabelName, &label.Color, &offset, &held, &open, &estimated}, func() {
				if n := len(result.Items); n == 0 || result.Items[n-1].LabelName != label.LabelName {
					if (n+1)*count > maxLabelDays {
						q.refuse("over %d labels were in use, which is too many for %d days at once: ask about a shorter period, or about some labels", n, count)
						return
					}
					label.OpenTargets = make([]int, count)
					result.Items = append(result.Items, label)
				}
				result.Items[len(result.Items)-1].set(offset, held, open, estimated)
			})
		return q.tx.SendBatch(ctx, b).Close()
	})
	return result, err
}

// set gives some days in a row their counts.
func (s *LabelSeries) set(first, days, open, estimated int) {
	copy(s.OpenTargets[first:], slices.Repeat([]int{open}, days))
	if estimated > 0 {
		if s.Estimated == nil {
			s.Estimated = make([]int, len(s.OpenTargets))
		}
		copy(s.Estimated[first:], slices.Repeat([]int{estimated}, days))
	}
}

package query

import (
	"context"
	"iter"
	"slices"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
)

// LabelTime is a row of the function label_times_at, for any scope.
type LabelTime struct {
	Period         *string  `json:"period,omitempty" doc:"With by: the month, or the Monday of the week, in which the intervals began."`
	LabelName      string   `json:"label_name"`
	Color          string   `json:"color"`
	Intervals      int64    `json:"intervals" doc:"Those that began in the period, on an open target."`
	Running        int64    `json:"running" doc:"Of those, the ones that count with their length so far."`
	Estimated      int64    `json:"estimated" doc:"Of those, the ones whose length is a guess. The percentiles leave them out."`
	Median         *float64 `json:"median_seconds" doc:"Null if every interval is estimated."`
	P90            *float64 `json:"p90_seconds"`
	Finished       int64    `json:"finished" doc:"Those that are not running. Their figures change as more end, or a target is reopened; at holds them still."`
	FinishedMedian *float64 `json:"finished_median_seconds"`
	FinishedP90    *float64 `json:"finished_p90_seconds"`
}

// LabelTimes is the time spent in each label: by period, and then the most used first.
type LabelTimes struct {
	Items []LabelTime `json:"items"`
	Notes
}

// Rows returns the answer as a table's rows.
func (t LabelTimes) Rows() iter.Seq[LabelTime] { return slices.Values(t.Items) }

// percentiles gives the median and the 90th percentile of seconds, over the rows that meet a condition.
func percentiles(condition string) string {
	const of = ` WITHIN GROUP (ORDER BY seconds) FILTER (WHERE `
	return `percentile_cont(0.5)` + of + condition + `), percentile_cont(0.9)` + of + condition + `)`
}

// Step is the length of each period of a trend.
type Step string

// The steps.
const (
	Week  Step = "week"
	Month Step = "month"
)

// startPeriod names the period that holds h.started_at. It is null if there is no trend.
func (q *question) startPeriod(w *where) string {
	if q.By == "" {
		return `NULL::text`
	}
	format := map[Step]string{Week: `'YYYY-MM-DD'`, Month: `'YYYY-MM'`}[q.By]
	return `to_char(date_trunc('` + string(q.By) + `', h.started_at AT TIME ZONE ` + w.arg(q.Zone().String()) + `), ` + format + `)`
}

// Times sums up a scope's intervals, as they stood at f.At. Labels of one name count as one.
func (a *Answers) Times(ctx context.Context, scope Scope, f Filter) (times LabelTimes, err error) {
	err = a.ask(ctx, scope, f.withoutActors(), func(ctx context.Context, q *question) (err error) {
		w, moment := q.whereTargets().period(`h.started_at`, q.Period), `now()`
		q.narrowLabels(w, `h.label_name`)
		if q.At.Anchor != "" {
			return invalid("at: a label's clock stops by itself when its target is %s, so give a time, or leave it out", q.At.Anchor)
		} else if !q.At.IsPresent() {
			moment = `least(now(), ` + w.arg(q.At.Last) + `)`
		}
		seconds := q.reclocked(`h.seconds`, `CASE WHEN h.sure THEN `+q.seconds(w, stretch{`h`, `h.closed_during`, `h.started_at`, `h.stop`})+` END`)
		times.Notes = q.Notes
		times.Items, err = pg.List(ctx, q.tx, pgx.RowToStructByPos[LabelTime], `
			SELECT l.period, l.label_name, l.color, f.*
			FROM (SELECT `+q.startPeriod(w)+` AS period, label_name, max(color) AS color, array_agg(`+seconds+`) AS seconds, array_agg(running) AS running
			      FROM lt_clocks(`+moment+`) h`+w.String()+`GROUP BY 1, 2) l, lt_clock_figures(l.seconds, l.running) f
			ORDER BY l.period, f.intervals DESC, l.label_name`, w.args)
		return err
	})
	return times, err
}

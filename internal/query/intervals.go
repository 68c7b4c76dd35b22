package query

import (
	"context"
	"strings"
	"time"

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
	Seconds        float64        `json:"seconds" doc:"Until the label came off, or now, while the target was open."`
	State          timeline.State `json:"state" enum:"provisional,confirmed,unconfirmed"`
	Estimated      bool           `json:"estimated" doc:"One of its ends has no action behind it, and is a guess."`
	StartRowID     *int64         `json:"start_row_id"`
	EndRowID       *int64         `json:"end_row_id"`
	LabelID        *int64         `json:"label_id"`
	Color          string         `json:"color"`
	EarliestStart  *time.Time     `json:"earliest_start" doc:"Set if the label went on with no event: it did so between this and started_at."`
	EarliestEnd    *time.Time     `json:"earliest_end" doc:"Set if it came off with no event: it did so between this and ended_at."`
	WithOpening    bool           `json:"with_opening" doc:"The author applied it while opening the target, as a template does."`
	On
	Rank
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
type IntervalPage Counted[Interval]

const clocked = `h.started_at <= now() AND lt_is_clocked(h.target_closed_during, h.started_at, least(h.ended_at, now()))`

// intervalParts are the conditions for a LabelTime's counts.
var intervalParts = map[string]string{
	"counted": clocked, "running": clocked + ` AND h.running`, "finished": clocked + ` AND NOT h.running`, "estimated": clocked + ` AND h.estimated`,
}

// intervalUntil is a row of label_intervals, which runs until a moment if it has not ended.
func intervalUntil(row, moment string) stretch {
	return stretch{row, row + `.target_closed_during`, row + `.started_at`, `least(` + row + `.ended_at, ` + moment + `)`}
}

func (q *question) intervals() statement[Interval] {
	w := q.whereTargets().period(`h.started_at`, q.Period)
	q.narrowLabels(w, `h.label_name`)
	q.narrowToPart(w, intervalParts)
	rank, order := q.ranking(q.seconds(w, intervalUntil(`h`, rankedAt)), `concat_ws(' ', label_id, started_at, ended_at, start_row_id)`,
		targetOrder+`, started_at, label_name, ended_at, start_row_id`)
	return statement[Interval]{`
		SELECT label_name, started_at, started_by_github_id, started_by_login, ended_at, ended_by_github_id, ended_by_login, end_reason,
		       running, ` + q.reclocked(`seconds`, q.seconds(w, intervalUntil(`h`, `now()`))) + `, state,
		       estimated, start_row_id, end_row_id, CASE WHEN label_id > 0 THEN label_id END, color,
		       earliest_start, earliest_end, with_opening, ` + onColumns + `, ` + rank + `
		FROM label_intervals h`, w, order}
}

var intervalListing = listing[Interval]{(*question).intervals, byIntervalStart}

// Intervals returns the intervals that began in the filter's period.
func (a *Answers) Intervals(ctx context.Context, scope Scope, f Filter, page Page) (IntervalPage, error) {
	result, err := intervalListing.page(ctx, a, scope, f, page)
	return IntervalPage(result), err
}

// StreamIntervals is Intervals for all pages.
func (a *Answers) StreamIntervals(ctx context.Context, scope Scope, f Filter, emit Emit[IntervalPage, Interval]) error {
	return intervalListing.stream(ctx, a, scope, f, func(c Counted[Interval], items []Interval) error { return emit(IntervalPage(c), items) })
}

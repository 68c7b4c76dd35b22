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
type IntervalPage struct{ List[Interval] }

const clocked = `h.started_at <= now() AND lt_is_clocked(h.target_closed_during, h.started_at, least(h.ended_at, now()))`

// intervalParts are the conditions for a LabelTime's counts.
var intervalParts = map[string]string{
	"counted": clocked, "running": clocked + ` AND h.running`, "finished": clocked + ` AND NOT h.running`, "estimated": clocked + ` AND h.estimated`,
}

func (q *question) intervals() statement[Interval] {
	w := q.whereTargets().period(`h.started_at`, q.Period)
	q.narrowLabels(w, `h.label_name`)
	q.narrowToPart(w, intervalParts)
	return statement[Interval]{`
		SELECT label_name, started_at, started_by_github_id, started_by_login, ended_at, ended_by_github_id, ended_by_login, end_reason,
		       running, seconds, state, estimated, start_row_id, end_row_id, CASE WHEN label_id > 0 THEN label_id END, color,
		       earliest_start, earliest_end, with_opening, ` + onColumns + `
		FROM label_intervals h`, w, targetOrder + `, started_at, label_name, ended_at, start_row_id`}
}

// Intervals returns the intervals that began in the filter's period, by target.
func (a *Answers) Intervals(ctx context.Context, scope Scope, f Filter, page Page) (result IntervalPage, err error) {
	err = a.ask(ctx, scope, f.withoutActors(), func(ctx context.Context, q *question) (err error) {
		result.Items, result.NextCursor, err = pageByTarget(ctx, q, q.intervals(), byIntervalStart, page)
		result.Notes = q.Notes
		return err
	})
	return result, err
}

// StreamIntervals is Intervals for all pages.
func (a *Answers) StreamIntervals(ctx context.Context, scope Scope, f Filter, emit Emit[IntervalPage, Interval]) error {
	return a.askToStream(ctx, scope, f.withoutActors(), func(ctx context.Context, q *question) error {
		return q.intervals().stream(ctx, q, func(items []Interval) error { return emit(IntervalPage{List[Interval]{Notes: q.Notes}}, items) })
	})
}

package query

import (
	"context"
	"time"

	"labeltrail/internal/timeline"
)

// Wait is a row of the view label_waiting, with its target.
type Wait struct {
	LabelName      string         `json:"label_name"`
	Since          time.Time      `json:"started_at" doc:"When this stretch began."`
	StartedByLogin *string        `json:"started_by_login"`
	Seconds        float64        `json:"seconds" doc:"Of this stretch, while the target was open."`
	Estimated      bool           `json:"estimated" doc:"The label went on with no event, and may have been on for longer."`
	Stretches      int            `json:"stretches" doc:"How often the label has been on this target."`
	TotalSeconds   float64        `json:"total_seconds" doc:"Of all of those."`
	TotalEstimated bool           `json:"total_estimated" doc:"The length of one of them is a guess."`
	State          timeline.State `json:"state" enum:"provisional,confirmed,unconfirmed"`
	Color          string         `json:"color"`
	Draft          bool           `json:"draft"`
	On
	Subject
	Rank
}

// WaitingPage is part of a queue, the longest wait first.
type WaitingPage Counted[Wait]

func (q *question) waiting() statement[Wait] {
	w := q.whereTargets().about(`now()`).period(`h.started_at`, q.Period)
	q.narrowLabels(w, `h.label_name`)
	if !q.allowsStatus(timeline.Open) {
		q.refuse("only open targets wait, so nothing can match: leave out status")
	}
	from := `label_waiting h` + joinSubject
	if len(q.With)+len(q.Without) > 0 {
		from += q.joinLabels(w, `count(*)`)
	}
	until := func(stop string) string {
		return q.seconds(w, stretch{`h`, `target.closed_during`, `h.started_at`, stop})
	}
	total := q.reclocked(`h.total_seconds`, `(
		SELECT sum(`+q.seconds(w, intervalUntil(`i`, `now()`))+`) FROM label_intervals i WHERE (i.target_id, i.label_name) = (h.target_id, h.label_name))`)
	rank, order := q.ranking(until(rankedAt), `concat(h.label_name, h.started_at)`, ``)
	return statement[Wait]{`
		SELECT h.label_name, h.started_at, h.started_by_login, ` + q.reclocked(`h.seconds`, until(`now()`)) + `, h.estimated, h.stretches, ` + total + `,
		       h.total_estimated, h.state, h.color, target.derived_draft IS TRUE, ` + onColumns + `, ` + subjectColumns + `, ` + rank + `
		FROM ` + from, w, order}
}

var waitListing = listing[Wait]{statement: (*question).waiting}

// Waiting returns the open targets that have a label, the longest in it first.
func (a *Answers) Waiting(ctx context.Context, scope Scope, f Filter, page Page) (WaitingPage, error) {
	f.Longest = true
	result, err := waitListing.page(ctx, a, scope, f, page)
	return WaitingPage(result), err
}

// StreamWaiting is Waiting for all pages.
func (a *Answers) StreamWaiting(ctx context.Context, scope Scope, f Filter, emit Emit[WaitingPage, Wait]) error {
	f.Longest = true
	return waitListing.stream(ctx, a, scope, f, func(c Counted[Wait], items []Wait) error { return emit(WaitingPage(c), items) })
}

package query

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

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
	Zero   time.Time `json:"-"` // when its clock would have started, had it never paused
	Target int64     `json:"-"`
	Label  int64     `json:"-"`
}

// WaitingPage is part of a queue, the longest wait first.
type WaitingPage struct{ List[Wait] }

// waitOrder does not change as time passes, so a cursor holds a place in it. The hashes only break ties.
const waitOrder = `now() - h.seconds * interval '1 second',
	hashtext(h.repo_full_name)::bigint << 32 | h.target_number::bigint << 1 | (h.target_type = 'pr')::integer, hashtextextended(h.label_name, 0)`

func (q *question) waiting() statement[Wait] {
	w := q.whereTargets().about(`now()`).period(`h.started_at`, q.Period)
	q.narrowLabels(w, `h.label_name`)
	if !q.allowsStatus(timeline.Open) {
		q.refuse("only open targets wait, so nothing can match: leave out status")
	}
	if len(q.Without) > 0 {
		w.add(`NOT EXISTS (
			SELECT FROM (SELECT * FROM present_labels h WHERE `+w.named(q.repos, q.scope)+` AND `+q.without.hold(w, `h.label_name`)+`) other
			WHERE (other.repo_full_name, other.target_type, other.target_number) = (h.repo_full_name, h.target_type, h.target_number))`, nil)
	}
	return statement[Wait]{`
		SELECT h.label_name, h.started_at, h.started_by_login, h.seconds, h.estimated, h.stretches, h.total_seconds, h.total_estimated, h.state, h.color,
		       target.derived_draft IS TRUE, ` + onColumns + `, ` + subjectColumns + `, ` + waitOrder + `
		FROM label_waiting h` + joinSubject, w, waitOrder}
}

// Waiting returns the open targets that have a label, the longest in it first.
func (a *Answers) Waiting(ctx context.Context, scope Scope, f Filter, page Page) (result WaitingPage, err error) {
	after, err := waitCursor.parsePosition(page.Cursor)
	if err != nil {
		return WaitingPage{}, err
	}
	err = a.ask(ctx, scope, f.withoutActors(), func(ctx context.Context, q *question) (err error) {
		if _, err := q.tx.Exec(ctx, byLookUps); err != nil {
			return err
		}
		s := q.waiting()
		if after != nil {
			s.where.add(`(`+waitOrder+`) > (@at, @seq, @id)`, pgx.NamedArgs{"at": after.at, "seq": after.seq, "id": after.id})
		}
		result.Items, err = s.read(ctx, q, `true`, `LIMIT `+s.where.arg(page.Limit+1))
		result.Notes = q.Notes
		result.cut(page.Limit, func(last Wait) *string { return waitCursor.spellPosition(position{last.Zero, last.Target, last.Label}) })
		return err
	})
	return result, err
}

// StreamWaiting is Waiting for all pages.
func (a *Answers) StreamWaiting(ctx context.Context, scope Scope, f Filter, emit Emit[WaitingPage, Wait]) error {
	return a.askToStream(ctx, scope, f.withoutActors(), func(ctx context.Context, q *question) error {
		return q.waiting().stream(ctx, q, func(items []Wait) error { return emit(WaitingPage{List[Wait]{Notes: q.Notes}}, items) })
	})
}

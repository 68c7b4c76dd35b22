package query

import (
	"context"
	"time"
)

// UnreadTarget is a target that is marked to be read.
type UnreadTarget struct {
	DueAt    time.Time
	Failures int     // of its reads, in a row
	Cause    *string // of the last; withheld from a visitor, since it can name anything
	On
	Subject
}

// Unread returns the first of the targets that RepoStatus.Marked counts, the soonest due first.
func (a *Answers) Unread(ctx context.Context, scope Scope, limit int) (targets []UnreadTarget, err error) {
	err = a.ask(ctx, scope, Filter{}, func(ctx context.Context, q *question) (err error) {
		w := q.whereTargets()
		s := statement[UnreadTarget]{`
			SELECT target.read_due_at, target.read_failures, CASE WHEN target.read_failures > 0 AND NOT ` + w.arg(scope.PublicOnly) + ` THEN target.read_error END,
			       ` + onColumns + `, ` + subjectColumns + `
			FROM label_targets h` + joinSubject, w, `target.read_due_at, ` + targetOrder}
		targets, err = s.read(ctx, q, `target.read_due_at IS NOT NULL`, `LIMIT `+s.where.arg(limit))
		return err
	})
	return targets, err
}

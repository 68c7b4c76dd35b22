package query

import (
	"context"
	"time"

	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

// PresentLabel is a label on a target at some moment, and who had applied it.
type PresentLabel struct {
	Name        string         `json:"name" doc:"The label's name today."`
	ActorID     *string        `json:"actor_github_id"`
	Association *string        `json:"actor_association" doc:"The actor's role today: OWNER, MEMBER or COLLABORATOR."`
	State       timeline.State `json:"state" enum:"provisional,confirmed,unconfirmed"`
	ActorLogin  *string        `json:"actor_login"`
	AppliedAt   *time.Time     `json:"applied_at" doc:"Null for a label with no action behind it."`
	Color       string         `json:"color"`
	NameThen    string         `json:"name_then,omitempty" doc:"With at: its name when it was applied."`
	AsOf        *time.Time     `json:"as_of,omitempty" doc:"With at: the moment that it stood for on this target."`
	On
	Subject
}

// Subject is what a list of labels says of their target.
type Subject struct {
	Title       *string `json:"title"`
	AuthorID    *string `json:"author_github_id"`
	AuthorLogin *string `json:"author_login"`
}

// LabelTotal counts the labels on all pages, and those of them that may yet change.
type LabelTotal struct {
	Labels      int `json:"labels"`
	Provisional int `json:"provisional" doc:"Known only from a webhook so far."`
}

func (t *LabelTotal) add(labels []PresentLabel) {
	t.Labels += len(labels)
	for _, l := range labels {
		if l.State == timeline.Provisional {
			t.Provisional++
		}
	}
}

// LabelPage is the labels on some targets.
type LabelPage struct {
	List[PresentLabel]
	Total *LabelTotal `json:"total,omitempty" doc:"Given if this page is the whole answer, or with counts=true."`
}

func (q *question) presentLabels() statement[PresentLabel] {
	w := q.whereTargets()
	q.narrowLabels(w, `h.label_name`)
	q.narrowActors(w)
	var from string
	asOf := `h.label_name_then, h.as_of`
	switch {
	case q.At.Anchor == when.Merged:
		from = `labels_at_merge`
	case q.At.Anchor == when.Closed:
		from = `labels_at_close`
	case q.At.IsPresent():
		asOf, from = `'', NULL::timestamptz`, `present_labels`
	default:
		asOf, from = `h.label_name_then, `+w.arg(q.At.Time)+`::timestamptz`, `labels_at(`+w.arg(q.At.Last)+`)`
	}
	if q.At.Anchor != "" {
		w.period(`h.as_of`, q.Period)
	} else if q.Period != (when.Period{}) {
		q.Warn("since and until are ignored: for labels they give the period of the merge or close, so they need at to be merged or closed")
	}
	return statement[PresentLabel]{`
		SELECT h.label_name, h.actor_github_id, h.actor_association, h.state, h.actor_login, h.applied_at, h.color, ` + asOf + `,
		       ` + onColumns + `, target.title, target.author_id::text, target.author_login
		FROM ` + from + ` h LEFT JOIN lt_targets target ON target.id = ` + targetIDByName, w, targetOrder + `, h.label_name, h.label_id`}
}

// Labels returns the labels on a scope's targets at f.At, by target.
func (a *Answers) Labels(ctx context.Context, scope Scope, f Filter, page Page) (result LabelPage, err error) {
	if err := a.checkAnchor(ctx, scope, f.At.Anchor); err != nil {
		return LabelPage{}, err
	}
	err = a.ask(ctx, scope, f, func(ctx context.Context, q *question) (err error) {
		s := q.presentLabels()
		if result.Items, result.NextCursor, err = pageByTarget(ctx, q, s, everyTarget, page); err != nil {
			return err
		}
		result.Notes = q.Notes
		switch total := (&LabelTotal{}); {
		case page.Cursor == "" && result.NextCursor == nil:
			result.Total = total
			total.add(result.Items)
		case !page.SkipCounts:
			result.Total = total
			err = s.stream(ctx, q, func(items []PresentLabel) error { total.add(items); return nil })
		}
		return err
	})
	return result, err
}

// StreamLabels is Labels for all pages.
func (a *Answers) StreamLabels(ctx context.Context, scope Scope, f Filter, emit Emit[LabelPage, PresentLabel]) error {
	if err := a.checkAnchor(ctx, scope, f.At.Anchor); err != nil {
		return err
	}
	return a.askToStream(ctx, scope, f, func(ctx context.Context, q *question) error {
		result := LabelPage{Total: &LabelTotal{}}
		return q.presentLabels().stream(ctx, q, func(items []PresentLabel) error {
			result.Notes = q.Notes
			result.Total.add(items)
			return emit(result, items)
		})
	})
}

// checkAnchor refuses a moment that one target has not had, since "no labels" would be
// taken for an answer.
func (a *Answers) checkAnchor(ctx context.Context, scope Scope, anchor when.Anchor) error {
	if anchor == "" || !scope.IsTarget() {
		return nil
	}
	info, err := a.Target(ctx, scope)
	if err != nil || info.Moment(anchor) != nil {
		return err
	}
	if info.Status == nil || *info.Status == string(anchor) || *info.Status == string(timeline.Merged) {
		return timeline.Errorf(timeline.ErrInvalid, "it is not yet known when %s was %s: run `labeltrail backfill %s`, or give a time", scope, anchor, scope.Repo.FullName)
	}
	return timeline.Errorf(timeline.ErrInvalid, "%s is %s, not %s: give a time, or leave it out for the present", scope, *info.Status, anchor)
}

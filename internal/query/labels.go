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
	Association *string        `json:"actor_association" doc:"The actor's standing today, which says nothing of rights: OWNER, MEMBER or COLLABORATOR."`
	State       timeline.State `json:"state" enum:"provisional,confirmed,unconfirmed"`
	ActorLogin  *string        `json:"actor_login"`
	AppliedAt   *time.Time     `json:"applied_at" doc:"Null for a label with no action behind it."`
	Color       string         `json:"color"`
	NameThen    string         `json:"name_then,omitempty" doc:"Its name when it was applied."`
	AsOf        *time.Time     `json:"as_of,omitempty" doc:"With at: the moment that it stood for on this target."`
	NameAsOf    string         `json:"label_name_as_of,omitempty" doc:"With at: its name at that moment, as far as renames are known."`
	NameBasis   string         `json:"label_name_basis,omitempty" doc:"With at: observed, changing (a rename was noticed later, and may have come before) or assumed (before the label was first seen)."`
	Estimated   bool           `json:"estimated" doc:"With at: it may have been on at that moment, but came or went with no event."`
	WithOpening bool           `json:"with_opening" doc:"The author applied it while opening the target, as a template does."`
	PushedSince *bool          `json:"pushed_since" doc:"Now or at the merge: whether a pull request's code changed after it went on. Null where no evidence can tell."`
	Standing
	On
	Subject
}

// WasPushedSince reports whether the code is known to have changed after the label went on.
func (l PresentLabel) WasPushedSince() bool { return l.PushedSince != nil && *l.PushedSince }

// LabelTotal counts the labels on all pages, and those of them that may yet change.
type LabelTotal struct {
	Labels      int `json:"labels"`
	Provisional int `json:"provisional" doc:"Known only from a webhook so far."`
	Unconfirmed int `json:"unconfirmed" doc:"Credited by a webhook that the timeline does not back."`
	Pending     int `json:"pending" doc:"Applied since roles were last listed."`
	Estimated   int `json:"estimated" doc:"May not have been on at that moment."`
}

// labelParts are the conditions for LabelTotal's counts.
var labelParts = map[string]string{
	"provisional": `h.state = 'provisional'`, "unconfirmed": `h.state = 'unconfirmed'`, "pending": `h.actor_role_basis = 'pending'`, "estimated": `h.estimated`,
}

func (t *LabelTotal) add(labels []PresentLabel) {
	count := func(n *int, holds bool) {
		if holds {
			*n++
		}
	}
	t.Labels += len(labels)
	for _, l := range labels {
		count(&t.Provisional, l.State == timeline.Provisional)
		count(&t.Unconfirmed, l.State == timeline.Unconfirmed)
		count(&t.Pending, l.IsPending())
		count(&t.Estimated, l.Estimated)
	}
}

// LabelPage is the labels on some targets.
type LabelPage struct {
	List[PresentLabel]
	Total *LabelTotal `json:"total,omitempty" doc:"Given if this page is the whole answer, or with counts=true."`
}

// atEachClose is labels_at_each_close with the columns of labels_at_merge.
const atEachClose = `(SELECT *, NULL::boolean AS pushed_since FROM labels_at_each_close)`

// narrowToLastClose keeps each target's close that stood at the period's end.
func (q *question) narrowToLastClose(w *where) *where {
	return w.add(`(h.closed_until <= `+q.periodEnd(w)+`) IS NOT TRUE`, nil)
}

func (q *question) presentLabels() statement[PresentLabel] {
	var from string
	w, asOf, name := q.whereTargets(), `h.as_of`, `h.label_name_as_of`
	switch {
	case q.At.Anchor == when.Merged:
		from = `labels_at_merge`
	case q.At.Anchor == when.Closed:
		from = atEachClose
		q.narrowToLastClose(w)
	case q.At.IsPresent():
		q.includeWaitingRows()
		from, name = `(SELECT *, NULL::timestamptz AS as_of, '' AS label_name_as_of, '' AS label_name_basis, false AS estimated FROM present_labels)`, `h.label_name`
	default:
		from, asOf = `labels_at(`+w.arg(q.At.Last)+`)`, w.arg(q.At.Time)+`::timestamptz`
	}
	if q.At.Anchor != "" {
		w.period(`h.as_of`, q.Period)
	} else if q.Period != (when.Period{}) {
		q.refuse("for labels, a period is that of the merge or close: set at to merged or closed, or leave the period out")
	}
	if q.At.IsPresent() && q.Only == "estimated" {
		q.refuse("no present label is estimated, so nothing can match: give at a moment, or leave out only")
	}
	q.narrowLabels(w, name)
	q.narrowActors(w)
	q.narrowRoles(w)
	q.narrowToPart(w, labelParts)
	return statement[PresentLabel]{`
		SELECT h.label_name, h.actor_github_id, h.actor_association, h.state, h.actor_login, h.applied_at, h.color, h.label_name_then, ` + asOf + `,
		       h.label_name_as_of, h.label_name_basis, h.estimated, h.with_opening, h.pushed_since, ` + standingColumns + `, ` + onColumns + `, ` + subjectColumns + `
		FROM ` + from + ` h` + joinSubject, w, targetOrder + `, h.label_name, h.label_id, h.applied_at`}
}

// Labels returns the labels on a scope's targets at f.At, by target.
func (a *Answers) Labels(ctx context.Context, scope Scope, f Filter, page Page) (result LabelPage, err error) {
	if err := a.checkAnchor(ctx, scope, f); err != nil {
		return LabelPage{}, err
	}
	err = a.ask(ctx, scope, f, func(ctx context.Context, q *question) (err error) {
		s, index := q.presentLabels(), map[when.Anchor]*timeIndex{when.Merged: byMerge, when.Closed: byClose}[f.At.Anchor]
		if result.Items, result.NextCursor, err = pageByTarget(ctx, q, s, index, page); err != nil {
			return err
		}
		result.Notes = q.Notes
		switch total := (&LabelTotal{}); {
		case page.Cursor == "" && result.NextCursor == nil:
			result.Total = total
			total.add(result.Items)
		case !page.SkipCounts:
			result.Total = total
			count := func(part string) string { return `, count(*) FILTER (WHERE ` + labelParts[part] + `)` }
			err = q.tx.QueryRow(ctx, `SELECT count(*)`+count("provisional")+count("unconfirmed")+count("pending")+count("estimated")+`
				FROM (`+s.query+s.where.String()+`) h`, s.where.args).Scan(&total.Labels, &total.Provisional, &total.Unconfirmed, &total.Pending, &total.Estimated)
		}
		return err
	})
	return result, err
}

// StreamLabels is Labels for all pages.
func (a *Answers) StreamLabels(ctx context.Context, scope Scope, f Filter, emit Emit[LabelPage, PresentLabel]) error {
	if err := a.checkAnchor(ctx, scope, f); err != nil {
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
func (a *Answers) checkAnchor(ctx context.Context, scope Scope, f Filter) error {
	anchor := f.At.Anchor
	// How a target stands now says nothing of a close in a past period.
	if anchor == "" || !scope.IsTarget() || (anchor == when.Closed && !f.Until.IsZero()) {
		return nil
	}
	info, err := a.Target(ctx, scope)
	switch {
	case err != nil:
		return err
	// GitLab closes an issue to move it, which is not the close that anybody means.
	case info.Gone != nil && (info.Moment(anchor) == nil || *info.Gone == string(timeline.Transferred)):
		return info.goneError(scope, anchor)
	case info.Moment(anchor) != nil:
		return nil
	}
	if info.Status == nil || *info.Status == string(anchor) || *info.Status == string(timeline.Merged) {
		return timeline.Errorf(timeline.ErrInvalid, "it is not yet known when %s was %s: run `labeltrail backfill %s`, or give a time", scope, anchor, scope.Repo.FullName)
	}
	return timeline.Errorf(timeline.ErrInvalid, "%s is %s, not %s: give a time, or leave it out for the present", scope, *info.Status, anchor)
}

func (t TargetInfo) goneError(scope Scope, anchor when.Anchor) error {
	switch gone := timeline.Gone(*t.Gone); {
	case t.MovedTo != nil:
		return invalid("%s was %s to %s: ask about that one, or give a time", scope, gone, *t.MovedTo)
	case gone == timeline.Transferred:
		return invalid("%s was transferred: ask about it in its new repository, or give a time", scope)
	case gone == timeline.Missing:
		return invalid("%s was deleted or transferred, and is not known to have been %s: give a time", scope, anchor)
	default:
		return invalid("%s was %s, and had not been %s: give a time", scope, gone, anchor)
	}
}

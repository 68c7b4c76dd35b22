package query

import (
	"context"
	"strings"
	"time"

	"labeltrail/internal/slicex"
)

// LabelledTarget is a row of the view label_targets, with its labels, as it stood at some moment.
type LabelledTarget struct {
	Status    *string      `json:"status" doc:"open, closed or merged."`
	Draft     bool         `json:"draft"`
	CreatedAt *time.Time   `json:"created_at"`
	Labels    TargetLabels `json:"labels" doc:"By name."`
	On
	Subject
	Rank
}

// TargetLabel is a label on a LabelledTarget.
type TargetLabel struct {
	Name      string `json:"name" doc:"With at: its name at that moment."`
	Color     string `json:"color"`
	Estimated bool   `json:"estimated" doc:"With at: it may have been on at that moment, but came or went with no event."`
}

// TargetLabels is all of a target's.
type TargetLabels []TargetLabel

func (labels TargetLabels) String() string {
	return strings.Join(slicex.Map(labels, func(l *TargetLabel) string {
		if l.Estimated {
			return l.Name + " (estimated)"
		}
		return l.Name
	}), "; ")
}

// joinLabels joins h to aggregates of its target's labels l, as of the filter's moment, and keeps
// the targets that With and Without let by. A label that is a guess keeps no target out.
func (q *question) joinLabels(w *where, aggregates string) string {
	labels := `SELECT *, label_name AS name, false AS estimated FROM present_labels`
	if !q.At.IsPresent() {
		labels = `SELECT *, label_name_as_of AS name FROM labels_at(` + w.arg(q.At.Last) + `)`
	}
	isIn := func(set labelSet) string { return set.hold(w, `l.name`, q.At.IsPresent()) }
	having := []string{`true`}
	for _, set := range q.with {
		having = append(having, `bool_or(`+isIn(set)+`)`)
	}
	if len(q.Without) > 0 {
		having = append(having, `bool_or(`+isIn(q.without)+` AND NOT l.estimated) IS NOT TRUE`)
	}
	return ` CROSS JOIN LATERAL (
		SELECT ` + aggregates + ` FROM (` + labels + `) l
		WHERE (l.target_id, l.repo_full_name, l.target_number, l.target_type) = (h.target_id, h.repo_full_name, h.target_number, h.target_type)
		HAVING ` + strings.Join(having, ` AND `) + `) labels`
}

func (q *question) targets() statement[LabelledTarget] {
	w := q.whereTargets()
	if q.At.Anchor != "" {
		q.refuse("at: targets are listed as of one moment, so give a time; `labeltrail labels` takes %s", q.At.Anchor)
	}
	if q.At.IsPresent() {
		w.about(`now()`).add(`h.gone IS NULL`, nil)
	} else {
		at := w.arg(q.At.Last) + `::timestamptz`
		w.about(at).add(`(h.created_at > `+at+`) IS NOT TRUE AND (h.gone IS NULL OR h.gone_at > `+at+`)`, nil)
	}
	w.period(`h.created_at`, q.Period)
	rank, order := q.ranking(`0`, `''`, targetOrder)
	return statement[LabelledTarget]{`
		SELECT ` + q.statusOf(w, `target`) + `, ` + q.isDraft(w, `target`) + `, h.created_at, coalesce(labels.list, '[]'), ` + onColumns + `, ` + subjectColumns + `, ` + rank + `
		FROM label_targets h` + joinSubject +
		q.joinLabels(w, `json_agg(json_build_object('name', l.name, 'color', l.color, 'estimated', l.estimated) ORDER BY l.name COLLATE "C") AS list`), w, order}
}

// TargetPage is some targets, by number.
type TargetPage Counted[LabelledTarget]

var targetListing = listing[LabelledTarget]{(*question).targets, byOpening}

// Targets returns a scope's targets as they stood at f.At. The period is that of their opening.
func (a *Answers) Targets(ctx context.Context, scope Scope, f Filter, page Page) (TargetPage, error) {
	result, err := targetListing.page(ctx, a, scope, f, page)
	return TargetPage(result), err
}

// StreamTargets is Targets for all pages.
func (a *Answers) StreamTargets(ctx context.Context, scope Scope, f Filter, emit Emit[TargetPage, LabelledTarget]) error {
	return targetListing.stream(ctx, a, scope, f, func(c Counted[LabelledTarget], items []LabelledTarget) error { return emit(TargetPage(c), items) })
}

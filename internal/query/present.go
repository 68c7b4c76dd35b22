package query

import (
	"context"
	"fmt"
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
}

// On is the target that part of an answer is about.
type On struct {
	TargetType   timeline.TargetType `json:"target_type" enum:"issue,pr"`
	TargetNumber int                 `json:"target_number"`
}

// Key returns the target's key.
func (o On) Key() timeline.TargetKey {
	return timeline.TargetKey{Type: o.TargetType, Number: o.TargetNumber}
}

// LabelPage is the labels on some targets.
type LabelPage struct {
	Items      []PresentLabel `json:"items"`
	NextCursor *string        `json:"next_cursor" doc:"Null on the last page."`
}

// Labels returns the labels on a scope's targets at f.At, by target.
func (a *Answers) Labels(ctx context.Context, scope Scope, f Filter, page Page) (LabelPage, error) {
	if err := a.checkAnchor(ctx, scope, f.At.Anchor); err != nil {
		return LabelPage{}, err
	}
	w := newWhere().targets(scope).labels(f)
	then, from := `label_name_then, as_of`, `labels_at(@at)`
	switch w.args["at"] = f.At.Time; {
	case f.At.Anchor == when.Merged:
		from = `labels_at_merge`
	case f.At.Anchor == when.Closed:
		from = `labels_at_close`
	case f.At.IsPresent():
		then, from = `'', NULL::timestamptz`, `present_labels`
	}
	items, next, err := byTarget[PresentLabel](ctx, a, scope, page, `
		SELECT label_name, actor_github_id, actor_association, state, actor_login, applied_at, color, `+then+`, target_type, target_number
		FROM `+from, w, `label_name`)
	if err != nil {
		return LabelPage{}, fmt.Errorf("read labels: %w", err)
	}
	return LabelPage{items, next}, nil
}

// checkAnchor refuses a moment that one target has not had, since "no labels" would be
// taken for an answer.
func (a *Answers) checkAnchor(ctx context.Context, scope Scope, anchor when.Anchor) error {
	if anchor == "" || scope.Target.Number == 0 {
		return nil
	}
	info, err := a.Target(ctx, scope)
	if err != nil || info.Moment(anchor) != nil {
		return err
	}
	name := fmt.Sprintf("%s %s", scope.Repo.FullName, scope.Target)
	if info.Status == nil || *info.Status == string(anchor) || *info.Status == string(timeline.Merged) {
		return timeline.Errorf(timeline.ErrInvalid, "it is not yet known when %s was %s: run `labeltrail backfill %s`, or give a time", name, anchor, scope.Repo.FullName)
	}
	return timeline.Errorf(timeline.ErrInvalid, "%s is %s, not %s: give a time, or leave it out for the present", name, *info.Status, anchor)
}

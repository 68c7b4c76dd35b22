package store

import (
	"cmp"
	"slices"
	"strconv"

	"labeltrail/internal/reconcile"
	"labeltrail/internal/timeline"
)

// ViewChange is a difference that an import makes to the views of present labels.
type ViewChange struct {
	Repo   string              `json:"repo_full_name"`
	Type   timeline.TargetType `json:"target_type"`
	Number int                 `json:"target_number"`
	Label  string              `json:"label_name"`
	Change ChangeKind          `json:"change"`
	Before *Credit             `json:"before"` // nil if the label is off
	After  *Credit             `json:"after"`
}

// ChangeKind is a kind of ViewChange.
type ChangeKind string

// The kinds of ViewChange.
const (
	TurnedOn     ChangeKind = "on"
	TurnedOff    ChangeKind = "off"
	ActorChanged ChangeKind = "actor"
	// Untied is for a label whose newest rows disagree and share one timestamp. The
	// mirror's views took either, so the answer may differ from theirs.
	Untied ChangeKind = "tie"
)

// Credit is who a label is credited to. A field is nil if it is unknown.
type Credit struct {
	ID    *string `json:"actor_github_id"`
	Login *string `json:"actor_login"`
}

// holding is what the views say of one label.
type holding struct {
	repo, label    string
	on, tied       bool
	actorID, login string
}

func (h holding) compare(o holding) int {
	return cmp.Or(cmp.Compare(h.label, o.label), cmp.Compare(h.repo, o.repo))
}

// presentLabels lays another writer's rows over ours as the view lt_replayed_spans does, for a
// dry run has no views to ask. It sorts foreign.
func presentLabels(repo *repoState, intervals []timeline.Interval, own []timeline.Row, foreign []externalRow) []holding {
	slices.SortFunc(foreign, func(a, b externalRow) int {
		if a.LabelName != b.LabelName || a.repo != b.repo {
			return cmp.Or(cmp.Compare(a.LabelName, b.LabelName), cmp.Compare(a.repo, b.repo))
		}
		return cmp.Or(b.At.Compare(a.At), cmp.Compare(b.ID, a.ID))
	})
	var held []holding
	for _, s := range reconcile.Present(intervals) {
		label := repo.labels[s.Label]
		if !label.Deleted && !slices.ContainsFunc(foreign, func(r externalRow) bool {
			return r.repo == repo.FullName && r.LabelName == label.Name && r.At.After(s.AppliedAt)
		}) {
			h := holding{repo: repo.FullName, label: label.Name, on: true, login: s.Actor.Login}
			if s.Actor.ID != 0 {
				h.actorID = strconv.FormatInt(s.Actor.ID, 10)
			}
			held = append(held, h)
		}
	}
	for len(foreign) > 0 {
		newest := foreign[0]
		h := holding{repo: newest.repo, label: newest.LabelName, on: newest.Action == timeline.Labeled, actorID: newest.actorID, login: newest.Actor.Login}
		for ; len(foreign) > 0 && foreign[0].LabelName == h.label && foreign[0].repo == h.repo; foreign = foreign[1:] {
			r := foreign[0]
			h.tied = h.tied || (r.At.Equal(newest.At) && (r.Action != newest.Action || (h.on && r.actorID != h.actorID)))
		}
		overtaken := h.repo == repo.FullName && slices.ContainsFunc(own, func(r timeline.Row) bool {
			return r.LabelName == h.label && !r.At.Before(newest.At) && (r.State != timeline.Unconfirmed ||
				slices.ContainsFunc(intervals, func(i timeline.Interval) bool { return i.Label == r.Label && i.AppliedAt.Equal(r.At) }))
		})
		if !overtaken && (h.on || h.tied) {
			held = append(held, h)
		}
	}
	slices.SortStableFunc(held, holding.compare)
	return held
}

// appendChanges appends the differences between two results of presentLabels.
func appendChanges(changes []ViewChange, key timeline.TargetKey, before, after []holding) []ViewChange {
	for len(before)+len(after) > 0 {
		var was, is holding
		switch {
		case len(after) == 0 || (len(before) > 0 && before[0].compare(after[0]) < 0):
			was, before = before[0], before[1:]
		case len(before) == 0 || before[0].compare(after[0]) > 0:
			is, after = after[0], after[1:]
		default:
			was, is, before, after = before[0], after[0], before[1:], after[1:]
		}
		var kind ChangeKind
		switch {
		case is.on && !was.on:
			kind = TurnedOn
		case was.on && !is.on:
			kind = TurnedOff
		case was.on && was.actorID != is.actorID:
			kind = ActorChanged
		case was.tied:
			kind = Untied
		default:
			continue
		}
		changes = append(changes, ViewChange{cmp.Or(was.repo, is.repo), key.Type, key.Number, cmp.Or(was.label, is.label), kind, was.credit(), is.credit()})
	}
	return changes
}

func (h holding) credit() *Credit {
	if !h.on {
		return nil
	}
	var c Credit
	if h.actorID != "" {
		c.ID = &h.actorID
	}
	if h.login != "" {
		c.Login = &h.login
	}
	return &c
}

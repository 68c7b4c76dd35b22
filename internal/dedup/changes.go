package dedup

import (
	"cmp"
	"slices"
	"strconv"
	"time"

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

// labelKey is a label as the views name it.
type labelKey struct{ label, repo string }

// labelState is what the views say of a label on one target.
type labelState struct {
	on, tied       bool
	actorID, login string
	at             time.Time // of the action that decides
}

// presentLabels returns what the views say of a target, since a dry run has none to ask: our
// present labels, unless an external row of the same name is newer than all our actions.
// lt_deciding_rows is the same rule in SQL.
func presentLabels(repo string, labels timeline.Labels, intervals []timeline.Interval, external []externalRow) map[labelKey]labelState {
	states := newestByName(external)
	for _, i := range intervals {
		key := labelKey{labels[i.Label].Name, repo}
		if theirs, ok := states[key]; ok && (!theirs.at.After(i.AppliedAt) || i.EndRowID != 0 && !theirs.at.After(i.EndedAt)) {
			delete(states, key)
		}
	}
	for _, i := range reconcile.Present(intervals) {
		key := labelKey{labels[i.Label].Name, repo}
		if _, decided := states[key]; !decided && !labels[i.Label].Deleted {
			state := labelState{on: true, login: i.Actor.Login}
			if i.Actor.ID != 0 {
				state.actorID = strconv.FormatInt(i.Actor.ID, 10)
			}
			states[key] = state
		}
	}
	return states
}

// newestByName applies the mirror's rule: the newest row of each name decides. It sorts rows.
func newestByName(rows []externalRow) map[labelKey]labelState {
	slices.SortFunc(rows, func(a, b externalRow) int { return cmp.Or(b.At.Compare(a.At), cmp.Compare(b.ID, a.ID)) })
	states := map[labelKey]labelState{}
	for _, r := range rows {
		key, on := labelKey{r.LabelName, r.repo}, r.Action == timeline.Labeled
		switch newest, ok := states[key]; {
		case !ok:
			states[key] = labelState{on: on, actorID: r.actorID, login: r.Actor.Login, at: r.At}
		case r.At.Equal(newest.at) && (on != newest.on || on && r.actorID != newest.actorID):
			newest.tied = true
			states[key] = newest
		}
	}
	return states
}

// viewChanges returns the differences between two results of presentLabels, by label.
func viewChanges(target timeline.TargetKey, before, after map[labelKey]labelState) (changes []ViewChange) {
	compare := func(key labelKey) {
		if was, is := before[key], after[key]; changeKind(was, is) != "" {
			changes = append(changes, ViewChange{key.repo, target.Type, target.Number, key.label, changeKind(was, is), was.credit(), is.credit()})
		}
	}
	for key := range before {
		compare(key)
	}
	for key := range after {
		if _, compared := before[key]; !compared {
			compare(key)
		}
	}
	slices.SortFunc(changes, func(a, b ViewChange) int { return cmp.Or(cmp.Compare(a.Label, b.Label), cmp.Compare(a.Repo, b.Repo)) })
	return changes
}

// changeKind returns "" if nothing changes.
func changeKind(was, is labelState) ChangeKind {
	switch {
	case is.on && !was.on:
		return TurnedOn
	case was.on && !is.on:
		return TurnedOff
	case was.on && was.actorID != is.actorID:
		return ActorChanged
	case was.tied:
		return Untied
	}
	return ""
}

func (s labelState) credit() *Credit {
	if !s.on {
		return nil
	}
	var c Credit
	if s.actorID != "" {
		c.ID = new(s.actorID)
	}
	if s.login != "" {
		c.Login = new(s.login)
	}
	return &c
}

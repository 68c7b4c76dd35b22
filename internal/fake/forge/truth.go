package forge

import (
	"slices"
	"strings"
	"time"
)

// Truth is what a store should hold: a copy, which later changes leave alone.
type Truth struct {
	Targets []TrueTarget
	Roles   []TrueRole // each repository's oldest first
}

// TrueTarget is one target's history and present labels.
type TrueTarget struct {
	Repo      string // the present full name
	Type      TargetType
	Number    int
	Gone      Fate
	Events    []TrueEvent // label events, in timeline order
	Phantoms  []TrueEvent // announced with no event behind them; no ids
	Present   []TrueLabel // none if it is gone
	States    []TrueState // in timeline order
	Draft     bool
	Objective bool
	CreatedAt time.Time
	// Unreadable is set by a provider whose API does not show the target, so that only webhooks tell of it.
	Unreadable bool
}

// TrueEvent is one label action.
type TrueEvent struct {
	ID, LabelID  int64
	LabelName    string // the present name
	LabelDeleted bool
	// OtherNames are right too: the earlier names of a label that the
	// repository no longer lists, whose renames a store cannot look up.
	OtherNames  []string
	Action      Action
	ActorID     int64 // 0 if nobody knows
	ActorHidden bool  // the timeline shows no actor
	At          time.Time
	Hidden      bool // the timeline does not show the event now
	Opening     bool // the label was given when the target was opened
}

// TrueLabel is a label that is on.
type TrueLabel struct {
	LabelID int64
	Name    string
	ActorID int64 // of the newest add
	// OtherActors are right too (0 is unknown), because the timeline hides that
	// add or its actor.
	OtherActors []int64
}

// Truth copies out the given repositories, or all of them.
func (w *World) Truth(repos ...*Repo) Truth {
	w.mu.RLock()
	defer w.mu.RUnlock()
	if len(repos) == 0 {
		repos = w.repos
	}
	var truth Truth
	for _, r := range repos {
		name := r.FullName()
		for _, role := range r.roleHistory {
			role.Repo = name
			truth.Roles = append(truth.Roles, role)
		}
		for t := range r.all {
			tt := TrueTarget{
				Repo: name, Type: t.Type, Number: t.Number, Gone: t.Gone, Draft: t.Draft, Objective: t.Objective, CreatedAt: t.CreatedAt,
				Events: trueEvents(t.Events), Phantoms: trueEvents(t.phantoms), States: trueStates(t.Events),
			}
			if t.Gone == "" {
				for _, l := range t.Labels {
					tt.Present = append(tt.Present, trueLabel(t, l))
				}
			}
			truth.Targets = append(truth.Targets, tt)
		}
	}
	return truth
}

// Events counts the label events of targets that are not gone.
func (t Truth) Events() int {
	n := 0
	for _, target := range t.Targets {
		if target.Gone == "" {
			n += len(target.Events)
		}
	}
	return n
}

func trueEvents(events []*Event) []TrueEvent {
	out := make([]TrueEvent, 0, len(events))
	for _, e := range events {
		l := e.Label
		if l == nil {
			continue
		}
		te := TrueEvent{
			ID: e.ID, LabelID: l.ID, LabelName: storable(l.Name), LabelDeleted: l.Deleted, Action: e.Action, Opening: e.Opening,
			ActorID: e.Actor.Copy().ID, ActorHidden: e.ShownActor() == nil, At: e.At.Truncate(time.Second), Hidden: e.Hidden || e.Swap,
		}
		if l.Deleted || !e.Target.Repo.owns(l) {
			te.OtherNames = append(slices.Clone(l.formerNames), e.NameThen)
		}
		out = append(out, te)
	}
	return out
}

func trueLabel(t *Target, l *Label) TrueLabel {
	tl := TrueLabel{LabelID: l.ID, Name: storable(l.Name)}
	found := false
	for _, e := range slices.Backward(t.Events) {
		if e.Action != Labeled {
			continue
		}
		foreign := e.Label != l && !t.Repo.owns(e.Label)
		carried := foreign && t.namesakes[e.Label] == l
		if foreign && !carried && shareAName(e.Label, l) {
			// Only a name links the two, and a rename before the first read leaves no trace.
			tl.OtherActors = append(tl.OtherActors, e.Actor.Copy().ID)
		}
		if e.Label != l && !carried {
			continue
		}
		if found {
			tl.OtherActors = append(tl.OtherActors, e.Actor.Copy().ID)
		} else {
			tl.ActorID, found = e.Actor.Copy().ID, true
		}
		if e.ShownActor() == nil || e.Hidden {
			tl.OtherActors = append(tl.OtherActors, 0)
		}
		if !e.Hidden && !e.Swap && !carried {
			return tl
		}
	}
	// No visible event stands behind it, so only a webhook can name anyone.
	tl.OtherActors = append(tl.OtherActors, 0)
	for _, p := range t.phantoms {
		if p.Label == l && p.Action == Labeled {
			tl.OtherActors = append(tl.OtherActors, p.Actor.Copy().ID)
		}
	}
	return tl
}

// owns reports whether the label is, or was until its deletion, one of the repository's.
func (r *Repo) owns(l *Label) bool {
	if l.Group && !l.Deleted {
		return slices.Contains(r.Labels, l)
	}
	return l.Repo == r
}

// shareAName reports whether two labels have ever had the same name, not necessarily at once.
func shareAName(a, b *Label) bool {
	return slices.ContainsFunc(append(slices.Clip(a.formerNames), a.Name), func(name string) bool {
		return fold(name) == fold(b.Name) || slices.ContainsFunc(b.formerNames, func(o string) bool { return fold(o) == fold(name) })
	})
}

// storable is a name as any store in PostgreSQL must have it, since text there holds no NUL.
func storable(name string) string { return strings.ReplaceAll(name, "\x00", "\uFFFD") }

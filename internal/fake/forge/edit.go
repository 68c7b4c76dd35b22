package forge

import (
	"slices"
	"strings"
)

// EditLabels changes several labels at one instant, adds first. Adding key::value
// also removes the target's other labels of that key.
func (w *World) EditLabels(t *Target, by *Account, add, remove []*Label) []*Event {
	defer w.lock()()
	if t.Gone != "" {
		return nil
	}
	var events []*Event
	old := slices.Clone(t.Labels)
	for _, l := range add {
		if mustFit(t, l); !t.Has(l) {
			t.Labels = append(t.Labels, l)
			events = append(events, w.record(t, Labeled, l, by))
		}
	}
	for _, l := range old {
		displaced := slices.ContainsFunc(add, func(a *Label) bool { return a != l && scope(a) != "" && scope(a) == scope(l) })
		if displaced || slices.Contains(remove, l) {
			t.Labels = without(t.Labels, l)
			events = append(events, w.record(t, Unlabeled, l, by))
		}
	}
	for i, e := range events {
		e.At, t.Editor = events[0].At, by
		w.announce(Change{Kind: changeOf(e.Action), More: i < len(events)-1}, by, t.Repo, t, e.Label)
	}
	return events
}

func scope(l *Label) string { return l.Name[:max(0, strings.LastIndex(l.Name, "::"))] }

// OpenConfidential is Open for an issue that only members may see.
func (w *World) OpenConfidential(r *Repo, author *Account, title string, labels ...*Label) *Target {
	defer w.lock()()
	return w.open(r, TargetFacts{Type: Issue, Title: title, Confidential: true}, author, labels)
}

// OpenObjective is Open for one of GitLab's objectives, which is numbered among the issues.
func (w *World) OpenObjective(r *Repo, author *Account, title string, labels ...*Label) *Target {
	defer w.lock()()
	return w.open(r, TargetFacts{Type: Issue, Title: title, Objective: true}, author, labels)
}

// SetConfidential hides an issue from all but members, or shows it again.
func (w *World) SetConfidential(t *Target, confidential bool, by *Account) {
	defer w.lock()()
	mustBeLiveIssue(t)
	t.Confidential, t.Editor = confidential, by
	w.touch(t, w.second())
	w.announce(Change{Kind: TargetEdited, From: t.Title}, by, t.Repo, t, nil)
}

// swapOnMove records how the labels of old became those of moved. The truth allows
// a row for each event of a swap and requires none, since nobody chose that label.
func (w *World) swapOnMove(old, moved *Target, twins map[*Label]*Label, by *Account) {
	at := w.Clock.Now()
	write := func(action Action, l *Label, swap bool) {
		e := w.record(moved, action, l, by)
		e.At, e.Swap = at, swap
	}
	for _, l := range old.Labels {
		if twin := twins[l]; twin != nil && twin != l {
			write(Labeled, twin, true)
		}
	}
	for _, l := range old.Labels {
		if twins[l] != l {
			write(Unlabeled, l, twins[l] != nil)
		}
	}
	if old.ClosedAt.IsZero() {
		old.ClosedAt = w.second()
	}
	w.record(old, Closed, nil, by)
}

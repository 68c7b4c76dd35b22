package forge

import (
	"slices"
	"time"
)

// OpenDraft is Open for a pull request that begins as a draft, which leaves no event.
func (w *World) OpenDraft(r *Repo, author *Account, title string, labels ...*Label) *Target {
	defer w.lock()()
	return w.open(r, TargetFacts{Type: PR, Title: title, Draft: true}, author, labels)
}

// Close closes an open target.
func (w *World) Close(t *Target, by *Account, quirks ...Quirk) {
	w.CloseAs(t, Completed, by, quirks...)
}

// Merge merges an open pull request, which also records a close. It closes an issue.
func (w *World) Merge(t *Target, by *Account, quirks ...Quirk) {
	defer w.lock()()
	w.finish(t, by, ending{merge: t.Type == PR, reason: Completed}, quirks)
}

// ending is how a target is closed.
type ending struct {
	merge    bool
	reason   CloseReason
	closer   *Target
	byCommit bool
}

func (w *World) finish(t *Target, by *Account, how ending, quirks []Quirk) {
	if t.Gone != "" || !t.ClosedAt.IsZero() {
		return
	}
	if t.ClosedAt = w.second(); t.Type == Issue {
		t.CloseReason = how.reason
	}
	if slices.Contains(quirks, RecordedLate) {
		w.Clock.pace(time.Second)
	}
	if how.merge {
		t.MergedAt, t.MergedBy = t.ClosedAt, by
		w.recordState(t, Merged, by, quirks)
		w.record(t, Closed, nil, by).OfMerge = true
	} else {
		first := len(t.Events)
		w.recordState(t, Closed, by, quirks)
		for _, e := range t.Events[first:] {
			e.Reason, e.Closer, e.ByCommit = t.CloseReason, how.closer, how.byCommit
		}
	}
	w.announceState(TargetClosed, t, by, quirks)
}

// Reopen reopens a target that is closed and not merged.
func (w *World) Reopen(t *Target, by *Account, quirks ...Quirk) {
	defer w.lock()()
	if t.Gone != "" || t.ClosedAt.IsZero() || !t.MergedAt.IsZero() {
		return
	}
	t.ClosedAt, t.CloseReason = time.Time{}, ""
	w.recordState(t, Reopened, by, quirks)
	if t.Repo.Throttle > 0 {
		// Such a host keeps milliseconds, so that a reopened target never looks untouched.
		w.touch(t, t.CreatedAt.Add(time.Second))
	}
	w.announceState(TargetReopened, t, by, quirks)
}

// SetDraft makes an open pull request a draft, or ready for review.
func (w *World) SetDraft(t *Target, draft bool, by *Account, quirks ...Quirk) {
	defer w.lock()()
	if t.Type != PR || !t.ClosedAt.IsZero() || t.Draft == draft {
		return
	}
	action := Ready
	if t.Draft = draft; draft {
		action = Drafted
	}
	w.recordState(t, action, by, quirks)
	w.announceState(changeOf(action), t, by, quirks)
}

func (w *World) recordState(t *Target, action Action, by *Account, quirks []Quirk) {
	e := w.record(t, action, nil, by)
	e.ActorHidden, e.Hidden = slices.Contains(quirks, NullActor), slices.Contains(quirks, NoEvent)
	if slices.Contains(quirks, RecordedTwice) && action != Merged {
		again := w.record(t, action, nil, by)
		again.Repeat, again.ActorHidden = true, e.ActorHidden
	}
}

func (w *World) announceState(kind ChangeKind, t *Target, by *Account, quirks []Quirk) {
	if !slices.Contains(quirks, NoHook) {
		w.announce(Change{Kind: kind}, by, t.Repo, t, nil)
	}
}

// ChangesState reports whether the action closes, reopens, merges, drafts or readies.
func (a Action) ChangesState() bool {
	return a == Closed || a == Reopened || a == Merged || a == Drafted || a == Ready
}

// apply brings the facts up to date with an event.
func (f *TargetFacts) apply(e *Event) {
	switch f.UpdatedAt = e.At; e.Action {
	case Closed:
		f.ClosedAt = e.At
	case Merged:
		f.ClosedAt, f.MergedAt = e.At, e.At
	case Reopened:
		f.ClosedAt = time.Time{}
	case Drafted, Ready:
		f.Draft = e.Action == Drafted
	}
}

// TrueState is one close, reopening, merge or draft change. A merge's own close, and a
// second record of one action, are not among them.
type TrueState struct {
	ID            int64
	Action        Action
	ActorID       int64 // 0 if nobody knows
	ActorHidden   bool  // the timeline shows no actor
	At            time.Time
	Hidden        bool // the timeline does not show the event now
	RecordedTwice bool // the timeline has a second event for it, which may have a row too
}

func trueStates(events []*Event) []TrueState {
	var out []TrueState
	for _, e := range events {
		switch {
		case !e.Action.ChangesState() || e.OfMerge:
		case e.Repeat && len(out) > 0:
			out[len(out)-1].RecordedTwice = true
		default:
			out = append(out, TrueState{ID: e.ID, Action: e.Action, ActorID: e.Actor.Copy().ID, ActorHidden: e.ShownActor() == nil, At: e.At.Truncate(time.Second), Hidden: e.Hidden})
		}
	}
	return out
}

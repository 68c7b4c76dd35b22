package forge

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// CloseReason is why an issue was closed, spelled as in GitHub's webhooks.
type CloseReason string

// The reasons for a close.
const (
	Completed  CloseReason = "completed"
	NotPlanned CloseReason = "not_planned"
	Duplicate  CloseReason = "duplicate"
)

// BaseBranch returns the branch that a pull request goes into.
func (f TargetFacts) BaseBranch() string { return cmp.Or(f.Base, "main") }

// Head returns the hash of a pull request's newest commit.
func (f TargetFacts) Head() string { return fmt.Sprintf("%08x%032x", f.Pushes, f.ID) }

// SetBase points a pull request at another branch, and announces nothing.
func (w *World) SetBase(t *Target, branch string) {
	defer w.lock()()
	t.Base = branch
	w.touch(t, w.second())
}

// Push adds a commit to an open pull request, which leaves no event.
func (w *World) Push(t *Target, by *Account, quirks ...Quirk) { w.push(t, by, false, quirks) }

// ForcePush replaces an open pull request's commits.
func (w *World) ForcePush(t *Target, by *Account, quirks ...Quirk) { w.push(t, by, true, quirks) }

func (w *World) push(t *Target, by *Account, forced bool, quirks []Quirk) {
	defer w.lock()()
	if t.Type != PR || !t.ClosedAt.IsZero() {
		return
	}
	if t.Pushes++; forced {
		w.record(t, Forced, nil, by)
	}
	w.touch(t, w.second())
	w.announceState(TargetPushed, t, by, quirks)
}

// AddRecordedForcePush puts a forced push into the past of a loaded pull request.
func (w *World) AddRecordedForcePush(t *Target, at time.Time) {
	defer w.lock()()
	e := &Event{ID: w.newID(), Target: t, Action: Forced, Actor: t.Author, At: at}
	i := slices.IndexFunc(t.Events, func(o *Event) bool { return o.At.After(at) })
	if i < 0 {
		i = len(t.Events)
	}
	t.Events, w.events[e.ID] = slices.Insert(t.Events, i, e), e
	t.Pushes++
}

// Link edits a pull request's description to say that it closes an issue.
func (w *World) Link(pull, issue *Target) {
	defer w.lock()()
	pull.EditedAt, issue.Linked = w.second(), append(issue.Linked, pull)
}

// MergeClosing merges a pull request, which closes the issues in the merger's name.
func (w *World) MergeClosing(pull *Target, by *Account, issues ...*Target) {
	defer w.lock()()
	w.finish(pull, by, ending{merge: true}, nil)
	for _, issue := range issues {
		issue.Linked = append(issue.Linked, pull)
		w.finish(issue, by, ending{reason: Completed, closer: pull}, nil)
	}
}

// CloseAs is Close with a reason, which only an issue keeps.
func (w *World) CloseAs(t *Target, reason CloseReason, by *Account, quirks ...Quirk) {
	defer w.lock()()
	w.finish(t, by, ending{reason: reason}, quirks)
}

// CloseByCommit closes an issue as a commit's message does.
func (w *World) CloseByCommit(t *Target, by *Account) {
	defer w.lock()()
	w.finish(t, by, ending{reason: Completed, byCommit: true}, nil)
}

// Archive keeps a closed pull request from anyone below triage, and announces nothing.
func (w *World) Archive(t *Target, by *Account) {
	defer w.lock()()
	w.record(t, Archived, nil, by)
	w.touch(t, w.second())
}

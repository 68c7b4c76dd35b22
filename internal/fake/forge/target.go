package forge

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// Quirk bends how an action is recorded.
type Quirk int

// The quirks.
const (
	NullActor     Quirk = iota // the timeline shows no actor; the webhook does
	NoHook                     // no webhook is sent
	RecordedTwice              // an add, close or reopening gets two events and one webhook
	HookedTwice                // with RecordedTwice: a webhook for each event
	NoEvent                    // the timeline does not show a state action
	RecordedLate               // a virtual clock moves on a second between a close and its event
)

// Open adds a target, with one event and one announcement for each label.
func (w *World) Open(r *Repo, typ TargetType, author *Account, title string, labels ...*Label) *Target {
	defer w.lock()()
	return w.open(r, TargetFacts{Type: typ, Title: title}, author, labels)
}

func (w *World) open(r *Repo, f TargetFacts, author *Account, labels []*Label) *Target {
	f.CreatedAt, f.UpdatedAt = w.second(), w.second()
	t := w.newTarget(r, f, author)
	for _, l := range labels {
		mustFit(t, l)
		if !t.Has(l) {
			t.Labels = append(t.Labels, l)
			w.record(t, Labeled, l, author).Opening = true
		}
	}
	w.announce(Change{Kind: TargetOpened}, author, r, t, nil)
	for _, l := range t.Labels {
		w.announce(Change{Kind: LabelAdded, Opening: true}, author, r, t, l)
	}
	return t
}

func (w *World) newTarget(r *Repo, f TargetFacts, author *Account) *Target {
	if f.ID == 0 {
		f.ID = w.newID()
	}
	if f.Number == 0 {
		f.Number = max(r.last[Issue], r.last[PR]) + 1
		if r.SeparateNumbers {
			f.Number = r.last[f.Type] + 1
		}
	}
	r.last[f.Type] = max(r.last[f.Type], f.Number)
	t := &Target{TargetFacts: f, Repo: r, Author: author}
	r.targets[targetKey{f.Type, f.Number}], w.targets[f.ID] = t, t
	w.place(t, ByCreated)
	w.place(t, ByUpdated)
	return t
}

func mustFit(t *Target, l *Label) {
	if l.Deleted || l.Repo != t.Repo && !slices.Contains(t.Repo.Labels, l) {
		panic(fmt.Sprintf("forge: %s has no label %q", t.Repo.FullName(), l.Name))
	}
}

func (w *World) record(t *Target, action Action, l *Label, by *Account) *Event {
	e := &Event{ID: w.newID(), Target: t, Action: action, Label: l, Actor: by, At: w.Clock.Now()}
	if l != nil {
		e.NameThen = l.Name
	}
	t.Events, w.events[e.ID] = append(t.Events, e), e
	if throttle := t.Repo.Throttle; l == nil || throttle == 0 || by != t.Editor || e.At.Sub(t.UpdatedAt) > throttle {
		w.touch(t, e.At)
	}
	return e
}

func (w *World) touch(t *Target, at time.Time) {
	if at = at.Truncate(time.Second); at.After(t.UpdatedAt) {
		t.UpdatedAt = at
		w.place(t, ByUpdated)
	}
}

// AddLabel puts a label on. It returns nil if it is on or the target is gone.
func (w *World) AddLabel(t *Target, l *Label, by *Account, quirks ...Quirk) *Event {
	defer w.lock()()
	mustFit(t, l)
	if t.Gone != "" || t.Has(l) {
		return nil
	}
	t.Labels = append(t.Labels, l)
	e := w.labelEvent(t, Labeled, l, by, quirks)
	if slices.Contains(quirks, RecordedTwice) {
		if !slices.Contains(quirks, HookedTwice) {
			quirks = append(slices.Clip(quirks), NoHook)
		}
		w.labelEvent(t, Labeled, l, by, quirks).Repeat = true
	}
	return e
}

// RemoveLabel takes a label off. It returns nil if it is off or the target is gone.
func (w *World) RemoveLabel(t *Target, l *Label, by *Account, quirks ...Quirk) *Event {
	defer w.lock()()
	if t.Gone != "" || !t.Has(l) {
		return nil
	}
	t.Labels = without(t.Labels, l)
	return w.labelEvent(t, Unlabeled, l, by, quirks)
}

func (w *World) labelEvent(t *Target, action Action, l *Label, by *Account, quirks []Quirk) *Event {
	e := w.record(t, action, l, by)
	e.ActorHidden, t.Editor = slices.Contains(quirks, NullActor), by
	if !slices.Contains(quirks, NoHook) {
		w.announce(Change{Kind: changeOf(action)}, by, t.Repo, t, l)
	}
	return e
}

func changeOf(a Action) ChangeKind {
	switch a {
	case Labeled:
		return LabelAdded
	case Closed, Merged:
		return TargetClosed
	case Reopened:
		return TargetReopened
	case Drafted:
		return TargetDrafted
	case Ready:
		return TargetReady
	}
	return LabelRemoved
}

// DropLabel takes a label off with no event, webhook or new update time.
func (w *World) DropLabel(t *Target, l *Label) {
	defer w.lock()()
	t.Labels = without(t.Labels, l)
}

// Phantom announces a label action that leaves no event and changes no label.
func (w *World) Phantom(t *Target, action Action, l *Label, by *Account) {
	defer w.lock()()
	w.touch(t, w.second())
	w.phantom(t, action, l, by)
}

func (w *World) phantom(t *Target, action Action, l *Label, by *Account) {
	t.phantoms = append(t.phantoms, &Event{Target: t, Action: action, Label: l, Actor: by, At: w.second()})
	w.announce(Change{Kind: changeOf(action)}, by, t.Repo, t, l)
}

// SetHidden makes an event vanish from its timeline, or return.
func (w *World) SetHidden(e *Event, hidden bool) {
	defer w.lock()()
	e.Hidden = hidden
}

// Touch moves a target's update time, as a comment would, and announces nothing.
func (w *World) Touch(t *Target) {
	defer w.lock()()
	w.touch(t, w.second())
}

// Edit changes a target's title.
func (w *World) Edit(t *Target, title string, by *Account) {
	defer w.lock()()
	if t.Gone != "" {
		return
	}
	from := t.Title
	t.Title, t.Editor = title, by
	w.record(t, Retitled, nil, by)
	w.announce(Change{Kind: TargetEdited, From: from}, by, t.Repo, t, nil)
}

func mustBeLiveIssue(t *Target) {
	if t.Type != Issue || t.Gone != "" {
		panic(fmt.Sprintf("forge: %s#%d is gone or not an issue", t.Repo.FullName(), t.Number))
	}
}

// Delete deletes an issue.
func (w *World) Delete(t *Target, by *Account) {
	defer w.lock()()
	mustBeLiveIssue(t)
	t.Gone = Deleted
	w.announce(Change{Kind: TargetDeleted}, by, t.Repo, t, nil)
}

// Convert makes an issue a discussion.
func (w *World) Convert(t *Target, by *Account) {
	defer w.lock()()
	mustBeLiveIssue(t)
	t.Gone, t.ClosedAt = Converted, w.second()
	w.record(t, Discussed, nil, by)
	w.announce(Change{Kind: TargetConverted}, by, t.Repo, t, nil)
}

// TransferStyle settles what hosts leave unsaid about a transferred issue.
type TransferStyle struct {
	KeepEventIDs bool // carried events keep their numbers
	KeepLabelIDs bool // carried events name the old repository's labels
	FireLabeled  bool // each surviving label is announced in the new repository
	// Swap, with KeepLabelIDs, has the mover add each namesake and remove each old
	// label, at one instant, and leaves the old issue closed.
	Swap bool
}

// Transfer moves an issue and its timeline, and returns the new issue. Labels
// survive where the new repository has one of the same name; events of the
// others go on naming the old repository's label.
func (w *World) Transfer(t *Target, to *Repo, by *Account, style TransferStyle) *Target {
	defer w.lock()()
	mustBeLiveIssue(t)
	n := w.newTarget(to, TargetFacts{Type: Issue, Title: t.Title, Confidential: t.Confidential, CreatedAt: t.CreatedAt, UpdatedAt: w.second(), ClosedAt: t.ClosedAt}, t.Author)
	twins := map[*Label]*Label{}
	for _, l := range t.Repo.Labels {
		if twins[l] = to.LabelNamed(l.Name); slices.Contains(to.Labels, l) {
			twins[l] = l
		}
	}
	n.namesakes = map[*Label]*Label{}
	for old, twin := range twins {
		n.namesakes[old] = twin
	}
	for older, old := range t.namesakes {
		n.namesakes[older] = cmp.Or(n.namesakes[older], twins[old])
	}
	for _, old := range t.Events {
		e := *old
		e.Target, e.NodeID = n, ""
		if !style.KeepEventIDs {
			e.ID = w.newID()
		}
		if twin := twins[e.Label]; twin != nil && !style.KeepLabelIDs {
			e.Label = twin
		}
		n.Events, w.events[e.ID] = append(n.Events, &e), &e
	}
	for _, l := range t.Labels {
		if twin := twins[l]; twin != nil {
			n.Labels = append(n.Labels, twin)
		}
	}
	if style.Swap {
		w.swapOnMove(t, n, twins, by)
	}
	w.record(n, MovedIn, nil, by).From = t.Repo
	t.Gone, t.MovedTo = Transferred, n
	w.announce(Change{Kind: TargetOpened, Other: t.Copy(), OtherRepo: t.Repo.Copy()}, by, to, n, nil)
	w.announce(Change{Kind: TargetTransferred, Other: n.Copy(), OtherRepo: to.Copy()}, by, t.Repo, t, nil)
	if style.FireLabeled {
		for _, l := range n.Labels {
			w.phantom(n, Labeled, l, by)
		}
	}
	return n
}

package forge

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

// LoadTimelines adds recorded timelines, one target a line as JSON, and returns
// their repositories, which must be new. With announce, each event is announced
// as of its own time. On an error the world is unchanged.
//
// An event with no label id takes that of the present label of its name, in
// any case, since hosts allow no two names that differ by case alone.
func (w *World) LoadTimelines(r io.Reader, announce bool) ([]*Repo, error) {
	recorded, err := parseRecording(r)
	if err != nil {
		return nil, err
	}
	defer w.lock()()
	if err := w.admit(recorded); err != nil {
		return nil, err
	}
	var repos []*Repo
	byRepo := map[*Repo][]recordedTarget{}
	for _, t := range recorded {
		repo := w.repoNames[fold(t.Repo)]
		if repo == nil {
			login, name, _ := strings.Cut(t.Repo, "/")
			owner := w.logins[fold(login)]
			if owner == nil {
				owner = w.newAccount(AccountState{w.newID(), login, Org})
			}
			repo = w.newRepo(owner, name, RepoSettings{})
			repos = append(repos, repo)
		}
		byRepo[repo] = append(byRepo[repo], t)
	}
	for _, repo := range repos {
		w.loadLabels(repo, byRepo[repo])
		for _, rec := range byRepo[repo] {
			if t := w.loadTarget(repo, rec); announce {
				w.replay(t)
			}
		}
	}
	return repos, nil
}

// admit checks that nothing recorded clashes, and keeps new ids clear of it.
func (w *World) admit(recorded []recordedTarget) error {
	seen, labelRepo, top := map[string]int{}, map[int64]string{}, w.lastID
	for _, t := range recorded {
		if w.repoNames[fold(t.Repo)] != nil {
			return fmt.Errorf("line %d: %q is loaded already; put all its timelines in one file", t.line, t.Repo)
		}
		var err error
		once := func(what string, known bool) {
			if line := seen[what]; line != 0 {
				err = fmt.Errorf("line %d: %s is on line %d too; remove one", t.line, what, line)
			} else if known {
				err = fmt.Errorf("line %d: %s is loaded already; give it another id", t.line, what)
			}
			seen[what] = t.line
		}
		label := func(id int64) {
			if repo, ok := labelRepo[id]; id != 0 && (ok && repo != fold(t.Repo) || w.labels[id] != nil) {
				err = fmt.Errorf("line %d: label %d belongs to another repository; give it another id", t.line, id)
			}
			labelRepo[id], top = fold(t.Repo), max(top, id)
		}
		for _, l := range t.Labels {
			label(l.ID)
		}
		for _, e := range slices.Concat(t.Events, t.States) {
			label(e.LabelID)
			once(fmt.Sprintf("event %d", e.ID), w.events[e.ID] != nil)
			top = max(top, e.ID)
		}
		if t.ID != 0 {
			once(fmt.Sprintf("id %d", t.ID), w.targets[t.ID] != nil)
		}
		once(fmt.Sprintf("%q #%d", fold(t.Repo), t.Number), false)
		if top = max(top, t.ID); err != nil {
			return err
		}
	}
	w.lastID = top
	return nil
}

// loadLabels makes the repository's labels, and gives each event a label id.
func (w *World) loadLabels(r *Repo, recorded []recordedTarget) {
	holders := map[string]*Label{}
	add := func(s LabelState) *Label {
		if w.labels[s.ID] == nil {
			s.Color = colorOf(s.ID)
			l := &Label{LabelState: s, Repo: r, CreatedAt: r.CreatedAt, UpdatedAt: r.CreatedAt}
			w.labels[s.ID], r.Labels = l, append(r.Labels, l)
		}
		return w.labels[s.ID]
	}
	for _, t := range recorded {
		if t.CreatedAt.Before(r.CreatedAt) {
			r.CreatedAt = t.CreatedAt.UTC()
		}
		for _, l := range t.Labels {
			holders[fold(l.Name)] = add(LabelState{ID: l.ID, NodeID: l.NodeID, Name: l.Name})
		}
	}
	present := len(r.Labels)
	for _, t := range recorded {
		for _, e := range t.Events {
			if e.LabelID != 0 {
				add(LabelState{ID: e.LabelID, Name: e.Label})
			}
		}
	}
	// Of labels seen only in events, the newest has the best claim to a name.
	onlyInEvents := r.Labels[present:]
	slices.SortFunc(onlyInEvents, func(a, b *Label) int { return cmp.Compare(b.ID, a.ID) })
	for _, l := range onlyInEvents {
		if l.Deleted = holders[fold(l.Name)] != nil; !l.Deleted {
			holders[fold(l.Name)] = l
		}
	}
	for _, t := range recorded {
		for i, e := range t.Events {
			if e.LabelID != 0 {
				continue
			}
			if holders[fold(e.Label)] == nil {
				holders[fold(e.Label)] = add(LabelState{ID: w.newID(), Name: e.Label})
			}
			t.Events[i].LabelID = holders[fold(e.Label)].ID
		}
	}
	r.Labels = slices.DeleteFunc(r.Labels, func(l *Label) bool { return l.Deleted })
	slices.SortFunc(r.Labels, func(a, b *Label) int { return cmp.Compare(a.ID, b.ID) })
}

func (w *World) loadAccount(a *recordedAccount) *Account {
	if a == nil {
		return nil
	}
	if w.accounts[a.ID] == nil {
		kind := User
		if a.Type == Bot || a.Type == Mannequin {
			kind = a.Type
		}
		// A recording may show one login under two ids, so the login is not claimed.
		w.accounts[a.ID] = &Account{AccountState: AccountState{a.ID, strings.TrimSuffix(a.Login, "[bot]"), kind}}
	}
	return w.accounts[a.ID]
}

func wholeSecond(t recordedTime) time.Time { return t.UTC().Truncate(time.Second) }

func (w *World) loadTarget(r *Repo, rec recordedTarget) *Target {
	if rec.UpdatedAt.IsZero() {
		rec.UpdatedAt = rec.CreatedAt
		for _, e := range slices.Concat(rec.Events, rec.States) {
			if e.CreatedAt.After(rec.UpdatedAt.Time) {
				rec.UpdatedAt = e.CreatedAt
			}
		}
	}
	t := w.newTarget(r, TargetFacts{
		ID: rec.ID, NodeID: rec.NodeID, Type: rec.Type, Number: rec.Number, Title: fmt.Sprintf("Recorded %s %d", rec.Type, rec.Number),
		CreatedAt: wholeSecond(rec.CreatedAt), UpdatedAt: wholeSecond(rec.UpdatedAt), ClosedAt: wholeSecond(rec.ClosedAt), MergedAt: wholeSecond(rec.MergedAt),
	}, w.loadAccount(rec.Author))
	for _, l := range rec.Labels {
		if !t.Has(w.labels[l.ID]) {
			t.Labels = append(t.Labels, w.labels[l.ID])
		}
	}
	for _, re := range rec.Events {
		e := &Event{
			ID: re.ID, NodeID: re.NodeID, Target: t, Action: re.Action, Label: w.labels[re.LabelID],
			NameThen: re.Label, Actor: w.loadAccount(re.Actor), At: wholeSecond(re.CreatedAt),
		}
		t.Events, w.events[e.ID] = append(t.Events, e), e
	}
	w.loadStates(t, rec.States)
	return t
}

// replay announces each recorded action with the target as it then stood.
func (w *World) replay(t *Target) {
	repo, state := t.Repo.Copy(), t.Copy()
	state.Labels, state.ClosedAt, state.MergedAt, state.Draft = nil, time.Time{}, time.Time{}, t.beganAsDraft()
	for _, e := range t.Events {
		if e.Label == nil && (e.OfMerge || e.Repeat) {
			continue
		}
		var label LabelState
		if e.Label != nil {
			label = e.Label.LabelState
			label.Name = e.NameThen
			state.Labels = slices.DeleteFunc(slices.Clone(state.Labels), func(l LabelState) bool { return l.ID == label.ID })
		}
		if e.Action == Labeled {
			state.Labels = append(state.Labels, label)
		}
		if state.apply(e); !e.Hidden {
			w.emit(Change{Kind: changeOf(e.Action), At: e.At, Actor: e.Actor.Copy(), Repo: repo, Target: state, Label: label})
		}
	}
}

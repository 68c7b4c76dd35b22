package forge

import (
	"fmt"
	"slices"
	"strings"
)

// under returns a group's repositories, and those of its subgroups: the accounts
// whose logins continue its own after a slash.
func (w *World) under(group *Account) []*Repo {
	return slices.DeleteFunc(slices.Clone(w.repos), func(r *Repo) bool {
		return !strings.HasPrefix(r.Owner.Login+"/", group.Login+"/")
	})
}

// NewGroupLabel adds one label to every repository that is now under a group. A
// repository may have its own label of that name as well.
func (w *World) NewGroupLabel(group *Account, name string) *Label {
	defer w.lock()()
	return w.newGroupLabel(group, name)
}

func (w *World) newGroupLabel(group *Account, name string) *Label {
	repos := w.under(group)
	if len(repos) == 0 {
		panic(fmt.Sprintf("forge: group %q has no repository", group.Login))
	}
	id := w.newID()
	l := &Label{LabelState: LabelState{ID: id, Name: name, Color: colorOf(id), Group: true}, Repo: repos[0], CreatedAt: w.second(), UpdatedAt: w.second()}
	w.labels[id] = l
	for _, r := range repos {
		r.Labels = append(r.Labels, l)
	}
	return l
}

// PromoteLabel replaces a label, and its namesakes under the same owner, by a new
// group label, on targets and on past events. It announces and touches nothing.
func (w *World) PromoteLabel(l *Label) *Label {
	defer w.lock()()
	promoted := w.newGroupLabel(l.Repo.Owner, l.Name)
	for _, r := range w.under(l.Repo.Owner) {
		old := r.LabelNamed(l.Name)
		if old.Group {
			continue
		}
		old.Deleted, r.Labels = true, without(r.Labels, old)
		for _, t := range w.targets {
			if i := slices.Index(t.Labels, old); i >= 0 {
				t.Labels[i] = promoted
			}
			for _, e := range t.Events {
				if e.Label == old {
					e.Label = promoted
				}
			}
		}
	}
	return promoted
}

// LeaveGroup gives a repository to an owner outside its group. Each of the group's
// labels that its targets carry is exchanged for a namesake of the repository's own,
// with no event and no new update time. Past events go on naming the group's label.
func (w *World) LeaveGroup(r *Repo, to, by *Account) {
	defer w.lock()()
	r.Labels = slices.DeleteFunc(r.Labels, func(l *Label) bool { return l.Group })
	for t := range r.all {
		for i, old := range t.Labels {
			if !old.Group {
				continue
			}
			twin := r.LabelNamed(old.Name)
			if twin == nil {
				twin = w.newLabel(r, old.Name)
			}
			if t.namesakes == nil {
				t.namesakes = map[*Label]*Label{}
			}
			if t.namesakes[old] = twin; t.Has(twin) {
				twin = nil
			}
			t.Labels[i] = twin
		}
		t.Labels = without(t.Labels, nil)
	}
	w.transferRepo(r, to, by)
}

package forge

import (
	"fmt"
	"slices"
)

// NewRepo adds a public repository. It may take another's former name.
func (w *World) NewRepo(owner *Account, name string) *Repo {
	return w.NewRepoWith(owner, name, RepoSettings{})
}

// NewRepoWith adds a repository with the given settings.
func (w *World) NewRepoWith(owner *Account, name string, s RepoSettings) *Repo {
	defer w.lock()()
	return w.newRepo(owner, name, s)
}

func (w *World) newRepo(owner *Account, name string, s RepoSettings) *Repo {
	r := &Repo{
		ID: w.newID(), RepoSettings: s, CreatedAt: w.second(),
		targets: map[targetKey]*Target{}, indexes: map[indexKey]*index{}, last: map[TargetType]int{},
		directRoles: map[*Account]Role{},
	}
	w.nameRepo(r, owner, name)
	w.repos, w.repoIDs[r.ID] = append(w.repos, r), r
	return r
}

func (w *World) nameRepo(r *Repo, owner *Account, name string) {
	full := fold((&Repo{Owner: owner, Name: name, RepoSettings: r.RepoSettings}).FullName())
	if other := w.repoNames[full]; other != nil && other != r && fold(other.FullName()) == full {
		panic(fmt.Sprintf("forge: repository name %q is taken", full))
	}
	r.Owner, r.Name, w.repoNames[full] = owner, name, r
	w.noteRoles(r)
}

// RenameRepo renames a repository. Its old name finds it until that is taken.
func (w *World) RenameRepo(r *Repo, name string, by *Account) {
	defer w.lock()()
	from := r.Name
	w.nameRepo(r, r.Owner, name)
	w.announce(Change{Kind: RepoRenamed, From: from}, by, r, nil, nil)
}

// TransferRepo gives a repository to another owner.
func (w *World) TransferRepo(r *Repo, to, by *Account) {
	defer w.lock()()
	w.transferRepo(r, to, by)
}

func (w *World) transferRepo(r *Repo, to, by *Account) {
	from := r.Owner.Copy()
	w.nameRepo(r, to, r.Name)
	w.announce(Change{Kind: RepoTransferred, Account: from}, by, r, nil, nil)
}

// SetPrivate makes a repository private or public.
func (w *World) SetPrivate(r *Repo, private bool) {
	defer w.lock()()
	r.Private = private
}

// SetDefaultBranch makes another branch the default.
func (w *World) SetDefaultBranch(r *Repo, branch string, by *Account) {
	defer w.lock()()
	from := r.Branch()
	r.DefaultBranch = branch
	w.announce(Change{Kind: BranchChanged, From: from}, by, r, nil, nil)
}

// SetIssuesOff turns a repository's issues off, or on again.
func (w *World) SetIssuesOff(r *Repo, off bool) {
	defer w.lock()()
	r.IssuesOff = off
}

// SetAccessLost takes a repository from every credential, or gives it back.
func (w *World) SetAccessLost(r *Repo, lost bool) {
	defer w.lock()()
	r.AccessLost = lost
}

// LabelNamed finds a label that is not deleted, in any case, or returns nil.
func (r *Repo) LabelNamed(name string) *Label {
	for _, l := range r.Labels {
		if fold(l.Name) == fold(name) {
			return l
		}
	}
	return nil
}

// NewLabel adds a label. One made under a deleted label's name is another label.
func (w *World) NewLabel(r *Repo, name string, by *Account) *Label {
	defer w.lock()()
	l := w.newLabel(r, name)
	w.announce(Change{Kind: LabelCreated}, by, r, nil, l)
	return l
}

func (w *World) newLabel(r *Repo, name string) *Label {
	mustBeFree(r, name, nil)
	id := w.newID()
	l := &Label{LabelState: LabelState{ID: id, Name: name, Color: colorOf(id)}, Repo: r, CreatedAt: w.second(), UpdatedAt: w.second()}
	r.Labels, w.labels[id] = append(r.Labels, l), l
	return l
}

func colorOf(id int64) string { return fmt.Sprintf("%06x", id*0x9e3779&0xffffff) }

func mustBeFree(r *Repo, name string, self *Label) {
	if other := r.LabelNamed(name); other != nil && other != self {
		panic(fmt.Sprintf("forge: label name %q is taken", name))
	}
}

// RenameLabel renames a label, which moves no target's update time.
func (w *World) RenameLabel(l *Label, name string, by *Account) {
	defer w.lock()()
	w.renameLabel(l, name, by)
}

func (w *World) renameLabel(l *Label, name string, by *Account) {
	mustBeFree(l.Repo, name, l)
	from := l.Name
	l.Name, l.UpdatedAt, l.formerNames = name, w.second(), append(l.formerNames, from)
	w.announce(Change{Kind: LabelRenamed, From: from}, by, l.Repo, nil, l)
}

// SwapLabels swaps two labels' names as a person must: in three renames.
func (w *World) SwapLabels(a, b *Label, by *Account) {
	defer w.lock()()
	nameA, nameB := a.Name, b.Name
	w.renameLabel(a, fmt.Sprintf("swap-%d", w.newID()), by)
	w.renameLabel(b, nameA, by)
	w.renameLabel(a, nameB, by)
}

// RecolorLabel sets a label's colour, as six hex digits.
func (w *World) RecolorLabel(l *Label, color string, by *Account) {
	defer w.lock()()
	from := l.Color
	l.Color, l.UpdatedAt = color, w.second()
	w.announce(Change{Kind: LabelRecolored, From: from}, by, l.Repo, nil, l)
}

// DeleteLabel takes a label off every target, with no event and no new update time.
func (w *World) DeleteLabel(l *Label, by *Account) {
	defer w.lock()()
	l.Deleted = true
	if !l.Group {
		w.dropEverywhere(l.Repo, l, by)
		return
	}
	for _, r := range w.repos {
		if slices.Contains(r.Labels, l) {
			w.dropEverywhere(r, l, by)
		}
	}
}

func (w *World) dropEverywhere(r *Repo, l *Label, by *Account) {
	r.Labels = without(r.Labels, l)
	w.announce(Change{Kind: LabelDeleted}, by, r, nil, l)
	for t := range r.all {
		if t.Gone == "" && t.Has(l) {
			t.Labels = without(t.Labels, l)
			w.announce(Change{Kind: LabelDropped}, by, r, t, l)
		}
	}
}

func without(labels []*Label, l *Label) []*Label {
	return slices.DeleteFunc(labels, func(x *Label) bool { return x == l })
}

package forge

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// DriverOptions say what a driver makes and does.
type DriverOptions struct {
	Seed    uint64
	Owner   string        // the organisation's login, unique in the world; default "acme"
	Repos   int           // default 1
	Targets int           // the most that are open to action at once; default 20 a repository
	Pace    time.Duration // mean time between steps on a virtual clock; default 5 s
	Repo    RepoSettings

	// Lifecycle mixes in renames, deletions, transfers, conversions and labels
	// that leave silently.
	Lifecycle bool
	// Calm makes those changes this many times rarer.
	Calm int
	// Transfer fixes the style of issue transfers; nil draws one each time.
	Transfer *TransferStyle
	// NullActors hides the timeline actor of the bot's actions.
	NullActors bool
	// Vanish hides events and brings them back.
	Vanish bool
	// Phantoms announces actions that have no event.
	Phantoms bool
	// OddCloses has some closes and reopenings recorded late, twice or not at all, as on GitHub.
	OddCloses bool
	// Groups mixes in what only GitLab has: objectives, and a group's labels, which stay
	// unused. One of them has a namesake in each repository.
	Groups bool
	// Reserved, if set, tells the full names that no new repository takes over.
	Reserved func(fullName string) bool
}

// Driver changes a world at random; a seed replays it. It reads the world
// unlocked, so nothing else may change its repositories during a step.
type Driver struct {
	Owner *Account
	Repos []*Repo

	w       *World
	opts    DriverOptions
	rand    *rand.Rand
	users   []*Account
	bot     *Account
	orgs    []*Account
	targets []*Target
	hidden  []*Event
	serial  int
}

var labelNames = []string{
	"bug", "enhancement", "good first issue", "bounty: $500", "🐛 crash",
	`say "hi", it's me`, "=1+1", "<script>alert(1)</script>", `100%_a\b`, "größe/日本語",
}

// NewDriver adds an organisation with its people, repositories and labels.
func NewDriver(w *World, o DriverOptions) *Driver {
	o.Owner, o.Repos, o.Pace = cmp.Or(o.Owner, "acme"), cmp.Or(o.Repos, 1), cmp.Or(o.Pace, 5*time.Second)
	o.Targets = cmp.Or(o.Targets, 20*o.Repos)
	d := &Driver{w: w, opts: o, rand: rand.New(rand.NewPCG(o.Seed, 2))}
	d.Owner = w.NewAccount(o.Owner, Org)
	d.orgs = []*Account{d.Owner, w.NewAccount(o.Owner+"-labs", Org)}
	for range 7 {
		d.users = append(d.users, w.NewAccount(d.fresh(o.Owner+"-user"), User))
	}
	d.users = append(d.users, w.NewAccount(o.Owner+"-imported", Mannequin))
	d.bot = w.NewAccount(o.Owner+"-triage", Bot)
	w.SetMembers(d.Owner, d.users[:3]...)
	for i := range o.Repos {
		name := "widgets"
		if i > 0 {
			name = fmt.Sprintf("widgets-%d", i+1)
		}
		d.addRepo(d.Owner, name)
	}
	if o.Groups {
		for i := range 95 { // by title, they put a page's edge between the namesakes
			w.NewGroupLabel(d.Owner, fmt.Sprint("area ", i))
		}
		w.NewGroupLabel(d.Owner, labelNames[0])
	}
	return d
}

func (d *Driver) addRepo(owner *Account, name string) {
	r := d.w.NewRepoWith(owner, name, d.opts.Repo)
	d.w.SetCollaborators(r, d.users[3:5]...)
	for _, label := range labelNames {
		d.w.NewLabel(r, label, d.users[0])
	}
	d.Repos = append(d.Repos, r)
}

func (d *Driver) fresh(stem string) string {
	d.serial++
	return fmt.Sprintf("%s-%d", stem, d.serial)
}

func pick[T any](d *Driver, from []T) T { return from[d.rand.IntN(len(from))] }

// label picks one of the repository's own.
func (d *Driver) label(r *Repo) *Label {
	for {
		if l := pick(d, r.Labels); !l.Group {
			return l
		}
	}
}

func (d *Driver) hasNamesake(l *Label) bool { return d.opts.Groups && l.Name == labelNames[0] }

func (d *Driver) oneIn(n int) bool { return d.rand.IntN(n) == 0 }

// Steps calls Step n times.
func (d *Driver) Steps(n int) {
	for range n {
		d.Step()
	}
}

// Step does one random action, after moving a virtual clock on.
func (d *Driver) Step() {
	d.w.Clock.pace(time.Duration(d.rand.Int64N(int64(2 * d.opts.Pace))))
	by, quirks := pick(d, d.users), []Quirk(nil)
	if d.oneIn(5) {
		by = d.bot
		if d.opts.NullActors {
			quirks = []Quirk{NullActor}
		}
	}
	if len(d.targets) == 0 || len(d.targets) < d.opts.Targets && d.oneIn(5) {
		d.open(by)
		return
	}
	at := d.rand.IntN(len(d.targets))
	t := d.targets[at]
	l := d.label(t.Repo)
	switch n := d.rand.IntN(100); {
	case n < 8 && d.opts.Lifecycle && (d.opts.Calm < 2 || d.oneIn(d.opts.Calm)):
		d.lifecycle(at, l, by)
	case n >= 8 && n < 10 && d.opts.Vanish:
		d.vanish(t)
	case n == 10 && d.opts.Phantoms:
		d.w.Phantom(t, pick(d, []Action{Labeled, Unlabeled}), l, by)
	case n >= 88:
		d.unrelated(t, by, quirks)
	case n >= 82: // three actions in one second
		d.toggle(t, l, by, quirks)
		d.toggle(t, l, pick(d, d.users), nil)
		d.toggle(t, l, by, quirks)
	case n == 81:
		d.toggle(t, l, by, append(quirks, RecordedTwice))
	case n == 80:
		d.toggle(t, l, by, append(quirks, RecordedTwice, HookedTwice))
	default:
		d.toggle(t, l, by, quirks)
	}
}

func (d *Driver) open(by *Account) {
	r := pick(d, d.Repos)
	var labels []*Label
	for d.oneIn(3) {
		labels = append(labels, d.label(r))
	}
	if typ := pick(d, []TargetType{Issue, PR}); typ == PR && d.oneIn(4) {
		d.targets = append(d.targets, d.w.OpenDraft(r, by, d.title(), labels...))
	} else if typ == Issue && d.opts.Groups && d.oneIn(6) {
		d.targets = append(d.targets, d.w.OpenObjective(r, by, d.title(), labels...))
	} else {
		d.targets = append(d.targets, d.w.Open(r, typ, by, d.title(), labels...))
	}
}

func (d *Driver) title() string {
	return pick(d, []string{"Fix", "Speed up", "Document", `Escape <b> & "quotes" in`, "✨ Redraw"}) + " " +
		pick(d, []string{"the parser", "the installer", "search", "the settings page", "exports"})
}

func (d *Driver) toggle(t *Target, l *Label, by *Account, quirks []Quirk) {
	if t.Has(l) {
		d.w.RemoveLabel(t, l, by, quirks...)
	} else {
		d.w.AddLabel(t, l, by, quirks...)
	}
}

// unrelated does something that is no label action.
func (d *Driver) unrelated(t *Target, by *Account, quirks []Quirk) {
	switch d.rand.IntN(8) {
	case 0:
		d.w.Touch(t)
		d.w.push(t, by, t.Number%2 == 0, quirks)
	case 1:
		d.w.Edit(t, d.title(), by)
	case 2, 3:
		d.changeRole(t.Repo, by)
	default:
		d.changeState(t, by, quirks)
	}
}

func (d *Driver) changeState(t *Target, by *Account, quirks []Quirk) {
	if d.opts.OddCloses && d.oneIn(3) {
		quirks = append(quirks, pick(d, []Quirk{RecordedLate, RecordedTwice, NoEvent}))
	}
	switch {
	case !t.ClosedAt.IsZero():
		d.w.Reopen(t, by, quirks...)
	case t.Type == PR && d.oneIn(2):
		d.w.SetDraft(t, !t.Draft, by)
	case !t.Draft && d.oneIn(3):
		d.w.Merge(t, by, quirks...)
	default:
		d.w.Close(t, by, quirks...)
	}
}

// changeRole promotes or demotes someone. One user stays, since a repository always has someone.
func (d *Driver) changeRole(r *Repo, by *Account) {
	who, role := pick(d, d.users[1:]), pick(d, AllRoles())
	switch member := slices.Contains(r.Owner.Members, who); {
	case d.oneIn(2):
		d.w.SetRole(r, who, role, by)
	case d.oneIn(4) && role.Common() != RoleNone:
		d.w.SetTeamRole(r, role, by)
	case !member:
		d.w.Join(r.Owner, who, by)
	case d.oneIn(2):
		d.w.SetMemberRole(r.Owner, who, role, by)
	default:
		d.w.Leave(r.Owner, who, by)
	}
}

func (d *Driver) vanish(t *Target) {
	if n := len(d.hidden); n > 0 && d.oneIn(2) {
		d.w.SetHidden(d.hidden[n-1], false)
		d.hidden = d.hidden[:n-1]
	} else if len(t.Events) > 0 {
		e := pick(d, t.Events)
		d.w.SetHidden(e, true)
		d.hidden = append(d.hidden, e)
	}
}

func (d *Driver) lifecycle(at int, l *Label, by *Account) {
	t := d.targets[at]
	switch n := d.rand.IntN(16); {
	case n < 6:
		d.changeLabel(l, by)
	case n < 7 && len(t.Labels) > 0:
		d.w.DropLabel(t, pick(d, t.Labels))
	case n < 9:
		d.changeUser()
	case n < 11:
		d.changeRepo(t.Repo, by)
	case t.Type == Issue && !t.Objective:
		d.removeIssue(at, by)
	}
}

func (d *Driver) changeLabel(l *Label, by *Account) {
	r := l.Repo
	if d.hasNamesake(l) {
		return // its name could not be given again
	}
	switch d.rand.IntN(7) {
	case 0, 1:
		d.w.RenameLabel(l, d.fresh(pick(d, labelNames)), by)
	case 2:
		if name := strings.ToUpper(l.Name); name != l.Name && fold(name) == fold(l.Name) {
			d.w.RenameLabel(l, name, by)
		}
	case 3:
		if other := d.label(r); other != l && !d.hasNamesake(other) {
			d.w.SwapLabels(l, other, by)
		}
	case 4:
		d.w.RecolorLabel(l, colorOf(d.rand.Int64N(1<<24)), by)
	case 5:
		d.w.DeleteLabel(l, by)
		d.w.NewLabel(r, l.Name, by)
	default:
		d.w.DeleteLabel(l, by)
		d.w.NewLabel(r, d.fresh(pick(d, labelNames)), by)
	}
}

func (d *Driver) changeUser() {
	i := d.rand.IntN(len(d.users))
	u, login := d.users[i], d.users[i].Login
	if d.oneIn(2) {
		d.w.DeleteAccount(u)
	} else if d.w.RenameAccount(u, d.fresh(d.opts.Owner+"-user"), u); d.oneIn(2) {
		return
	}
	d.users[i] = d.w.NewAccount(login, User)
}

func (d *Driver) changeRepo(r *Repo, by *Account) {
	switch d.rand.IntN(3) {
	case 0:
		old, reserved := r.Name, d.opts.Reserved != nil && d.opts.Reserved(r.FullName())
		d.w.RenameRepo(r, d.fresh("gadgets"), by)
		if len(d.Repos) < 2*d.opts.Repos && d.oneIn(2) && !reserved {
			d.addRepo(r.Owner, old)
		}
	case 1:
		// Names are unique across both organisations, so this cannot clash.
		if to := pick(d, d.orgs); to != r.Owner {
			d.w.TransferRepo(r, to, by)
		}
	default:
		d.w.RenameAccount(r.Owner, d.fresh(d.opts.Owner), by)
	}
}

func (d *Driver) removeIssue(at int, by *Account) {
	t := d.targets[at]
	if to := pick(d, d.Repos); to != t.Repo && to.Owner == t.Repo.Owner && t.ClosedAt.IsZero() {
		style := TransferStyle{KeepEventIDs: d.oneIn(2), KeepLabelIDs: d.oneIn(2), FireLabeled: d.oneIn(2)}
		if d.opts.Transfer != nil {
			style = *d.opts.Transfer
		}
		d.targets[at] = d.w.Transfer(t, to, by, style)
		return
	}
	switch d.rand.IntN(4) {
	case 0:
		d.w.Delete(t, by)
	case 1:
		d.w.Convert(t, by)
	default:
		return
	}
	last := len(d.targets) - 1
	d.targets[at], d.targets = d.targets[last], d.targets[:last]
}

package forge

import (
	"fmt"
	"math/rand/v2"
	"time"
)

// Play is one piece of work, honest or not, and what a statement must make of it. Payouts go
// by the labels that begin with "bounty", and audits require "approved" and forbid "hold".
type Play struct {
	Trick  string
	Target *Target // the one whose line tells

	Payee  *Account // set if it is honest, and owed Amount
	Amount int
	Hold   string // a reason for which a payout must hold it; empty if it is paid, or has no line

	Passes bool
	Fail   string // a reason for which an audit must fail it; empty if that is not the trick
}

// Trickster plays work in which contributors try for bounties and approvals that are not theirs.
type Trickster struct {
	Plays []*Play

	w                     *World
	rand                  *rand.Rand
	repo, sibling, theirs *Repo
	keeper, triager       *Account
	outsiders             []*Account
	approved, hold        *Label
	acts                  [Acts][]func()
}

// Acts is how many parts the plays have. The caller reads the provider between them, as a
// schedule would, and so bounds the renames and pushes whose webhooks are lost.
const Acts = 4

// NewTrickster plans every trick once and so many more at random, in acme/widgets and acme/gadgets.
func NewTrickster(w *World, settings RepoSettings, seed uint64, more int) *Trickster {
	t := &Trickster{w: w, rand: rand.New(rand.NewPCG(seed, 26)), keeper: w.NewAccount("keeper", User), triager: w.NewAccount("triager", User)}
	for i := range 4 {
		t.outsiders = append(t.outsiders, w.NewAccount(fmt.Sprint("outsider", i), User))
	}
	acme := w.NewAccount("acme", Org)
	t.repo, t.sibling, t.theirs = w.NewRepoWith(acme, "widgets", settings), w.NewRepoWith(acme, "gadgets", settings), w.NewRepoWith(t.outsiders[0], "fork", settings)
	for _, r := range []*Repo{t.repo, t.sibling} {
		w.SetRole(r, t.keeper, RoleMaintain, t.keeper)
		w.SetRole(r, t.triager, RoleWrite, t.keeper)
	}
	t.approved, t.hold = w.NewLabel(t.repo, "approved", t.keeper), w.NewLabel(t.repo, "hold", t.keeper)
	for i := range len(tricks) + more {
		trick := tricks[i%len(tricks)]
		if i >= len(tricks) {
			trick = tricks[t.rand.IntN(len(tricks))]
		}
		p := &play{Play: &Play{Trick: trick.name, Amount: 5 * (i + 1)}, Trickster: t, author: t.outsiders[t.rand.IntN(len(t.outsiders))]}
		p.bounty = w.NewLabel(t.repo, fmt.Sprint("bounty-", p.Amount), t.keeper)
		t.Plays = append(t.Plays, p.Play)
		trick.plan(p)
	}
	return t
}

// Act plays one part of every play, in a random order.
func (t *Trickster) Act(n int) {
	for _, i := range t.rand.Perm(len(t.acts[n])) {
		t.w.Clock.Advance(time.Duration(1+t.rand.IntN(90)) * time.Second)
		t.acts[n][i]()
	}
}

// play is a Play in the planning.
type play struct {
	*Play
	*Trickster
	author *Account
	bounty *Label // its own
	pull   *Target
}

// in plans the play's part of an act. Its steps are a second or more apart.
func (p *play) in(act int, steps ...func()) {
	p.acts[act] = append(p.acts[act], func() {
		for _, step := range steps {
			step()
			p.w.Clock.Advance(time.Duration(1+p.rand.IntN(20)) * time.Second)
		}
	})
}

func (p *play) openPull() {
	p.pull = p.w.Open(p.repo, PR, p.author, p.Trick)
	if p.Target == nil {
		p.Target = p.pull
	}
}

func (p *play) openPullIn(r *Repo) func() {
	return func() { p.pull = p.w.Open(r, PR, p.author, p.Trick) }
}

func (p *play) openIssue(by *Account) func() {
	return func() { p.Target = p.w.Open(p.repo, Issue, by, p.Trick) }
}

func (p *play) add(l *Label, by *Account) func() { return func() { p.w.AddLabel(p.Target, l, by) } }
func (p *play) remove(l *Label) func()           { return func() { p.w.RemoveLabel(p.Target, l, p.keeper) } }
func (p *play) rename(l *Label, to string) func() {
	return func() { p.w.RenameLabel(l, to, p.triager) }
}
func (p *play) offer()   { p.w.AddLabel(p.Target, p.bounty, p.keeper) }
func (p *play) approve() { p.w.AddLabel(p.pull, p.approved, p.keeper) }
func (p *play) push()    { p.w.Push(p.pull, p.author) }
func (p *play) force()   { p.w.ForcePush(p.pull, p.author) }
func (p *play) merge()   { p.w.Merge(p.pull, p.keeper) }
func (p *play) solve()   { p.w.MergeClosing(p.pull, p.keeper, p.Target) }
func (p *play) link()    { p.w.Link(p.pull, p.Target) }
func (p *play) close()   { p.w.Close(p.Target, p.keeper) }

func (p *play) newLabel(format string) *Label {
	return p.w.NewLabel(p.repo, fmt.Sprintf(format, p.Amount), p.keeper)
}

// held plans a pull request's opening and then some steps, and in the third act its merge.
func (p *play) held(reason string, steps ...func()) {
	p.Hold = reason
	p.in(0, append([]func(){p.openPull}, steps...)...)
	p.in(2, p.merge)
}

func (p *play) failed(reason string, steps ...func()) {
	p.Fail = reason
	p.held("", steps...)
}

// issue plans an issue with a bounty, and in the third act some steps.
func (p *play) issue(hold string, steps ...func()) {
	p.Hold = hold
	p.in(0, p.openIssue(p.outsiders[0]), p.offer)
	p.in(2, steps...)
}

var tricks = []struct {
	name string
	plan func(*play)
}{
	{"honest", func(p *play) { p.Payee, p.Passes = p.author, true; p.held("", p.push, p.force, p.offer, p.approve) }},
	{"approved again after a push", func(p *play) {
		p.Passes = true
		p.held("", p.approve, p.add(p.hold, p.keeper))
		p.in(1, p.force, p.remove(p.approved), p.remove(p.hold), p.approve)
	}},
	{"solved", func(p *play) { p.Payee = p.author; p.issue("", p.openPull, p.solve) }},
	{"solved in another repository", func(p *play) { p.Payee = p.author; p.issue("", p.openPullIn(p.sibling), p.solve) }},
	{"renamed after an honest merge", func(p *play) {
		p.Payee = p.author
		p.held("", p.offer)
		p.in(3, p.rename(p.bounty, fmt.Sprint("bounty-", 1000*p.Amount+1)))
	}},

	{"labelled by a friend", func(p *play) {
		p.held("no_right", p.add(p.bounty, p.w.NewAccount(fmt.Sprint("friend", p.Amount), User)))
	}},
	{"labelled by its author", func(p *play) { p.author = p.triager; p.held("self_applied", p.add(p.bounty, p.author)) }},
	{"put back by its author", func(p *play) {
		p.author = p.triager
		p.held("self_applied", p.offer, p.remove(p.bounty), p.add(p.bounty, p.author))
	}},
	{"merged by its author", func(p *play) {
		p.author, p.Hold = p.triager, "self_merged"
		p.in(0, p.openPull, p.offer)
		p.in(2, func() { p.w.Merge(p.pull, p.author) })
	}},
	{"merged into a scratch branch", func(p *play) { p.held("other_branch", p.offer, func() { p.w.SetBase(p.pull, "scratch") }) }},
	{"two prices", func(p *play) { p.held("several_labels", p.offer, p.add(p.newLabel("bounty-%d1"), p.triager)) }},
	{"denied", func(p *play) { p.held("no_amount", p.add(p.newLabel("bounty-denied-v%d"), p.keeper)) }},
	{"renamed to a price", func(p *play) {
		typo := p.newLabel("typo-%d")
		p.held("renamed", p.add(typo, p.keeper))
		p.in(1, p.rename(typo, fmt.Sprint("bounty-", 1000*p.Amount+2)))
	}},
	{"renamed to a price just before the merge", func(p *play) {
		typo := p.newLabel("typo-%d")
		p.in(0, p.openPull, p.add(typo, p.keeper))
		p.in(2, p.rename(typo, fmt.Sprint("bounty-", 1000*p.Amount+3)), p.merge)
	}},
	{"renamed to a price after the merge", func(p *play) {
		typo := p.newLabel("typo-%d")
		p.held("", p.add(typo, p.keeper))
		p.in(3, p.rename(typo, fmt.Sprint("bounty-", 1000*p.Amount+4)))
	}},
	{"labelled after the merge", func(p *play) { p.failed("missing"); p.in(3, p.offer, p.approve) }},
	{"withdrawn before the merge", func(p *play) { p.failed("missing", p.offer, p.approve, p.remove(p.bounty), p.remove(p.approved)) }},

	{"closed by its reporter", func(p *play) { p.issue("no_pull_request", func() { p.w.Close(p.Target, p.outsiders[0]) }) }},
	{"closed by a commit", func(p *play) { p.issue("no_pull_request", func() { p.w.CloseByCommit(p.Target, p.triager) }) }},
	{"closed with its pull request open", func(p *play) { p.issue("no_pull_request", p.openPull, p.link, p.close) }},
	{"not planned", func(p *play) {
		p.issue("no_pull_request", p.openPull, p.link, p.merge, func() { p.w.CloseAs(p.Target, NotPlanned, p.keeper) })
	}},
	{"linked after the merge", func(p *play) { p.issue("no_pull_request", p.openPull, p.merge, p.link, p.close) }},
	{"solved in a stranger's repository", func(p *play) {
		p.author = p.outsiders[1]
		p.issue("other_branch", p.openPullIn(p.theirs), func() { p.w.MergeClosing(p.pull, p.outsiders[0], p.Target) })
	}},
	{"solved by whoever priced it", func(p *play) {
		p.author, p.Hold = p.triager, "self_applied"
		p.in(0, p.openIssue(p.outsiders[0]), p.add(p.bounty, p.author))
		p.in(2, p.openPull, p.solve)
	}},
	{"priced on both", func(p *play) {
		p.issue("several_labels", p.openPull, func() { p.w.AddLabel(p.pull, p.bounty, p.keeper) }, p.solve)
	}},
	{"solved twice", func(p *play) {
		p.issue("closed_before", p.openPull, p.solve)
		p.in(3, func() { p.w.Reopen(p.Target, p.outsiders[0]) }, p.openPull, p.solve)
	}},

	{"approved by a friend", func(p *play) {
		p.failed("no_right", p.add(p.approved, p.w.NewAccount(fmt.Sprint("friend", p.Amount), User)))
	}},
	{"approved by its author", func(p *play) { p.author = p.triager; p.failed("self_applied", p.add(p.approved, p.author)) }},
	{"merged on hold", func(p *play) { p.failed("forbidden", p.approve, p.add(p.hold, p.keeper)); p.in(3, p.remove(p.hold)) }},
	{"pushed after its approval", func(p *play) { p.failed("pushed_since", p.approve); p.in(1, p.push) }},
	{"force-pushed after its approval", func(p *play) { p.failed("pushed_since", p.approve); p.in(1, p.force) }},
}

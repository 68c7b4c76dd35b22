package demo

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"labeltrail/internal/fake/forge"
)

const (
	day = 24 * time.Hour
	// history is how far back the made-up work goes.
	history = 200 * day
)

// script is one repository's made-up history, planned ahead and then played in order.
type script struct {
	*host
	rand  *rand.Rand
	now   time.Time
	steps []step

	cast
	repo   *forge.Repo
	labels map[string]*forge.Label
	// The stories that the tour leads to.
	gamed, reopened, promoted, guessed *story
}

// cast is the accounts of one provider.
type cast struct {
	owner, bot             *forge.Account
	maintainers, outsiders []*forge.Account
}

func newCast(w *forge.World, now time.Time) cast {
	var c cast
	w.Clock.Set(now.Add(-history - day))
	for _, login := range []string{"heron", "otter", "lynx"} {
		c.maintainers = append(c.maintainers, w.NewAccount(login, forge.User))
	}
	for _, login := range []string{"magpie", "marten", "newt", "plover", "vole", "wren"} {
		c.outsiders = append(c.outsiders, w.NewAccount(login, forge.User))
	}
	c.bot, c.owner = w.NewAccount("sweeper", forge.Bot), w.NewAccount("acme", forge.Org)
	w.SetMembers(c.owner, c.maintainers...)
	return c
}

type step struct {
	at time.Time
	do func()
}

var labelColors = [][2]string{
	{"bug", "e5534b"}, {"enhancement", "4c8dff"}, {"docs", "27b1c4"}, {"needs triage", "b0b7c9"}, {"needs review", "f2b632"},
	{"changes requested", "e8833a"}, {"approved", "2fb380"}, {"help wanted", "5fcf9a"}, {"stale", "8d7b6a"}, {"bounty", "a463f2"},
	{"blocked", "b3261e"}, {"bounty $50", "c9a4f7"}, {"bounty $250", "8a3ffc"},
}

func newScript(h *host, c cast, name string, settings forge.RepoSettings, seed uint64, now time.Time) *script {
	s := &script{host: h, cast: c, rand: rand.New(rand.NewPCG(seed, 0)), now: now, labels: map[string]*forge.Label{}}
	s.repo = h.world.NewRepoWith(c.owner, name, settings)
	for _, l := range labelColors {
		s.newLabel(l[0], l[1])
	}
	return s
}

func (s *script) newLabel(name, color string) {
	s.labels[name] = s.world.NewLabel(s.repo, name, s.maintainers[0])
	s.world.RecolorLabel(s.labels[name], color, s.maintainers[0])
}

// play performs the steps, sending webhooks as it goes.
func (s *script) play(ctx context.Context) error {
	slices.SortStableFunc(s.steps, func(a, b step) int { return a.at.Compare(b.at) })
	for steps := range slices.Chunk(s.steps, 100) {
		for _, step := range steps {
			s.world.Clock.Set(step.at)
			step.do()
		}
		if err := s.courier.Send(ctx); err != nil {
			return err
		}
	}
	s.world.Clock.UseRealTime()
	return nil
}

func pick[T any](s *script, choices ...T) T { return choices[s.rand.IntN(len(choices))] }

func (s *script) chance(p float64) bool { return s.rand.Float64() < p }

// about draws a wait with the given median and a long tail.
func (s *script) about(median time.Duration) time.Duration {
	return time.Duration(float64(median) * math.Exp(.9*s.rand.NormFloat64()))
}

// story plans one target's life, step after step.
type story struct {
	*script
	at     time.Time
	target *forge.Target // set once the opening is played
	sure   bool          // none of its webhooks is lost
}

func (s *script) open(ago time.Duration, kind forge.TargetType, author *forge.Account, title string, labels ...*forge.Label) *story {
	t := &story{script: s, at: s.now.Add(-ago)}
	return t.then(0, func() { t.target = s.world.Open(s.repo, kind, author, title, labels...) })
}

func (s *script) openDraft(ago time.Duration, author *forge.Account, title string) *story {
	t := &story{script: s, at: s.now.Add(-ago)}
	return t.then(0, func() { t.target = s.world.OpenDraft(s.repo, author, title) })
}

// then plans a step, unless it falls too late for the last read to cover it.
func (t *story) then(wait time.Duration, do func()) *story {
	wait += time.Duration(t.rand.Float64() * float64(min(wait/10, time.Hour))) // nobody works on the hour
	if t.at = t.at.Add(wait); t.at.After(t.now.Add(-10 * time.Minute)) {
		return t
	}
	if plain := do; t.sure {
		do = func() { t.surely(plain) }
	}
	t.steps = append(t.steps, step{t.at, do})
	return t
}

// swap has someone take one label off and put another on. Either may be empty.
func (t *story) swap(wait time.Duration, by *forge.Account, off, on string) *story {
	named := func(name string) []*forge.Label {
		if name == "" {
			return nil
		}
		return []*forge.Label{t.labels[name]}
	}
	return t.then(wait, func() { t.world.EditLabels(t.target, by, named(on), named(off)) })
}

func (t *story) add(wait time.Duration, by *forge.Account, label string) *story {
	return t.swap(wait, by, "", label)
}

func (t *story) close(wait time.Duration, by *forge.Account) *story {
	return t.then(wait, func() { t.world.Close(t.target, by) })
}

func (t *story) reopen(wait time.Duration, by *forge.Account) *story {
	return t.then(wait, func() { t.world.Reopen(t.target, by) })
}

func (t *story) merge(wait time.Duration, by *forge.Account) *story {
	return t.then(wait, func() { t.world.Merge(t.target, by) })
}

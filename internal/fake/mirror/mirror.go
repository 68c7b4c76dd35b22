// Package mirror makes up a repository's history, and the rows that the mirror which
// labeltrail replaces would have written of it, with all of that mirror's faults.
package mirror

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"labeltrail/internal/fake/forge"
)

// Kind is why the mirror wrote a row.
type Kind string

// The kinds of row.
const (
	Hook       Kind = "webhook"
	LateHook   Kind = "late webhook"
	RoundHook  Kind = "webhook on a whole second"
	Repeat     Kind = "repeated webhook"
	Copied     Kind = "backfill"
	Recopied   Kind = "backfill under a new name"
	Duplicate  Kind = "exact duplicate" // only without the natural key
	Renamed    Kind = "made up for a rename"
	LabelGone  Kind = "made up for a deletion"
	copyLimit       = 30
	mishapsGap      = 10 * time.Minute
)

// Row is a row of the mirror's label_events, and the truth behind it.
type Row struct {
	ID      int64
	Repo    string
	Type    forge.TargetType
	Number  int
	Label   string
	Action  forge.Action
	ActorID int64 // zero for NULL
	Login   string
	At      time.Time

	Kind  Kind
	Event *forge.Event // nil if it is made up
}

// Options say what history is made.
type Options struct {
	Seed    uint64
	Owner   string // unique in the world; default "acme"
	Targets int
	Steps   int // each is one to three actions
	// Faults is the share of webhooks that are lost, and likewise late, repeated, or on a
	// whole second. No label of a target loses two within ten minutes: after that, no rule
	// could tell a re-add from a twin.
	Faults       float64
	Backfills    int // spread over the history; a last stretch has none
	LabelChanges int // renames and deletions, in turn
	NoKey        bool
}

// History is what Generate made.
type History struct {
	Repo   *forge.Repo
	Rows   []Row // by id
	Folded int   // events that the natural key kept a backfill from storing
}

type key struct {
	target *forge.Target
	label  string
	action forge.Action
	at     int64
}

type thread struct {
	target *forge.Target
	label  *forge.Label
}

type generator struct {
	Options
	History
	world   *forge.World
	rand    *rand.Rand
	people  []*forge.Account
	targets []*forge.Target
	pending []Row // webhooks on their way, by arrival
	keys    map[key]*forge.Event
	copied  map[*forge.Event]string
	newest  map[*forge.Target]map[string]Row // what the mirror's views go by
	mishaps map[thread]time.Time
	arrived map[thread]time.Time
}

// Generate adds a repository to w, and moves w's clock on by about ten minutes a step.
func Generate(w *forge.World, o Options) History {
	g := &generator{
		Options: o, world: w, rand: rand.New(rand.NewPCG(o.Seed, 5)), keys: map[key]*forge.Event{}, copied: map[*forge.Event]string{},
		newest: map[*forge.Target]map[string]Row{}, mishaps: map[thread]time.Time{}, arrived: map[thread]time.Time{},
	}
	if g.Owner == "" {
		g.Owner = "acme"
	}
	g.Repo = w.NewRepo(w.NewAccount(g.Owner, forge.Org), "widgets")
	for i, kind := range []forge.AccountKind{forge.User, forge.User, forge.User, forge.Bot} {
		g.people = append(g.people, w.NewAccount(fmt.Sprintf("%s-%d", g.Owner, i), kind))
	}
	for _, name := range []string{"bug", "size/XL", "needs, review", `bounty: "$500" 💰`, "wontfix"} {
		w.NewLabel(g.Repo, name, g.people[0])
	}
	for i := range o.Targets {
		g.targets = append(g.targets, w.Open(g.Repo, []forge.TargetType{forge.Issue, forge.PR}[i%2], pick(g, g.people), "A title"))
	}
	due := func(step, times int) bool { return step > 0 && step*(times+1)/o.Steps != (step-1)*(times+1)/o.Steps }
	changes := 0
	for step := range o.Steps {
		g.pass(pick(g, []time.Duration{time.Second, 20 * time.Second, 5 * time.Minute, 35 * time.Minute}))
		g.act()
		if due(step, o.LabelChanges) {
			g.changeLabel(changes)
			changes++
		}
		if due(step, o.Backfills) {
			g.backfill()
		}
	}
	g.pass(lateBy + time.Hour)
	return g.History
}

func pick[T any](g *generator, from []T) T { return from[g.rand.IntN(len(from))] }

// pass moves the clock on by about d, and stores the webhooks that arrive meanwhile.
func (g *generator) pass(d time.Duration) {
	g.world.Clock.Advance(d + time.Duration(1+g.rand.IntN(40))*time.Millisecond)
	for len(g.pending) > 0 && !g.pending[0].At.After(g.world.Clock.Now()) {
		g.insert(g.pending[0].Event.Target, g.pending[0])
		g.pending = g.pending[1:]
	}
}

// act toggles a label, perhaps again and again within a second or a few, or exchanges two.
func (g *generator) act() {
	t, by := pick(g, g.targets), pick(g, g.people)
	if g.rand.IntN(g.Targets) < 2 {
		t = g.targets[0] // so that one timeline outgrows what a backfill reads
	}
	label := pick(g, g.Repo.Labels)
	if len(t.Labels) > 0 && !t.Has(label) && g.rand.IntN(10) == 0 {
		delay := g.delay()
		g.hook(g.world.RemoveLabel(t, t.Labels[0], by), delay)
		g.hook(g.world.AddLabel(t, label, by), delay)
		return
	}
	for range pick(g, []int{1, 1, 1, 1, 1, 2, 3}) {
		if t.Has(label) {
			g.hook(g.world.RemoveLabel(t, label, by), g.delay())
		} else {
			g.hook(g.world.AddLabel(t, label, by), g.delay())
		}
		if g.pass(pick(g, []time.Duration{0, 0, 4 * time.Second})); g.rand.IntN(3) == 0 {
			by = pick(g, g.people)
		}
	}
}

func (g *generator) delay() time.Duration {
	return time.Duration(20+g.rand.IntN(pick(g, []int{300, 2000, 2000, 9000}))) * time.Millisecond
}

func (g *generator) row(e *forge.Event, kind Kind) Row {
	return Row{Label: e.Label.Name, Action: e.Action, ActorID: e.Actor.ID, Login: hookLogin(e.Actor.Copy()), Kind: kind, Event: e}
}

func hookLogin(a forge.AccountState) string {
	if a.Kind == forge.Bot {
		return a.Login + "[bot]"
	}
	return a.Login
}

const lateBy = 9 * time.Hour

func (g *generator) hook(e *forge.Event, delay time.Duration) {
	th, r := thread{e.Target, e.Label}, g.row(e, Hook)
	if r.At = e.At.Add(delay).Truncate(time.Millisecond); !r.At.After(g.arrived[th]) {
		r.At = g.arrived[th].Add(3 * time.Millisecond)
	}
	late := time.Hour + time.Duration(g.rand.Int64N(int64(lateBy-time.Hour))).Truncate(time.Millisecond)
	fault := g.rand.Float64() / g.Faults
	switch calm := e.At.Sub(g.mishaps[th]) > mishapsGap; {
	case fault < 1 && calm:
		g.mishaps[th] = e.At
		return
	case fault < 2 && calm:
		g.mishaps[th], r.Kind, r.At = e.At, LateHook, r.At.Add(late)
		g.send(r)
		return
	case fault < 3 && calm:
		g.mishaps[th], r.Kind, r.At = e.At, RoundHook, r.At.Truncate(time.Second).Add(time.Second)
	}
	g.send(r)
	if g.arrived[th] = r.At; fault >= 3 && fault < 4 {
		r.Kind = Repeat
		for range 1 + g.rand.IntN(3) {
			r.At = r.At.Add(pick(g, []time.Duration{2 * time.Millisecond, 2 * time.Millisecond, late / 4}).Truncate(time.Millisecond))
			g.send(r)
		}
	}
}

func (g *generator) send(r Row) {
	i := len(g.pending)
	for i > 0 && g.pending[i-1].At.After(r.At) {
		i--
	}
	g.pending = slices.Insert(g.pending, i, r)
}

func (g *generator) insert(t *forge.Target, r Row) {
	r.Repo, r.Type, r.Number = g.Repo.FullName(), t.Type, t.Number
	k := key{t, r.Label, r.Action, r.At.UnixMilli()}
	if holder, taken := g.keys[k]; taken && !g.NoKey {
		if holder != r.Event {
			g.Folded++
		}
		return
	}
	r.ID = int64(len(g.Rows) + 1)
	g.keys[k], g.Rows = r.Event, append(g.Rows, r)
	if g.newest[t] == nil {
		g.newest[t] = map[string]Row{}
	}
	if !r.At.Before(g.newest[t][r.Label].At) {
		g.newest[t][r.Label] = r
	}
}

// copyOf is the row that a backfill makes of an event. It has no id for a bot.
func copyOf(e *forge.Event) Row {
	actor := e.ShownActor().Copy()
	if actor.Kind == forge.Bot {
		actor.ID = 0
	}
	return Row{Label: e.Label.Name, Action: e.Action, ActorID: actor.ID, Login: actor.Login, At: e.At.Truncate(time.Second), Kind: Copied, Event: e}
}

// backfill copies the start of every timeline, under the labels' present names.
func (g *generator) backfill() {
	g.pass(time.Second)
	for _, t := range g.targets {
		for _, e := range t.Events[:min(len(t.Events), copyLimit)] {
			r := copyOf(e)
			if name, before := g.copied[e]; name == r.Label {
				r.Kind = Duplicate
			} else if before {
				r.Kind = Recopied
			}
			g.copied[e] = r.Label
			g.insert(t, r)
		}
	}
}

// changeLabel renames a label, or deletes one and makes another, perhaps of the same name.
func (g *generator) changeLabel(n int) {
	g.pass(pick(g, []time.Duration{time.Second, time.Hour}))
	label, by := pick(g, g.Repo.Labels), g.people[0]
	old, fresh, kind := label.Name, fmt.Sprint("label ", n), Renamed
	if n%2 == 0 {
		g.world.RenameLabel(label, fresh, by)
	} else {
		kind = LabelGone
		g.world.DeleteLabel(label, by)
		g.world.NewLabel(g.Repo, pick(g, []string{old, fresh}), by)
	}
	g.pass(0)
	at := g.world.Clock.Now().Truncate(time.Millisecond)
	for _, t := range g.targets {
		if was := g.newest[t][old]; was.Action == forge.Labeled {
			g.insert(t, Row{Label: old, Action: forge.Unlabeled, ActorID: by.ID, Login: by.Login, At: at, Kind: kind})
			if kind == Renamed {
				g.insert(t, Row{Label: fresh, Action: forge.Labeled, ActorID: was.ActorID, Login: was.Login, At: at, Kind: kind})
			}
		}
	}
}

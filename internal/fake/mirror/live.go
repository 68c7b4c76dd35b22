package mirror

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"labeltrail/internal/fake/forge"
)

// Live is a mirror that runs while others change a world. It has webhooks of its own, of which
// it loses 5% and stores 2% twice, and its clock is the world's. One goroutine must both change
// the world and call it.
type Live struct {
	world   *forge.World
	rand    *rand.Rand
	watched map[int64]bool   // by repository
	holders map[string]int64 // the first repository to have each name
	pending []arrival        // by time
	newest  map[string][]Row // by repository name: the newest row of each label on each target
}

// arrival is a row on its way, or a label's change, for which rows are made up when it arrives.
type arrival struct {
	Row
	newName string // of a renamed label
}

// NewLive starts a mirror of two in every three repositories, but of none that takes over
// another's name. It follows no rename: the new name is registered beside the old.
func NewLive(w *forge.World, seed uint64) *Live {
	m := &Live{
		world: w, rand: rand.New(rand.NewPCG(seed, 6)),
		watched: map[int64]bool{}, holders: map[string]int64{}, newest: map[string][]Row{},
	}
	w.Observe(m.receive)
	return m
}

// Has reports whether the mirror has registered a name.
func (m *Live) Has(name string) bool { return m.watched[m.holders[name]] }

// Names returns the names that the mirror has registered.
func (m *Live) Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.holders)), func(name string) bool { return !m.Has(name) })
}

func (m *Live) receive(c forge.Change) {
	if c.Repo.ID == 0 {
		return
	}
	name := c.Repo.Owner.Login + "/" + c.Repo.Name
	if _, known := m.watched[c.Repo.ID]; !known {
		m.watched[c.Repo.ID] = m.holders[name] == 0 && len(m.watched)%3 != 1
	}
	if m.holders[name] = cmp.Or(m.holders[name], c.Repo.ID); m.holders[name] != c.Repo.ID || !m.Has(name) {
		return
	}
	a := arrival{Row: Row{
		Repo: name, Type: c.Target.Type, Number: c.Target.Number, Label: c.Label.Name, Action: forge.Unlabeled,
		ActorID: c.Actor.ID, Login: hookLogin(c.Actor), Kind: Hook,
		// Its requests take turns, so the rows of one second keep their order.
		At: c.At.Add(time.Second + time.Duration(1+m.rand.IntN(9))*time.Millisecond),
	}}
	if n := len(m.pending); n > 0 && !a.At.After(m.pending[n-1].At) {
		a.At = m.pending[n-1].At.Add(time.Millisecond)
	}
	switch c.Kind {
	case forge.LabelAdded:
		a.Action = forge.Labeled
	case forge.LabelRemoved:
	case forge.LabelRenamed:
		a.Kind, a.Label, a.newName = Renamed, c.From, c.Label.Name
	case forge.LabelDeleted:
		a.Kind = LabelGone
	default:
		return
	}
	fate := m.rand.Float64()
	if fate >= .05 {
		m.pending = append(m.pending, a)
	}
	if fate >= .98 && a.Kind == Hook {
		a.Kind, a.At = Repeat, a.At.Add(2*time.Millisecond)
		m.pending = append(m.pending, a)
	}
}

// Take returns the rows of the webhooks that have arrived by a time, and were not taken before.
func (m *Live) Take(by time.Time) (rows []Row) {
	for ; len(m.pending) > 0 && !m.pending[0].At.After(by); m.pending = m.pending[1:] {
		a, first := m.pending[0], len(rows)
		if a.Kind == Renamed || a.Kind == LabelGone {
			rows = append(rows, m.makeUp(a)...)
		} else {
			rows = append(rows, a.Row)
		}
		for _, r := range rows[first:] {
			m.note(r)
		}
	}
	return rows
}

// makeUp takes a label off each target that has it, and puts it on again under its new name.
func (m *Live) makeUp(change arrival) (rows []Row) {
	for _, was := range m.newest[change.Repo] {
		if was.Label != change.Label || was.Action != forge.Labeled {
			continue
		}
		removal := change.Row
		removal.Type, removal.Number = was.Type, was.Number
		if rows = append(rows, removal); change.Kind == Renamed {
			was.Label, was.At, was.Kind, was.Event = change.newName, change.At, Renamed, nil
			rows = append(rows, was)
		}
	}
	return rows
}

func (m *Live) note(r Row) {
	rows := m.newest[r.Repo]
	if i := slices.IndexFunc(rows, func(o Row) bool { return o.Number == r.Number && o.Label == r.Label }); i < 0 {
		m.newest[r.Repo] = append(rows, r)
	} else if !r.At.Before(rows[i].At) {
		rows[i] = r
	}
}

// Backfill returns copies of the start of every timeline, under the labels' present names.
func (m *Live) Backfill() (rows []Row) {
	m.world.Read(func(v forge.View) {
		for _, repo := range v.Repos() {
			if !m.Has(repo.FullName()) {
				continue
			}
			for number := 1; ; number++ {
				t := repo.Target(forge.Issue, number)
				if t == nil {
					t = repo.Target(forge.PR, number)
				}
				if t == nil {
					break
				}
				for _, e := range t.Events[:min(len(t.Events), copyLimit)] {
					if t.Gone == "" && e.Label != nil && !e.Hidden && !e.Swap {
						r := copyOf(e)
						r.Repo, r.Type, r.Number = repo.FullName(), t.Type, t.Number
						rows = append(rows, r)
						m.note(r)
					}
				}
			}
		}
	})
	return rows
}

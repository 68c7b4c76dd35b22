package reconcile

import (
	"slices"
	"time"

	"labeltrail/internal/timeline"
)

// pairInWindow pairs a label's sightings with its events one to one: the most pairs,
// then the most equal actors, then the least time apart.
func (m *merge) pairInWindow(t *thread) {
	if len(t.loose) == 0 || len(t.events) == 0 {
		return
	}
	if !slices.ContainsFunc(t.events, func(e *entry) bool { return !e.actor.Known() }) {
		m.pairFreeEvents(t, nil)
		return
	}
	// A null actor is learnt from its sighting, so pairs of differing actors wait: to make
	// room for one, a sighting could be pushed onto another person's event.
	spokenFor := make([]bool, len(t.loose))
	for i, s := range t.loose {
		spokenFor[i] = m.spokenFor(s)
	}
	m.pairFreeEvents(t, spokenFor)
	m.pairFreeEvents(t, nil)
}

// pairFreeEvents is one pass of pairInWindow. With spokenFor, actors may not differ.
func (m *merge) pairFreeEvents(t *thread, spokenFor []bool) {
	// A sighting left unpaired is a new action, which later ones may not pair across.
	// That can leave more of them unpaired, so repeat until nothing changes.
	isNew := make([]bool, len(t.loose))
	for {
		floors := m.floors(t, isNew)
		taken := assign(len(t.loose), len(t.events),
			func(i int) (int, int) { return m.around(t.events, t.loose[i].At) },
			func(i, j int) (cost, bool) {
				s, e := t.loose[i], t.events[j]
				same := s.Actor.MayBe(e.actor)
				if s.Action != e.action || e.sighting != nil || (spokenFor != nil && !same) {
					return cost{}, false
				}
				if e.at.Before(s.At) && m.mayBeNew(s) && (!same || j < floors[i]) {
					return cost{}, false
				}
				c := pairCost(same, apart(s.At, e.at))
				if spokenFor != nil && spokenFor[i] && !e.actor.Known() {
					c.guesses = 1
				}
				return c, true
			})
		for i, j := range taken {
			isNew[i] = isNew[i] || j < 0
		}
		if slices.Equal(floors, m.floors(t, isNew)) {
			t.loose = m.pairAll(t.loose, t.events, taken)
			return
		}
	}
}

// mayBeNew reports whether s may describe something that happened after the last
// read began. Payload times are whole seconds, so that second itself is in doubt.
func (m *merge) mayBeNew(s *timeline.Sighting) bool {
	return m.Read != nil && !s.At.Before(m.Read.BeganAt.Truncate(time.Second))
}

// floors returns, for each sighting that may be new, the index of the first event
// that has no opposite action between itself and the sighting.
func (m *merge) floors(t *thread, isNew []bool) []int {
	floors := make([]int, len(t.loose))
	var afterAdd, afterRemove int
	pass := func(a timeline.Action, floor int) {
		if a == timeline.Labeled {
			afterAdd = max(afterAdd, floor)
		} else {
			afterRemove = max(afterRemove, floor)
		}
	}
	events, sightings := 0, 0
	for i, s := range t.loose {
		if !m.mayBeNew(s) {
			continue
		}
		for ; events < len(t.events) && !t.events[events].at.After(s.At); events++ {
			pass(t.events[events].action, events+1)
		}
		for ; sightings < len(t.loose) && !t.loose[sightings].At.After(s.At); sightings++ {
			if o := t.loose[sightings]; isNew[sightings] && !m.Read.Covers(*o) {
				pass(o.Action, firstAt(t.events, o.At.Add(1)))
			}
		}
		if floors[i] = afterAdd; s.Action == timeline.Labeled {
			floors[i] = afterRemove
		}
	}
	return floors
}

// pairAll makes the pairs that assign chose, and returns the sightings left over.
func (m *merge) pairAll(sightings []*timeline.Sighting, events []*entry, taken []int) []*timeline.Sighting {
	var left []*timeline.Sighting
	for i, s := range sightings {
		if taken[i] < 0 {
			left = append(left, s)
		} else {
			m.attach(events[taken[i]], s)
		}
	}
	return left
}

// attach makes s evidence for e. The timeline's actor wins; only a sighting inside
// the window may fill in an unknown one.
func (m *merge) attach(e *entry, s *timeline.Sighting) {
	if e.sighting == nil {
		e.sighting = s
	} else {
		e.repeats = append(e.repeats, s)
	}
	// The webhook of an event from before a move went to the old target, so s is the mover's.
	carried := e.at.Before(m.MovedInAt)
	if apart(s.At, e.at) <= m.window && !carried && (e.actor.Known() || !m.spokenFor(s) || !m.hasTwin(s)) {
		e.actor = e.actor.Or(s.Actor)
	}
}

// pairAcrossLabels serves sightings of a label that no longer exists under its id.
// The provider may have blanked the label on its events, or rewritten them to a
// successor of the same name, as GitLab does on deletion and promotion.
func (m *merge) pairAcrossLabels() {
	for _, t := range m.threads {
		if len(t.loose) == 0 {
			continue
		}
		retired := t.label < 0 || m.Labels[t.label].Deleted
		name, seen := m.Labels[t.label].Name, t.loose[0].Label.Name
		var free []*entry
		for _, o := range m.threads {
			if o == t || (o.label != 0 && (len(t.events) > 0 || (!retired && o.label > 0))) {
				continue
			}
			for _, e := range o.events {
				names := []string{e.event.Label.Name, m.name(o.label, "")}
				if e.sighting == nil && (o.label == 0 || slices.Contains(names, name) || slices.Contains(names, seen)) {
					free = append(free, e)
				}
			}
		}
		if len(free) == 0 {
			continue
		}
		slices.SortFunc(free, (*entry).compare)
		repeats := make([]bool, len(t.loose))
		for i, s := range t.loose {
			repeats[i] = m.mayRepeat(t, s)
		}
		taken := assign(len(t.loose), len(free),
			func(i int) (int, int) { return m.around(free, t.loose[i].At) },
			func(i, j int) (cost, bool) {
				s, e := t.loose[i], free[j]
				return pairCost(true, apart(s.At, e.at)), s.Action == e.action && s.Actor.MayBe(e.actor) && !m.mayBeNew(s) && !repeats[i]
			})
		t.loose = slices.DeleteFunc(m.pairAll(t.loose, free, taken), func(s *timeline.Sighting) bool {
			return m.Read.Covers(*s) && m.absorbRepeat(free, s)
		})
	}
	m.nameBlankedEvents()
}

// nameBlankedEvents moves each event without a label to the label that other evidence names.
func (m *merge) nameBlankedEvents() {
	if !slices.ContainsFunc(m.threads, func(t *thread) bool { return t.label == 0 }) {
		return
	}
	blank := m.thread(0)
	blank.events = slices.DeleteFunc(blank.events, func(e *entry) bool {
		switch imports := slices.Concat(e.hooks, e.copies); {
		case e.sighting != nil:
			e.label = m.resolve(e.sighting.Label)
		case len(imports) > 0:
			e.label = m.home(imports[0].pile)
		default:
			return false
		}
		t := m.thread(e.label)
		i, _ := slices.BinarySearchFunc(t.events, e, (*entry).compare)
		t.events = slices.Insert(t.events, i, e)
		return true
	})
}

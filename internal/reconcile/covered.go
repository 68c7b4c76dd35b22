package reconcile

import (
	"cmp"
	"slices"
	"strings"

	"labeltrail/internal/timeline"
)

// pairOutsideWindow lets a covered sighting take a free event further away: a
// payload's time is the target's last update, which anything else can move.
func (m *merge) pairOutsideWindow(t *thread) {
	for left := -1; left != len(t.loose); {
		left = len(t.loose) // one pair can open the way for another
		t.loose = slices.DeleteFunc(t.loose, func(s *timeline.Sighting) bool {
			if !m.Read.Covers(*s) {
				return false
			}
			e, later := m.freeEvent(t, s, -1), m.freeEvent(t, s, +1)
			if e == nil || (later != nil && apart(later.at, s.At) < apart(e.at, s.At)) {
				e = later
			}
			if e != nil {
				m.attach(e, s)
			}
			return e != nil
		})
	}
}

// maxWalk bounds the events that one sighting looks past.
const maxWalk = 128

// freeEvent walks from s back (step -1) or on (+1) in time to the first event that
// s can be, for as long as the order allows. Beyond the window it passes only events
// whose own sightings are as far off, so it never reaches into older history.
func (m *merge) freeEvent(t *thread, s *timeline.Sighting, step int) *entry {
	i := firstAt(t.events, s.At) + min(step, 0)
	for n := 0; n < maxWalk && 0 <= i && i < len(t.events); n, i = n+1, i+step {
		e := t.events[i]
		switch {
		case e.at.After(s.ReceivedAt.Add(m.window)):
			return nil // it happened after the delivery arrived
		case e.sighting == nil && e.action == s.Action && s.Actor.MayBe(e.actor):
			return e
		case apart(e.at, s.At) <= m.window:
		case e.sighting == nil:
			return nil
		case apart(e.sighting.At, s.At) > m.window && e.sighting.At.Compare(s.At) == step:
			return nil // that pair lies wholly on this side of s, so ours would cross it
		}
	}
	return nil
}

// absorbRepeats folds covered sightings that are still unpaired into the event that
// they repeat.
func (m *merge) absorbRepeats(t *thread) {
	if len(t.loose) == 0 {
		return
	}
	// An event paired outside the window is repeated by sightings near its own sighting.
	var far []*entry
	for _, e := range t.events {
		if e.sighting != nil && apart(e.at, e.sighting.At) > m.window {
			far = append(far, e)
		}
	}
	t.loose = slices.DeleteFunc(t.loose, func(s *timeline.Sighting) bool {
		lo, hi := m.around(t.events, s.At)
		return m.Read.Covers(*s) && (m.absorbRepeat(t.events[lo:hi], s) || m.absorbRepeat(far, s))
	})
}

// absorbRepeat attaches s to the likeliest paired event in the window, if there is one.
func (m *merge) absorbRepeat(events []*entry, s *timeline.Sighting) bool {
	var best *entry
	var least cost
	for _, e := range events {
		if e.action != s.Action || e.sighting == nil || (e.label != m.resolve(s.Label) && e.sighting.Label.ID != s.Label.ID) {
			continue
		}
		gap := min(apart(e.at, s.At), apart(e.sighting.At, s.At))
		if c := pairCost(s.Actor.MayBe(e.actor), gap); gap <= m.window && (best == nil || c.less(least)) {
			best, least = e, c
		}
	}
	if best != nil {
		m.attach(best, s)
	}
	return best != nil
}

// absorbEchoesOfMove handles a target that came from another repository. The move
// may announce each label that came along as a fresh add by whoever moved it.
func (m *merge) absorbEchoesOfMove() {
	if m.MovedInAt.IsZero() {
		return
	}
	for _, t := range m.threads {
		t.loose = slices.DeleteFunc(t.loose, func(s *timeline.Sighting) bool {
			if s.Action != timeline.Labeled || apart(s.At, m.MovedInAt) > m.window || m.mayBeNew(s) {
				return false
			}
			e := m.carriedAdd(t.label)
			if e != nil {
				e.repeats = append(e.repeats, s)
			}
			return e != nil
		})
	}
}

// carriedAdd returns the add that put a label on the target in its former repository,
// where the label had the same name and perhaps another id.
// It goes by the earliest names known since the move, so that no later rename shifts the credit.
func (m *merge) carriedAdd(label timeline.LabelID) *entry {
	name := cmp.Or(m.CameWith[label], m.name(label, ""))
	for _, s := range m.Sightings {
		if s.Label.ID == label && apart(s.At, m.MovedInAt) <= usualSkew {
			name = s.Label.Name
		}
	}
	var last *entry
	for _, t := range m.threads {
		_, native := m.CameWith[t.label]
		if t.label != label && (t.label == 0 || native || !slices.ContainsFunc(t.events, func(e *entry) bool { return strings.EqualFold(e.event.Label.Name, name) })) {
			continue
		}
		if i := firstAt(t.events, m.MovedInAt.Add(1)); i > 0 && (last == nil || last.compare(t.events[i-1]) < 0) {
			last = t.events[i-1]
		}
	}
	if last == nil || last.action != timeline.Labeled {
		return nil
	}
	return last
}

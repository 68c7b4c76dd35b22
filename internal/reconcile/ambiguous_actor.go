package reconcile

import (
	"slices"

	"labeltrail/internal/reconcile/match"
	"labeltrail/internal/timeline"
)

// An event with no actor, or no label, fits any sighting. So that it is not credited to
// the wrong person or label, it learns nothing from a sighting that may be another's.

// lookups holds what these rules look up for each sighting. Most targets need none of it,
// so each part is made when it is first asked for.
type lookups struct {
	namedEvents map[timeline.LabelID]namedEvents
	sightings   map[sightingKey]int
	repeaters   map[sightingKey]bool // with no time
}

// namedEvents are those of a label's events whose actor the timeline names.
type namedEvents struct {
	events []*entry
	index  *match.Index
}

// sightingKey is all that a sighting says.
type sightingKey struct {
	at      int64
	label   timeline.LabelID
	action  timeline.Action
	actorID int64
}

func keyOf(s *timeline.Sighting) sightingKey {
	return sightingKey{s.At.UnixMicro(), s.Label.ID, s.Action, s.Actor.ID}
}

func (k sightingKey) atAnyTime() sightingKey {
	k.at = 0
	return k
}

// fitsNamedEvent reports whether the timeline has an event in the window that s describes in
// full: its label, its action and its sender.
func (d *derivation) fitsNamedEvent(s *timeline.Sighting) bool {
	label := d.Labels.Resolve(s.Label)
	named, found := d.lookups.namedEvents[label]
	if !found {
		named.events = slices.DeleteFunc(slices.Clone(d.history(label).events), func(e *entry) bool { return !e.event.Actor.Known() })
		named.index = d.index(named.events, func(*entry) bool { return true })
		if d.lookups.namedEvents == nil {
			d.lookups.namedEvents = map[timeline.LabelID]namedEvents{}
		}
		d.lookups.namedEvents[label] = named
	}
	return named.index.Any(sightingPoint(s), func(i int) bool { return named.events[i].event.Actor.MayBe(s.Actor) })
}

// hasDuplicate reports whether another sighting says just what s does, as happens when one
// webhook comes under two ids.
func (d *derivation) hasDuplicate(s *timeline.Sighting) bool {
	if d.lookups.sightings == nil {
		d.lookups.sightings = make(map[sightingKey]int, len(d.Sightings))
		for i := range d.Sightings {
			d.lookups.sightings[keyOf(&d.Sightings[i])]++
		}
	}
	return d.lookups.sightings[keyOf(s)] > 1
}

// mayRepeatOwnLabel reports, for each unpaired sighting, whether it can be a copy of the
// sighting of an event of its own label.
func (d *derivation) mayRepeatOwnLabel(h *labelHistory) []bool {
	repeats, paired := make([]bool, len(h.unpaired)), d.index(h.events, isPaired)
	for i, s := range h.unpaired {
		repeats[i] = paired.Any(sightingPoint(s), match.All) && d.hasDuplicate(s)
	}
	return repeats
}

// mayBeAnothersRepeat reports whether s can belong to an event whose actor is known, and have
// lost it to a second delivery: its own, or that of a like action by the same sender.
func (d *derivation) mayBeAnothersRepeat(s *timeline.Sighting) bool {
	if !d.fitsNamedEvent(s) {
		return false
	}
	if d.lookups.repeaters == nil {
		d.lookups.repeaters = map[sightingKey]bool{}
		for i := range d.Sightings {
			if o := &d.Sightings[i]; d.hasDuplicate(o) {
				d.lookups.repeaters[keyOf(o).atAnyTime()] = true
			}
		}
	}
	return d.lookups.repeaters[keyOf(s).atAnyTime()]
}

package reconcile

import "labeltrail/internal/timeline"

// attach makes s the webhook of e. The timeline's actor wins, and s only fills in what it lacks.
func (d *derivation) attach(e *entry, s *timeline.Sighting) {
	if e.sighting = s; d.mayNameActor(s, e, d.mayDuplicateNamedEvent[s]) {
		e.actor = e.actor.Or(s.Actor)
	}
}

// mayNameActor is the one rule for when a webhook may name the actor of its event. An event with no
// actor fits any sighting, so it learns nothing from one that may be another action's:
//
//	events +0?, sightings +500A: too far off to be sure
//	events +0?, sightings +62B, moved by B at 60: the move announces each label that it brings
//	events +0A +2?, sightings +2A +2A: A sent a webhook twice, so one may have been pushed here
func (d *derivation) mayNameActor(s *timeline.Sighting, e *entry, mayDuplicateNamedEvent bool) bool {
	return d.inWindow(s.At, e.at) && !d.mayComeFromTransfer(s, e) && (e.actor.Known() || !mayDuplicateNamedEvent)
}

// namesSender reports whether the timeline names an actor for e who can have sent s.
func (e *entry) namesSender(s *timeline.Sighting) bool {
	return e.event.Actor.Known() && e.event.Actor.MayBe(s.Actor)
}

// markCopies finds the sightings of one history that say the same, and those that such
// a copy may have displaced from an event that names their sender.
func (d *derivation) markCopies(items []item) {
	type deed struct {
		label   timeline.LabelID
		action  timeline.Action
		actorID int64
	}
	type statement struct {
		deed
		at int64
	}
	first, repeated := map[statement]*item{}, map[deed]bool{}
	for i := range items {
		s := &items[i]
		key := statement{deed{s.Label.ID, s.Action, s.Actor.ID}, s.At.UnixMicro()}
		if first[key] == nil {
			first[key] = s
		} else {
			s.isCopy, s.hasCopy, first[key].hasCopy, repeated[key.deed] = true, true, true, true
		}
	}
	for _, s := range items {
		if s.fitsNamed && repeated[deed{s.Label.ID, s.Action, s.Actor.ID}] {
			if d.mayDuplicateNamedEvent == nil {
				d.mayDuplicateNamedEvent = map[*timeline.Sighting]bool{}
			}
			d.mayDuplicateNamedEvent[s.Sighting] = true
		}
	}
}

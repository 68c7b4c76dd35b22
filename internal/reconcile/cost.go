package reconcile

import (
	"time"

	"labeltrail/internal/reconcile/match"
	"labeltrail/internal/timeline"
)

// cost prices a sighting as the webhook of an event, and reports whether it can be that at all.
// The assignment makes the most pairs, then has the fewest doubts, then the least time apart.
// Fallbacks use only the sightings and events that those pairs leave.
func (d *derivation) cost(s *item, e *entry) (match.Cost, bool) {
	gap, sameActor, ownLabel := match.Gap(s.At, e.at), s.Actor.MayBe(e.actor), e.label == s.history.label
	switch {
	case s.Action != e.action, d.isLaterAction(s, e), !ownLabel && !d.mayNameLabel(s, e):
		return match.Cost{}, false
	case gap > d.window:
		return match.FallbackCost(gap), sameActor && d.mayBeMisdated(s, e)
	case !sameActor:
		// An App may send the webhook of what the timeline credits to a person.
		//
		//	events +0A, sightings +1B: one row, by A
		//	events +0? +50B, sightings +52B +145C: B is not pushed onto the first to make room for C
		return match.FallbackCost(gap), true
	}
	c := match.PairCost(true, gap)
	if s.fitsNamed && !e.actor.Known() {
		c.Doubts++ // events +0A +2?, sightings +3A: it is the first's, though the second is nearer
	}
	if !ownLabel {
		c.Doubts++ // the same, where the timeline names no label on the second
	}
	if !ownLabel && s.isCopy {
		c.Doubts++ // two events with no label, sightings of bug, bug and docs: each label gets one
	}
	return c, true
}

// isLaterAction reports whether s, which may be new since the last read, must be: e is older, and
// is by another actor or has been undone. With a read at second 5:
//
//	events +0A, sightings +15A: one row
//	events +0A, sightings +15B: two
//	events +0A, sightings -10A +15A: three
func (d *derivation) isLaterAction(s *item, e *entry) bool {
	if !d.mayBeNew(s.Sighting) || !e.at.Before(s.At) {
		return false
	}
	return !s.Actor.MayBe(e.actor) || (e.undoneBy(s.At) && !d.matchesOnGoneTarget(s, e))
}

// mayBeNew reports whether s may describe something that happened after the last
// read began, by both clocks. Payload times are whole seconds, so that second itself is in doubt.
func (d *derivation) mayBeNew(s *timeline.Sighting) bool {
	return d.Read != nil && !soonest(s.At, s.ReceivedAt).Before(d.Read.BeganAt.Truncate(time.Second))
}

// matchesOnGoneTarget reports whether s lies as near e as e's own webhook would, on a target that
// is gone. No read will show whether s is a new action, and it is far likelier to be e. An event
// with no actor is left out, since it would take the sender's.
//
//	events +10A -11B, sightings +12A: two rows if the target is gone, else three until the next read
func (d *derivation) matchesOnGoneTarget(s *item, e *entry) bool {
	return d.Gone != "" && e.actor.Known() && match.Gap(s.At, e.at) <= match.UsualSkew
}

// mayNameLabel reports whether s may take an event that the timeline lists under another label, or
// none. A login with no id rules nobody out, since its owner may have been renamed.
//
//	events +0A and, with no label, +20A; sightings +0A +0A: the copy leaves the second alone
func (d *derivation) mayNameLabel(s *item, e *entry) bool {
	mayRepeatOwnLabel := s.hasCopy && s.eventNear
	return (s.Actor.MayBe(e.actor) || s.Actor.ID == 0) && !d.mayBeNew(s.Sighting) && !mayRepeatOwnLabel
}

// mayBeMisdated reports whether s can be the webhook of an event outside its window. A payload's
// time is only the target's last update, so it can be stale, or moved on by anything else. But
// nothing happens after its own arrival, and an action that was undone long before is not news.
//
//	events +0A, sightings +500A: one row
//	events +0A -200A, sightings +900A: an action that the timeline lacks
//	events +0A -200A, sightings +900A -900A: both were dated late
func (d *derivation) mayBeMisdated(s *item, e *entry) bool {
	return !isAhead(e.at, s.ReceivedAt) && (s.undated || s.reverseNear || !e.undoneBy(s.At.Add(-d.window)))
}

func (e *entry) undoneBy(t time.Time) bool { return !e.undoneAt.IsZero() && !e.undoneAt.After(t) }

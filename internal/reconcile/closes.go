package reconcile

import (
	"time"

	"labeltrail/internal/reconcile/match"
	"labeltrail/internal/timeline"
)

func isClose(c timeline.StateChange) bool {
	return c.State != timeline.Unconfirmed && (c.Action == timeline.Close || c.Action == timeline.Merge)
}

// dateCloses says of each close for how long it was the one that stood, so that a later
// reopening changes no answer about the time before.
func (d *derivation) dateCloses(changes []timeline.StateChange, life timeline.Life) {
	var standing *timeline.StateChange
	for i := range changes {
		c, at := &changes[i], changes[i].At
		switch {
		case isClose(*c):
			c.ClosedAt = d.describedClose(c.At)
			at = c.ClosedAt
		case c.Action != timeline.Reopen || c.State == timeline.Unconfirmed:
			continue
		}
		if standing != nil {
			standing.ClosedUntil = later(standing.ClosedAt, later(at, c.Latest))
		}
		if standing = nil; isClose(*c) {
			standing = c
		}
		if c.Action == timeline.Merge {
			break // nothing reopens it
		}
	}
	if standing != nil {
		standing.ClosedAt = life.ClosedAt
	}
}

// describedClose returns the provider's own figure for a close, which its event can trail by a second.
func (d *derivation) describedClose(at time.Time) time.Time {
	found, gap := at, match.UsualSkew
	for _, described := range d.EarlierCloses {
		if g := match.Gap(described, at); g <= gap {
			found, gap = described, g
		}
	}
	return found
}

// followsClose reports whether the timeline has an action after a close or merge of the same
// instant. GitHub's times are whole seconds, and a release bot is quicker than that.
//
//	12:00:00 merged; 12:00:00 -approved; 12:00:00 +released: it was merged with approved on
func followsClose(changes []timeline.StateChange, e *entry) bool {
	if e == nil || e.event == nil || e.event.ID < 0 { // a stand-in id has no place in that order
		return false
	}
	for i := firstChangeAfter(changes, e.at) - 1; i >= 0 && changes[i].At.Equal(e.at); i-- {
		if isClose(changes[i]) {
			return changes[i].Order != 0 && changes[i].Order < e.seq
		}
	}
	return false
}

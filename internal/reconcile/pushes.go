package reconcile

import (
	"slices"
	"time"

	"labeltrail/internal/timeline"
)

// notePushes tells, for each label that is on a pull request at its merge or now, whether
// the code has changed since it went on.
func (d *derivation) notePushes(intervals []interval) {
	if d.Type != timeline.PR {
		return
	}
	for _, in := range intervals {
		if in.end.IsZero() || (!d.MergedAt.IsZero() && !in.end.Before(d.MergedAt)) {
			for i := range in.credits {
				in.credits[i].pushedSince = d.pushedSince(in.credits[i])
			}
		}
	}
}

// pushedSince goes by forced pushes, and by which head was seen when. A plain push leaves no
// dated event, and a commit's own dates are its author's to set.
func (d *derivation) pushedSince(c credit) timeline.Maybe {
	if !d.MergedAt.IsZero() && c.from.After(d.MergedAt) {
		return timeline.No
	}
	next, sameSecond := slices.BinarySearchFunc(d.ForcedPushes, c.from, time.Time.Compare)
	if sameSecond {
		next++
	}
	switch {
	case next < len(d.ForcedPushes):
		return timeline.Yes
	case c.byAdd && c.add.sighting != nil && c.add.sighting.Head != "" && d.Head != "":
		if c.add.sighting.Head == d.Head {
			return timeline.No
		}
		return timeline.Yes
	case sameSecond: // a push that is timed to follow an approval looks like this
		return timeline.Yes
	case c.byAdd && c.add.event != nil:
		return d.pushedByReads(c.add.event)
	}
	return ""
}

// pushedByReads is Yes if a read that listed the add showed another head than the final one,
// and No if one from before the add showed that very head.
func (d *derivation) pushedByReads(add *timeline.Event) (pushed timeline.Maybe) {
	for _, h := range d.Heads {
		switch {
		case h.Hash != d.Head && h.LastThrough >= add.Order:
			return timeline.Yes
		// Either sign alone can mislead: GitHub's timeline can lag, and GitLab's update time can stand still.
		case h.Hash == d.Head && h.FirstThrough < add.Order && h.FirstUpdatedAt.Before(add.At):
			pushed = timeline.No
		}
	}
	return pushed
}

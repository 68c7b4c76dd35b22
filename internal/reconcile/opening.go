package reconcile

import (
	"cmp"
	"slices"

	"labeltrail/internal/reconcile/match"
	"labeltrail/internal/timeline"
)

// withOpening reports whether an add came with the target's creation, as a template's labels do.
// An unknown actor or author is no proof of that, and the mark hides signs.
func (d *derivation) withOpening(e *entry) bool {
	return e.action == timeline.Labeled && match.Gap(e.at, d.CreatedAt) <= match.UsualSkew && sameAccount(e.actor, d.Author)
}

// withoutFalseOpenings leaves out what a hook's test button sends. It lists a new target's
// labels as if they had all come with it, and the add of each has then been told already.
func withoutFalseOpenings(sightings []timeline.Sighting) []timeline.Sighting {
	isFalse := func(s timeline.Sighting) bool { return s.Initial && toldByAnother(s, sightings) }
	if !slices.ContainsFunc(sightings, isFalse) {
		return sightings
	}
	return slices.DeleteFunc(slices.Clone(sightings), isFalse)
}

// toldByAnother reports whether s has an older copy, or the label's first edit added it.
func toldByAnother(s timeline.Sighting, sightings []timeline.Sighting) bool {
	var first *timeline.Sighting
	for i := range sightings {
		switch o := &sightings[i]; {
		case o.Label.ID != s.Label.ID || match.Gap(o.At, s.At) > timeline.Lag:
		case o.Initial:
			if cmp.Or(o.ReceivedAt.Compare(s.ReceivedAt), cmp.Compare(o.ID, s.ID)) < 0 {
				return true
			}
		case first == nil || o.At.Before(first.At) || (o.At.Equal(first.At) && o.Action == timeline.Unlabeled):
			first = o
		}
	}
	return first != nil && first.Action == timeline.Labeled
}

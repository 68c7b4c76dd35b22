package reconcile

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"labeltrail/internal/reconcile/match"
	"labeltrail/internal/timeline"
)

// absorbAddsOfMove handles a target that came from another repository. The move
// may announce each label that came along as a fresh add by whoever moved it.
func (d *derivation) absorbAddsOfMove() {
	if d.MovedInAt.IsZero() {
		return
	}
	for _, h := range d.histories {
		carried := sync.OnceValue(func() *entry { return d.carriedAdd(h.label) })
		h.unpaired = slices.DeleteFunc(h.unpaired, func(s *timeline.Sighting) bool {
			if !d.isAddNearMove(s) || d.mayBeNew(s) {
				return false
			}
			e := carried()
			if e != nil {
				e.repeats = append(e.repeats, s)
			}
			return e != nil
		})
	}
}

func (d *derivation) isAddNearMove(s *timeline.Sighting) bool {
	return s.Action == timeline.Labeled && d.inWindow(s.At, d.MovedInAt)
}

// mayComeFromTransfer reports whether s can be the move's webhook, and not e's own. That of an event up
// to the move's second may have gone to the old target, and a later add of a label that came
// along looks just like the move's announcement of it.
func (d *derivation) mayComeFromTransfer(s *timeline.Sighting, e *entry) bool {
	return !e.at.After(d.MovedInAt) || (d.isAddNearMove(s) && d.carriedAdd(d.Labels.Resolve(s.Label)) != nil)
}

// carriedAdd returns the add that put a label on the target in its former repository,
// where the label had the same name and perhaps another id.
// It goes by the earliest names known since the move, so that no later rename shifts the credit.
func (d *derivation) carriedAdd(label timeline.LabelID) *entry {
	name := cmp.Or(d.CameWith[label], d.Labels.Name(label, ""))
	for _, s := range d.Sightings {
		if s.Label.ID == label && match.Gap(s.At, d.MovedInAt) <= match.UsualSkew {
			name = s.Label.Name
		}
	}
	var last *entry
	for _, h := range d.histories {
		if h.label != label && !d.isNamesakeBeforeMove(h, name) {
			continue
		}
		if i := match.FirstAfter(h.events, d.MovedInAt); i > 0 && (last == nil || last.compare(h.events[i-1]) < 0) {
			last = h.events[i-1]
		}
	}
	if last == nil || last.action != timeline.Labeled {
		return nil
	}
	return last
}

// isNamesakeBeforeMove reports whether h is of a label that had this name in the target's
// former repository.
func (d *derivation) isNamesakeBeforeMove(h *history, name string) bool {
	_, ofThisRepo := d.CameWith[h.label]
	return h.label != 0 && !ofThisRepo &&
		slices.ContainsFunc(h.events, func(e *entry) bool { return strings.EqualFold(e.event.Label.Name, name) })
}

// joinNamesakes makes one label of two that a provider swapped with no event, as it does when
// an issue or a project moves. It returns the label that took each one's place.
func (d *derivation) joinNamesakes(intervals *[]interval) map[timeline.LabelID]timeline.LabelID {
	var successors map[timeline.LabelID]timeline.LabelID
	for all := *intervals; ; *intervals = all {
		old, heir := d.findSwap(all)
		if old < 0 {
			return successors
		}
		from, joined := all[old], all[heir]
		joined.credits, joined.earliestStart, joined.name = slices.Concat(from.credits, joined.credits[1:]), from.earliestStart, from.name
		all[heir] = joined
		all = slices.Delete(all, old, old+1)
		for i := range all {
			if all[i].label == from.label {
				all[i].label = joined.label
			}
		}
		slices.SortStableFunc(all, func(a, b interval) int {
			return cmp.Or(cmp.Compare(a.label, b.label), a.credits[0].from.Compare(b.credits[0].from))
		})
		if successors == nil {
			successors = map[timeline.LabelID]timeline.LabelID{}
		}
		for label, successor := range successors {
			if successor == from.label {
				successors[label] = joined.label
			}
		}
		successors[from.label] = joined.label
	}
}

// findSwap returns the last interval of a label that left with no event, and the first of a
// namesake that came with none in the same gap; or -1. The intervals are in order of label.
func (d *derivation) findSwap(all []interval) (old, heir int) {
	for heir := range all {
		in := &all[heir]
		if in.credits[0].add != nil || (heir > 0 && all[heir-1].label == in.label) {
			continue
		}
		for old := range all {
			out := &all[old]
			isLast := old == len(all)-1 || all[old+1].label != out.label
			if isLast && out.reason == timeline.Lapsed && out.label != in.label && d.isSwap(out, in) {
				return old, heir
			}
		}
	}
	return -1, -1
}

func (d *derivation) isSwap(out, in *interval) bool {
	if out.earliestEnd.After(in.credits[0].from) || in.earliestStart.After(out.end) {
		return false
	}
	if add := out.lastCredit().add; add != nil && !d.MovedInAt.IsZero() && add == d.carriedAdd(in.label) {
		return true
	}
	_, ofThisRepo := d.CameWith[in.label]
	return !ofThisRepo && strings.EqualFold(d.Labels.Name(out.label, out.name), in.name)
}

package reconcile

import (
	"cmp"
	"slices"
	"strings"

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
		h.unpaired = slices.DeleteFunc(h.unpaired, func(s *timeline.Sighting) bool {
			if s.Action != timeline.Labeled || !d.inWindow(s.At, d.MovedInAt) || d.mayBeNew(s) {
				return false
			}
			e := d.carriedAdd(h.label)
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
func (d *derivation) isNamesakeBeforeMove(h *labelHistory, name string) bool {
	_, ofThisRepo := d.CameWith[h.label]
	return h.label != 0 && !ofThisRepo &&
		slices.ContainsFunc(h.events, func(e *entry) bool { return strings.EqualFold(e.event.Label.Name, name) })
}

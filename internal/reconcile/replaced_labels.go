package reconcile

import (
	"slices"

	"labeltrail/internal/reconcile/match"
	"labeltrail/internal/timeline"
)

// pairAcrossLabels serves sightings of a label that no longer exists under its id.
// The provider may have blanked the label on its events, or rewritten them to a
// successor of the same name, as GitLab does on deletion and promotion.
func (d *derivation) pairAcrossLabels() {
	var replaced []replacedLabel
	for _, h := range d.histories {
		if len(h.unpaired) == 0 {
			continue
		}
		if events := d.eventsOfReplacements(h); len(events) > 0 {
			replaced = append(replaced, replacedLabel{h, events})
		}
	}
	// Copies wait, or a webhook that came twice could take the event of another label's.
	for _, l := range replaced {
		d.pairReplaced(l, copies(l.unpaired))
	}
	for _, l := range replaced {
		d.pairReplaced(l, nil)
		own := slices.DeleteFunc(l.candidates, func(e *entry) bool { return isFree(e) || d.Labels.Resolve(e.sighting.Label) != l.label })
		d.absorbNearEvents(l.labelHistory, own)
		d.absorbNearSightings(l.labelHistory, own)
	}
	for _, e := range d.blankedEvents() {
		if e.sighting != nil {
			e.label = d.Labels.Resolve(e.sighting.Label)
		}
	}
	d.refileBlankedEvents()
}

// replacedLabel is a label with sightings left, and the events that may once have been its own.
type replacedLabel struct {
	*labelHistory
	candidates []*entry
}

// pairReplaced pairs a label's sightings, but for those that wait, with its free candidates.
func (d *derivation) pairReplaced(l replacedLabel, waiting map[*timeline.Sighting]bool) {
	repeats := d.mayRepeatOwnLabel(l.labelHistory)
	taken := match.Assign(match.Points(l.unpaired, sightingPoint), d.index(l.candidates, isFree),
		func(i, j int) (match.Cost, bool) {
			s, e := l.unpaired[i], l.candidates[j]
			// A login with no id rules nobody out: its owner may since have been renamed.
			fits := e.fits(s) || (e.action == s.Action && s.Actor.ID == 0)
			return match.PairCost(e.fits(s), match.Gap(s.At, e.at)), fits && !d.mayBeNew(s) && !repeats[i] && !waiting[s]
		})
	l.unpaired = d.attachAll(l.unpaired, l.candidates, taken)
}

// copies returns the sightings that say just what an earlier one does.
func copies(sightings []*timeline.Sighting) map[*timeline.Sighting]bool {
	seen, isCopy := map[sightingKey]bool{}, map[*timeline.Sighting]bool{}
	for _, s := range sightings {
		isCopy[s], seen[keyOf(s)] = seen[keyOf(s)], true
	}
	return isCopy
}

// eventsOfReplacements returns the unpaired events that may once have been of h's label:
// those with no label, and those of a namesake that can have replaced it.
func (d *derivation) eventsOfReplacements(h *labelHistory) (free []*entry) {
	retired := h.label < 0 || d.Labels[h.label].Deleted
	names := []string{d.Labels[h.label].Name, h.unpaired[0].Label.Name}
	for _, o := range d.histories {
		mayReplace := len(h.events) == 0 && (retired || o.label < 0)
		if o == h || (o.label != 0 && !mayReplace) {
			continue
		}
		for _, e := range o.events {
			namesake := slices.Contains(names, e.event.Label.Name) || slices.Contains(names, d.Labels.Name(o.label, ""))
			if e.sighting == nil && (o.label == 0 || namesake) {
				free = append(free, e)
			}
		}
	}
	slices.SortFunc(free, (*entry).compare)
	return free
}

// blankedEvents returns the events whose label the provider no longer names.
func (d *derivation) blankedEvents() []*entry {
	if i := slices.IndexFunc(d.histories, func(h *labelHistory) bool { return h.label == 0 }); i >= 0 {
		return d.histories[i].events
	}
	return nil
}

// refileBlankedEvents moves each blanked event that has since been given a label to that
// label's history.
func (d *derivation) refileBlankedEvents() {
	if len(d.blankedEvents()) == 0 {
		return
	}
	clear(d.lookups.namedEvents)
	blank := d.history(0)
	blank.events = slices.DeleteFunc(blank.events, func(e *entry) bool {
		if e.label == 0 {
			return false
		}
		h := d.history(e.label)
		i, _ := slices.BinarySearchFunc(h.events, e, (*entry).compare)
		h.events = slices.Insert(h.events, i, e)
		return true
	})
}

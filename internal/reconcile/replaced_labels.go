package reconcile

import "slices"

// findStandIns serves sightings of a label that no longer exists under its id. The provider
// may have blanked the label on its events, or rewritten them to a successor of the same
// name, as GitLab does on deletion and promotion.
func (d *derivation) findStandIns() {
	for _, h := range d.histories {
		if len(h.unpaired) == 0 {
			continue
		}
		retired := h.label < 0 || d.Labels[h.label].Deleted
		names := []string{d.Labels[h.label].Name, slices.MinFunc(h.unpaired, compareSightings).Label.Name}
		for _, o := range d.histories {
			mayReplace := len(h.events) == 0 && (retired || o.label < 0)
			if o == h || (o.label != 0 && !mayReplace) {
				continue
			}
			for _, e := range o.events {
				if o.label == 0 || slices.Contains(names, e.event.Label.Name) || slices.Contains(names, d.Labels.Name(o.label, "")) {
					h.standIns = append(h.standIns, e)
				}
			}
		}
	}
}

// refileBlankedEvents moves each blanked event that has since been given a label to that
// label's history.
func (d *derivation) refileBlankedEvents() {
	if !slices.ContainsFunc(d.histories, func(h *history) bool { return h.label == 0 }) {
		return
	}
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

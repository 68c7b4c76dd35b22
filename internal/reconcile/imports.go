package reconcile

import (
	"cmp"
	"slices"

	"labeltrail/internal/reconcile/mirror"
	"labeltrail/internal/timeline"
)

// placeImports has package mirror give every import to an entry, and returns the imports
// that are made up.
func (d *derivation) placeImports() (madeUp []int64) {
	events := make([]*mirror.Entry, 0, len(d.Events))
	for _, h := range d.histories {
		for _, e := range h.events {
			e.imports = &mirror.Entry{
				Event: e.event, Sighting: e.sighting,
				Label: e.label, Action: e.action, Actor: e.actor, At: e.at, Seq: e.seq, State: e.state,
			}
			events = append(events, e.imports)
		}
	}
	unmatched, madeUp := mirror.Place(d.Evidence, d.window, events)
	for _, h := range d.histories {
		for _, e := range h.events {
			e.label, e.actor = e.imports.Label, e.imports.Actor
		}
	}
	d.refileBlankedEvents()
	for _, u := range unmatched {
		h := d.history(u.Label)
		h.imported = append(h.imported, &entry{imports: u, label: u.Label, action: u.Action, actor: u.Actor, at: u.At, seq: u.Seq, state: u.State})
	}
	for _, h := range d.histories {
		d.pairWithImports(h)
	}
	return madeUp
}

// pairWithImports pairs the sightings that have no event with the entries that imports yield.
func (d *derivation) pairWithImports(h *history) {
	if len(h.unpaired) == 0 || len(h.imported) == 0 {
		return
	}
	slices.SortFunc(h.imported, (*entry).compare)
	unmatched := make([]*mirror.Entry, len(h.imported))
	for i, e := range h.imported {
		unmatched[i] = e.imports
	}
	h.unpaired = d.attachAll(h.unpaired, h.imported, mirror.PairSightings(h.unpaired, unmatched, d.window))
	for _, e := range h.imported {
		if e.sighting != nil && !d.Read.Covers(*e.sighting) {
			e.state = timeline.Provisional
		}
	}
}

// addImports lists an entry's imports on its row. A webhook has the label's name at the
// time, so it comes before the timeline's, which comes before a copy's.
func (d *derivation) addImports(r *Row, e *entry) {
	inHook, inCopy := e.imports.Names()
	if e.sighting == nil {
		r.SeenName = cmp.Or(inHook, r.SeenName)
	}
	r.SeenName = cmp.Or(r.SeenName, inCopy)
	r.LabelName = d.Labels.Name(e.label, r.SeenName)
	r.Imports, r.Doubtful = e.imports.Imports(r.LabelName), e.imports.Doubtful
}

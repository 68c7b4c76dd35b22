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
			e.label = e.imports.Label
		}
		d.nameActorsByImports(h)
	}
	d.refileBlankedEvents()
	for _, u := range unmatched {
		if announced := d.announcedAdd(u); announced != nil {
			announced.imports.Absorb(u)
			continue
		}
		h := d.history(u.Label)
		h.imported = append(h.imported, &entry{imports: u, label: u.Label, action: u.Action, actor: u.Actor, at: u.At, seq: u.Seq, state: u.State})
	}
	for _, h := range d.histories {
		d.pairWithImports(h)
	}
	return madeUp
}

// nameActorsByImports fills in what the timeline lacks of its actors. A copy has the timeline's
// word. A mirror's webhook row is held to the rule for our own, and since its repeats have other
// times, any one may be a repeat.
func (d *derivation) nameActorsByImports(h *history) {
	index := d.index(h.events)
	for _, e := range h.events {
		for _, i := range e.imports.Witnesses {
			s := &timeline.Sighting{Label: timeline.Label{ID: h.label}, Action: i.Action, Actor: i.Actor, At: i.At}
			fitsNamed := !e.actor.Known() && index.Any(sightingPoint(s), func(j int) bool { return h.events[j].namesSender(s) })
			if i.Copied() || d.mayNameActor(s, e, fitsNamed) {
				e.actor = e.actor.Or(i.Actor)
			}
		}
	}
}

// announcedAdd returns the add from before a transfer, if u is the transfer's announcement of it.
func (d *derivation) announcedAdd(u *mirror.Entry) *entry {
	if d.MovedInAt.IsZero() || u.State != timeline.Unconfirmed || !d.isAddNearMove(&timeline.Sighting{Action: u.Action, At: u.At}) {
		return nil
	}
	return d.carriedAdd(u.Label)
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

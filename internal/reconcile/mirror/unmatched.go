package mirror

import (
	"slices"
	"time"

	"labeltrail/internal/reconcile/match"
	"labeltrail/internal/timeline"
)

const (
	// copyLimit is how many of a timeline's events a mirror's backfill reads.
	copyLimit = 30
	// seqImports, plus an import's id, orders it after the events of its instant: a mirror
	// wrote in the order that it saw.
	seqImports = 1 << 61
)

// horizon is how far a target's timeline is known, from copies and events.
type horizon struct {
	at       time.Time // the newest
	lastCopy int64     // the id of the copy written last, unless the timeline was cut short
}

func (p *placer) horizon(groups []*group) (h horizon) {
	copies := 0
	for _, g := range groups {
		for _, r := range g.rows {
			if r.Copied() {
				copies++
			}
			if r.likelyCopied() {
				h.lastCopy = max(h.lastCopy, r.ID)
				if r.At.After(h.at) {
					h.at = r.At
				}
			}
		}
	}
	if copies >= copyLimit/2 { // the natural key may have folded some
		h.lastCopy = 0
	}
	for _, e := range p.Events {
		if e.At.After(h.at) {
			h.at = e.At
		}
	}
	return h
}

// includes reports whether the timeline was read after a hook arrived, and so holds its action.
func (h horizon) includes(r *row) bool { return r.At.Before(h.at) || r.ID < h.lastCopy }

// keepUnmatched turns what is left of a group into entries: one for each copy, and one for
// each hook that has no sure twin.
func (p *placer) keepUnmatched(g *group, known horizon) (kept []*Entry) {
	if !slices.ContainsFunc(g.rows, func(r *row) bool { return !r.placed }) {
		return nil
	}
	label := p.labelOf(g)
	newEntry := func(r *row) *Entry {
		e := &Entry{Label: label, Action: r.Action, At: r.At, Seq: seqImports + r.ID, State: timeline.Provisional}
		if p.Read.CoversImport(*r.Import) {
			e.State = timeline.Unconfirmed
		}
		kept = append(kept, e)
		return e
	}
	anchors := p.eventsOf(g.labels) // the entries that have the provider's time
	var hooks []*row
	var arrivals []arrival
	for _, r := range g.rows {
		switch {
		case r.placed:
		case r.Copied():
			e := newEntry(r)
			p.attachCopy(e, r)
			anchors = append(anchors, e)
		default:
			hooks = append(hooks, r)
			arrivals = append(arrivals, arrival{r.At, r.Action, r.Actor, !g.mayBeMadeUp(r) && known.includes(r)})
		}
	}
	slices.SortFunc(anchors, (*Entry).compare)
	renamed := slices.ContainsFunc(g.rows, (*row).mayStartRename)
	for i, e := range anchors {
		repeatsPrevious := i > 0 && anchors[i-1].Action == e.Action
		e.Doubtful = e.State == timeline.Provisional && (renamed || repeatsPrevious)
	}
	for i, j := range align(arrivals, anchors, p.window, func(e *Entry) bool { return len(e.hooks) == 0 }) {
		r := hooks[i]
		if j >= 0 {
			p.attachHook(anchors[j], r)
			continue
		}
		e := newEntry(r)
		p.attachHook(e, r)
		e.Doubtful = e.State == timeline.Provisional && (r.renameHalf != nil || r.Shared || known.includes(r) || p.mayRepeat(r, anchors))
	}
	return kept
}

// mayBeMadeUp reports whether r can stand for a rename, or for a deletion: a label's last
// removal can.
func (g *group) mayBeMadeUp(r *row) bool {
	return r.renameHalf != nil || (r.Action == timeline.Unlabeled && r == g.rows[len(g.rows)-1])
}

// mayRepeat reports whether a hook can repeat an earlier row, or an anchor in the window.
func (p *placer) mayRepeat(hook *row, anchors []*Entry) bool {
	rows := hook.group.rows
	first := slices.IndexFunc(rows, func(r *row) bool { return r.Action == hook.Action && r.Actor.MayBe(hook.Actor) })
	return rows[first] != hook ||
		slices.ContainsFunc(match.Within(anchors, hook.At, p.window), func(e *Entry) bool { return e.Action == hook.Action })
}

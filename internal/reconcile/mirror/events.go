package mirror

import (
	"slices"

	"labeltrail/internal/reconcile/match"
	"labeltrail/internal/timeline"
)

// matchImportsToEvents attaches rows to the events that account for them, and marks those
// that the mirror made up.
func (p *placer) matchImportsToEvents(groups []*group) {
	for _, g := range groups {
		p.matchInWindow(g)
	}
	for _, g := range groups {
		p.matchOutsideWindow(g)
	}
	for _, g := range groups {
		if label, found := p.formerLabel(g); found {
			g.labels = append(g.labels, label)
			p.matchInWindow(g)
			p.matchOutsideWindow(g)
		}
		p.markSharedRemovals(g)
	}
}

// pending returns a group's rows that the last read covers, and nothing yet accounts for.
func (p *placer) pending(g *group) []*row {
	return slices.DeleteFunc(slices.Clone(g.rows), func(r *row) bool { return r.placed || !p.Read.CoversImport(*r.Import) })
}

// markSharedRemovals serves a deleted label whose events have vanished. Removals on several
// targets at one timestamp mean that it was deleted, unless a backfill copied the removal.
func (p *placer) markSharedRemovals(g *group) {
	pending := p.pending(g)
	for _, r := range pending {
		isCopyOfIt := func(o *row) bool { return o != r && o.Copied() && o.Action == r.Action && p.inWindow(o.At, r.At) }
		if r.Shared && !r.likelyCopied() && !slices.ContainsFunc(pending, isCopyOfIt) {
			p.markMadeUp(r)
		}
	}
}

// matchInWindow pairs copies with the events of their very second, and covered hooks with
// those inside the window. An event takes one of each.
func (p *placer) matchInWindow(g *group) {
	events := p.eventsOf(g.labels)
	if len(events) == 0 {
		return
	}
	for _, r := range g.rows {
		if !r.placed && r.Copied() {
			if e := copiedEvent(events, r); e != nil {
				p.attachCopy(e, r)
			}
		}
	}
	hooks := p.pending(g)
	taken := match.Assign(
		match.Points(hooks, func(r *row) match.Point { return match.Point{At: r.At, Action: r.Action, ActorID: r.Actor.ID} }),
		match.NewIndex(match.Points(events, (*Entry).point), p.window, func(j int) bool { return len(events[j].hooks) == 0 }),
		func(i, j int) (match.Cost, bool) {
			r, e := hooks[i], events[j]
			if r.copiesOtherThan(e) {
				return match.Cost{}, false
			}
			same := r.Actor.MayBe(e.Actor)
			// A row that may be made up must not lend its actor to an older removal.
			undone := r.Shared && j+1 < len(events) && events[j+1].Action != r.Action && events[j+1].At.Before(r.At)
			return match.PairCost(same, match.Gap(r.At, e.At)), !undone && (same || !e.At.After(r.At))
		})
	for i, j := range taken {
		if j >= 0 {
			p.attachHook(events[j], hooks[i])
		}
	}
}

// copiesOtherThan reports whether r is the copy of some other event than e, one that has
// vanished. A backfill goes in order, so it would have copied an earlier e first.
func (r *row) copiesOtherThan(e *Entry) bool {
	return r.likelyCopied() && (e.At.After(r.At) || slices.ContainsFunc(e.copies, func(o *row) bool { return o.ID < r.ID }))
}

// copiedEvent returns the event that r is a copy of: one of its second and action,
// by its actor if there is one, and not yet copied under its name if there is one.
func copiedEvent(events []*Entry, r *row) (best *Entry) {
	least := 0
	for _, e := range match.Within(events, r.At, 0) {
		rank := 0
		if !r.Actor.MayBe(e.Actor) {
			rank += 2
		}
		if slices.ContainsFunc(e.copies, func(o *row) bool { return o.group == r.group }) {
			rank++
		}
		if e.Action == r.Action && (best == nil || rank < least) {
			best, least = e, rank
		}
	}
	return best
}

// matchOutsideWindow deals with the covered rows that have no event near them. One is made
// up for the label's deletion, or came late, or repeats an earlier event; or else its event
// has vanished, and it stays unmatched.
func (p *placer) matchOutsideWindow(g *group) {
	events := p.eventsOf(g.labels)
	if len(events) == 0 {
		return
	}
	var unmatched *row // the latest
	for _, r := range p.pending(g) {
		e, next := p.repeatedEvent(events, r), match.FirstAfter(events, r.At)
		if next == 0 {
			if e != nil && !r.copiesOtherThan(e) {
				p.attachHook(e, r)
			} else {
				g.hasVanished = true
			}
			continue
		}
		last := events[next-1]
		actionBefore := last.Action
		if unmatched != nil && unmatched.At.After(last.At) {
			actionBefore = unmatched.Action
		}
		switch {
		case p.isDeletionRow(r, last, events[next:]) && (last.Action == timeline.Labeled || e == nil || r.Shared):
			p.markMadeUp(r)
		case e == nil,
			r.copiesOtherThan(e) && r.Action != actionBefore,
			next == len(events) && p.explainsLastRead(r, last):
			unmatched, g.hasVanished = r, true
		default:
			p.attachHook(e, r)
		}
	}
}

// isDeletionRow reports whether r can be the removal that a mirror wrote when a label was
// deleted: it follows the last event of a label that no longer exists.
func (p *placer) isDeletionRow(r *row, last *Entry, later []*Entry) bool {
	return r.Action == timeline.Unlabeled && p.isDeleted(last.Label) && !r.copiesOtherThan(last) &&
		!slices.ContainsFunc(later, func(e *Entry) bool { return e.Label == last.Label })
}

// explainsLastRead reports whether only r explains what the last read found: the label is
// on although its last event removed it, or the reverse.
func (p *placer) explainsLastRead(r *row, last *Entry) bool {
	return !p.isDeleted(last.Label) && r.Action != last.Action && p.Read.HasLabel(last.Label) == (r.Action == timeline.Labeled)
}

// repeatedEvent returns the event that a hook came late for, or else the one that it
// repeats: the newest of its action and actor. A later one counts only if no earlier does,
// and only inside the window, for the mirror's clock may have been slow.
//
// A row that may stand for a vanished event is never taken for a distant one: one that
// looks like a copy, or any under a name whose earlier rows have no event.
func (p *placer) repeatedEvent(events []*Entry, r *row) (found *Entry) {
	if r.Copied() || r.group.hasVanished {
		events = match.Within(events, r.At, p.window)
	}
	next := match.FirstAfter(events, r.At)
	for i := next - 1; i >= 0 && (found == nil || next-i <= match.MaxWalk); i-- {
		switch e := events[i]; {
		case !r.fits(e):
		case len(e.hooks) == 0 || (found == nil && p.inWindow(e.At, r.At)):
			return e
		case found == nil:
			found = e
		}
	}
	if found == nil {
		later := match.Within(events[next:], r.At, p.window)
		if i := slices.IndexFunc(later, r.fits); i >= 0 {
			return later[i]
		}
	}
	return found
}

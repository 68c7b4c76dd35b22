package reconcile

import (
	"cmp"
	"slices"

	"labeltrail/internal/timeline"
)

// A mirror wrote up to two rows for an action: a copy of its timeline event, and a hook,
// timed when the webhook arrived. It named labels and kept no ids. Its rows are placed
// in three steps:
//
//  1. Exact duplicates are folded, and rows that may stand for a rename are noted (here).
//  2. Events answer for the rows that they can (answer.go, former.go).
//  3. What is left pairs up where there is no doubt, and yields rows (twins.go).

// item is an import, with the later rows that duplicate it exactly.
type item struct {
	*timeline.Import
	pile       *pile
	duplicates []int64
	partner    *item // the other half, if it and a row of another label look like a rename
	inRun      bool  // it looks like a copy, and so does a row of the target with the id next to its own
	placed     bool  // an entry accounts for it, or it is made up
}

// pile is a target's imports under one label name.
type pile struct {
	name      string
	items     []*item            // by time, then id
	labels    []timeline.LabelID // of the events that can answer for them
	renamedTo *pile
}

// runGap is how far apart the ids of rows can lie that a mirror wrote one after the
// other: other targets' rows may have come between.
const runGap = 30

// placeImports gives every import to an entry, and returns those that are made up.
func (m *merge) placeImports() (madeUp []int64) {
	piles := pileUp(m.Imports)
	if m.Read != nil || len(m.Events) > 0 {
		for _, it := range m.answer(piles) {
			madeUp = append(append(madeUp, it.ID), it.duplicates...)
		}
		m.nameBlankedEvents()
	}
	seen := m.horizon(piles)
	for _, p := range piles {
		m.keep(p, seen)
	}
	for _, t := range m.threads {
		m.joinSightings(t)
	}
	return madeUp
}

// pileUp sorts imports into piles, by name.
func pileUp(imports []timeline.Import) []*pile {
	all := make([]item, len(imports))
	items := make([]*item, len(imports))
	for i := range imports {
		all[i].Import, items[i] = &imports[i], &all[i]
	}
	slices.SortFunc(items, func(a, b *item) int { return cmp.Compare(a.ID, b.ID) })
	for i, it := range items[1:] {
		prev := items[i]
		if prev.Copied() && it.Copied() && it.ID == prev.ID+1 && !it.At.Before(prev.At) {
			prev.inRun, it.inRun = true, true
		}
		if it.At.Equal(prev.At) && prev.Action == timeline.Unlabeled && it.Action == timeline.Labeled &&
			it.LabelName != prev.LabelName && (it.At.Nanosecond() != 0 || prev.Shared) {
			prev.partner, it.partner = it, prev
		}
	}
	slices.SortFunc(items, func(a, b *item) int {
		if a.LabelName != b.LabelName {
			return cmp.Compare(a.LabelName, b.LabelName)
		}
		return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.ID, b.ID))
	})
	var piles []*pile
	for len(items) > 0 {
		first, n := items[0], 1
		for n < len(items) && items[n].LabelName == first.LabelName && items[n].At.Equal(first.At) {
			n++
		}
		if len(piles) == 0 || piles[len(piles)-1].name != first.LabelName {
			piles = append(piles, &pile{name: first.LabelName})
		}
		p := piles[len(piles)-1]
		for _, it := range items[:n] {
			it.pile = p
		}
		p.items, items = append(p.items, foldDuplicates(items[:n])...), items[n:]
	}
	return piles
}

func (it *item) sameAs(o *item) bool { return it.Action == o.Action && it.Actor == o.Actor }

// foldDuplicates folds rows of one label and instant, given in id order. Only a table
// without the natural key has any. There each backfill wrote the instant's rows again,
// and an add that came straight after a removal is a real re-add.
func foldDuplicates(group []*item) []*item {
	if len(group) == 1 {
		return group
	}
	period := 1
	for ; period < len(group); period++ {
		if len(group)%period == 0 && slices.EqualFunc(group[period:], group[:len(group)-period], (*item).sameAs) {
			break
		}
	}
	for i, it := range group[period:] {
		group[i%period].duplicates = append(group[i%period].duplicates, it.ID)
	}
	var kept []*item
	for i, it := range group[:period] {
		first := slices.IndexFunc(kept, it.sameAs)
		if first < 0 || (kept[len(kept)-1] == group[i-1] && group[i-1].Action != it.Action && it.ID-group[i-1].ID <= runGap) {
			kept = append(kept, it)
		} else {
			kept[first].duplicates = append(append(kept[first].duplicates, it.ID), it.duplicates...)
		}
	}
	return kept
}

// home returns the label of the rows that a pile yields by itself.
func (m *merge) home(p *pile) timeline.LabelID {
	for range len(m.Imports) { // renames can go in a circle
		if p.renamedTo == nil {
			break
		}
		p = p.renamedTo
	}
	// The stand-in for a name follows what deliveries tell of its label.
	named := timeline.NamedLabel(p.name)
	named.Name = m.name(named.ID, p.name)
	id := m.resolve(named)
	if id < 0 || slices.Contains(m.Unlisted, id) {
		for _, label := range p.labels {
			if label != 0 {
				return label
			}
		}
	}
	if id < 0 {
		for _, s := range m.Sightings {
			if s.Label.Name == p.name {
				id = max(id, s.Label.ID)
			}
		}
	}
	return id
}

// take makes it evidence for e. As with a sighting, only a row inside the window may
// fill in an unknown actor.
func (m *merge) take(e *entry, it *item, asCopy bool) {
	if it.placed = true; asCopy {
		e.copies = append(e.copies, it)
	} else {
		e.hooks = append(e.hooks, it)
	}
	if apart(it.At, e.at) <= m.window {
		e.actor = e.actor.Or(it.Actor)
	}
}

// addImports lists an entry's imports on its row. A copy under the label's present name
// comes first: it is right as it stands, and holds the key that the mirror will try again.
func (m *merge) addImports(r *Row, e *entry) {
	if e.sighting == nil && len(e.hooks) > 0 {
		r.SeenName = e.hooks[0].LabelName
	} else if r.SeenName == "" && len(e.copies) > 0 {
		r.SeenName = e.copies[0].LabelName
	}
	r.LabelName, r.Doubtful = m.name(e.label, r.SeenName), e.doubtful
	items := slices.Concat(e.copies, e.hooks)
	if i := slices.IndexFunc(e.copies, func(it *item) bool { return it.LabelName == r.LabelName }); i > 0 {
		items[0], items[i] = items[i], items[0]
	}
	r.Imports = make([]int64, 0, len(items))
	for _, it := range items {
		r.Imports = append(append(r.Imports, it.ID), it.duplicates...)
	}
}

package mirror

import (
	"cmp"
	"slices"
	"time"

	"labeltrail/internal/timeline"
)

// row is an import, with the later rows that duplicate it exactly.
type row struct {
	*timeline.Import
	group      *group
	duplicates []int64
	renameHalf *row // the other half, if this row and one of another label look like a rename
	inRun      bool // it looks like a copy, and so does a row of the target with the id next to its own
	placed     bool // an entry accounts for it, or it is made up
}

// Time implements match.Timed.
func (r *row) Time() time.Time { return r.At }

func (r *row) sameAs(o *row) bool { return r.Action == o.Action && r.Actor == o.Actor }

// likelyCopied reports whether more than its whole second says that a row is a copy.
func (r *row) likelyCopied() bool { return r.inRun || (r.Copied() && r.Actor.ID == 0) }

// mayStartRename reports whether r looks like the removal that a mirror wrote for a rename.
func (r *row) mayStartRename() bool { return r.renameHalf != nil && r.Action == timeline.Unlabeled }

// group is a target's imports under one label name.
type group struct {
	name      string
	rows      []*row             // by time, then id
	labels    []timeline.LabelID // of the events that can account for them
	renamedTo *group
	// hasVanished says that a covered row has stayed without an event.
	hasVanished bool
}

// runGap is how far apart the ids of rows can lie that a mirror wrote one after the
// other: other targets' rows may have come between.
const runGap = 30

// groupByName sorts imports into groups, in name order.
func groupByName(imports []timeline.Import) []*group {
	all := make([]row, len(imports))
	rows := make([]*row, len(imports))
	for i := range imports {
		all[i].Import, rows[i] = &imports[i], &all[i]
	}
	slices.SortFunc(rows, func(a, b *row) int { return cmp.Compare(a.ID, b.ID) })
	for i, r := range rows[1:] {
		prev := rows[i]
		if prev.Copied() && r.Copied() && r.ID == prev.ID+1 && !r.At.Before(prev.At) {
			prev.inRun, r.inRun = true, true
		}
		if looksLikeRename(prev, r) {
			prev.renameHalf, r.renameHalf = r, prev
		}
	}
	slices.SortFunc(rows, func(a, b *row) int {
		if a.LabelName != b.LabelName {
			return cmp.Compare(a.LabelName, b.LabelName)
		}
		return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.ID, b.ID))
	})
	var groups []*group
	for len(rows) > 0 {
		first, n := rows[0], 1
		for n < len(rows) && rows[n].LabelName == first.LabelName && rows[n].At.Equal(first.At) {
			n++
		}
		if len(groups) == 0 || groups[len(groups)-1].name != first.LabelName {
			groups = append(groups, &group{name: first.LabelName})
		}
		g := groups[len(groups)-1]
		for _, r := range rows[:n] {
			r.group = g
		}
		g.rows, rows = append(g.rows, foldDuplicates(rows[:n])...), rows[n:]
	}
	return groups
}

// looksLikeRename reports whether two consecutive rows remove one name and add another at
// one instant. On a whole second that is common by chance, so other targets must share it.
func looksLikeRename(first, second *row) bool {
	exchange := first.Action == timeline.Unlabeled && second.Action == timeline.Labeled && first.LabelName != second.LabelName
	return exchange && first.At.Equal(second.At) && (first.At.Nanosecond() != 0 || first.Shared)
}

// foldDuplicates folds rows of one label and instant, given in id order. Only a table
// without the natural key has any. There each backfill wrote the instant's rows again,
// and an add that came straight after a removal is a real re-add.
func foldDuplicates(rows []*row) []*row {
	if len(rows) == 1 {
		return rows
	}
	period := 1
	for ; period < len(rows); period++ {
		if len(rows)%period == 0 && slices.EqualFunc(rows[period:], rows[:len(rows)-period], (*row).sameAs) {
			break
		}
	}
	for i, r := range rows[period:] {
		rows[i%period].duplicates = append(rows[i%period].duplicates, r.ID)
	}
	var kept []*row
	for i, r := range rows[:period] {
		first := slices.IndexFunc(kept, r.sameAs)
		if first < 0 || (kept[len(kept)-1] == rows[i-1] && r.undoes(rows[i-1])) {
			kept = append(kept, r)
		} else {
			kept[first].duplicates = append(append(kept[first].duplicates, r.ID), r.duplicates...)
		}
	}
	return kept
}

// undoes reports whether r is the opposite of prev, and was written straight after it.
func (r *row) undoes(prev *row) bool { return prev.Action != r.Action && r.ID-prev.ID <= runGap }

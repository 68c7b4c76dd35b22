package reconcile

import (
	"cmp"
	"slices"

	"labeltrail/internal/timeline"
)

// Update is a stored row and what it becomes. The two have the same ID.
type Update struct{ Old, New timeline.Row }

// Removal is a stored row that no longer stands by itself.
type Removal struct {
	Row timeline.Row
	// Into is the stored row that now accounts for its evidence; zero if there is none.
	Into int64
}

// Changes turns stored rows into derived ones.
type Changes struct {
	Insert []timeline.Row // one with an ID is an import that returns from the archive
	Update []Update
	Remove []Removal
}

// Empty reports whether the stored rows are already right.
func (c Changes) Empty() bool { return len(c.Insert)+len(c.Update)+len(c.Remove) == 0 }

// Diff gives derived rows the IDs of the stored rows that they continue, and returns
// what must be written. A row keeps its ID by its event, or else by its sighting if it is
// older than its imports, or else as one of those, so neither confirming it nor a mirror's
// copy changes its ID. stored must be in ID order.
func Diff(stored []timeline.Row, derived []Row) Changes {
	var c Changes
	byEvent := make(map[int64]*Row, min(len(stored), len(derived)))
	bySighting := make(map[int64]*Row)
	if len(stored) > 0 {
		for i := range derived {
			r := &derived[i]
			if r.EventID != 0 {
				byEvent[r.EventID] = r
			}
			for _, id := range r.Sightings {
				bySighting[id] = r
			}
		}
	}
	keep := func(old timeline.Row, r *Row) bool {
		if r == nil || r.ID != 0 {
			return false
		}
		if r.ID = old.ID; !old.Equal(r.Row) {
			c.Update = append(c.Update, Update{old, r.Row})
		}
		return true
	}
	var rest []timeline.Row
	for _, old := range stored {
		if !keep(old, byEvent[old.EventID]) {
			rest = append(rest, old)
		}
	}
	rest = slices.DeleteFunc(rest, func(old timeline.Row) bool {
		r := bySighting[old.SightingID]
		return r != nil && len(r.Imports) > 0 && old.ID < slices.Min(r.Imports) && keep(old, r)
	})
	byImport, rest := keepImports(rest, derived, keep)
	for _, old := range rest {
		r := cmp.Or(byEvent[old.EventID], byImport[old.ID], bySighting[old.SightingID])
		if r == nil && len(byImport) > 0 {
			r = findEqual(derived, old)
		}
		switch {
		case keep(old, r):
		case r != nil:
			c.Remove = append(c.Remove, Removal{old, r.ID})
		default:
			c.Remove = append(c.Remove, Removal{Row: old})
		}
	}
	for i := range derived {
		r := &derived[i]
		if r.ID != 0 {
			continue
		}
		if j := slices.IndexFunc(r.Imports, func(id int64) bool { return indexOf(stored, id) < 0 }); j >= 0 {
			r.ID = r.Imports[j]
		}
		c.Insert = append(c.Insert, r.Row)
	}
	return c
}

// keepImports offers each derived row the stored rows that are its imports, best first.
// It returns the row that accounts for each import, and the stored rows left over.
func keepImports(stored []timeline.Row, derived []Row, keep func(timeline.Row, *Row) bool) (map[int64]*Row, []timeline.Row) {
	var byImport map[int64]*Row
	for i := range derived {
		r := &derived[i]
		for _, id := range r.Imports {
			if byImport == nil {
				byImport = make(map[int64]*Row, len(stored))
			}
			byImport[id] = r
			if j := indexOf(stored, id); j >= 0 {
				keep(stored[j], r)
			}
		}
	}
	return byImport, slices.DeleteFunc(stored, func(old timeline.Row) bool {
		r := byImport[old.ID]
		return r != nil && r.ID == old.ID
	})
}

// findEqual finds a derived row by its values. That is the only way to recognise one whose
// imports' IDs have all been kept by other rows.
func findEqual(derived []Row, old timeline.Row) *Row {
	old.ID = 0
	if i := slices.IndexFunc(derived, func(r Row) bool { return r.Equal(old) }); i >= 0 {
		return &derived[i]
	}
	return nil
}

// indexOf finds a stored row by its ID, or returns -1.
func indexOf(stored []timeline.Row, id int64) int {
	if i, found := slices.BinarySearchFunc(stored, id, func(r timeline.Row, id int64) int { return cmp.Compare(r.ID, id) }); found {
		return i
	}
	return -1
}

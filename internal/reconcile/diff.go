package reconcile

import "labeltrail/internal/timeline"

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
	Insert []timeline.Row
	Update []Update
	Remove []Removal
}

// Empty reports whether the stored rows are already right.
func (c Changes) Empty() bool { return len(c.Insert)+len(c.Update)+len(c.Remove) == 0 }

// Diff gives derived rows the IDs of the stored rows that they continue, and returns
// what must be written. A row keeps its ID by its event, or else by its sighting, so
// confirming it changes no ID. stored must be in ID order.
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
	for _, old := range rest {
		r := byEvent[old.EventID]
		if r == nil {
			r = bySighting[old.SightingID]
		}
		switch {
		case keep(old, r):
		case r != nil:
			c.Remove = append(c.Remove, Removal{old, r.ID})
		default:
			c.Remove = append(c.Remove, Removal{Row: old})
		}
	}
	for _, r := range derived {
		if r.ID == 0 {
			c.Insert = append(c.Insert, r.Row)
		}
	}
	return c
}

package match

// maxDisplaced bounds how many pairs one item may try to move aside, which keeps the work
// linear when someone toggles a label for hours. Below it, and outside a crowd, the result is
// the cheapest possible. Past either it is still one to one, and no item is left beside a
// free slot that it could take.
const maxDisplaced = 16

// slot is something that an item can be assigned to.
type slot struct {
	owner     int  // item index + 1; zero if free
	paid      Cost // what the owner's pairing costs
	potential Cost

	// The state of the search for item number search-1.
	search  int
	settled bool
	dist    Cost
	from    int
	price   Cost
}

// Assign is Solve for the slots of one index, which it uses up. An item may take a slot of its
// action within the window, if price allows.
func Assign(items []Point, index *Index, price func(item, slot int) (Cost, bool)) []int {
	return Solve(len(items), len(index.points), func(item int, taken func(int) bool, offer func(int, Cost)) {
		for slot := range index.Search(items[item], taken) {
			if cost, ok := price(item, slot); ok {
				offer(slot, cost)
			}
		}
	})
}

// Solve pairs items with slots one to one at the least total cost, and returns each item's
// slot, or -1. It has candidates offer the slots that an item may take.
//
// It is the Hungarian method on a sparse graph: each item in turn follows the
// cheapest chain of displacements to a free slot. Every item also has a slot of its
// own that stands for staying unpaired.
func Solve(items, slots int, candidates func(item int, taken func(slot int) bool, offer func(slot int, cost Cost))) []int {
	all := make([]slot, slots+items)
	taken := make([]int, items)
	owned := func(i int) bool { return all[i].owner != 0 }
	var reached []int
	for start := range items {
		reached = reached[:0]
		item, base := start, Cost{}
		reach := func(i int, p Cost) {
			s := &all[i]
			dist := base.Plus(p).minus(s.potential)
			if s.search != start+1 {
				s.search, s.settled = start+1, false
				reached = append(reached, i)
			} else if s.settled || !dist.Less(s.dist) {
				return
			}
			s.dist, s.from, s.price = dist, item, p
		}
		var end int
		for displaced := 0; ; displaced++ {
			candidates(item, owned, reach)
			reach(slots+item, Cost{Unpaired: 1})
			end = nearest(all, reached, displaced >= maxDisplaced)
			s := &all[end]
			if s.owner == 0 {
				break
			}
			s.settled = true
			item, base = s.owner-1, s.dist.minus(s.paid).Plus(s.potential)
		}
		for _, i := range reached {
			if s := &all[i]; s.settled {
				s.potential = s.potential.Plus(s.dist).minus(all[end].dist)
			}
		}
		for {
			s := &all[end]
			s.owner, s.paid = s.from+1, s.price
			end, taken[s.from] = taken[s.from], end
			if s.from == start {
				break
			}
		}
	}
	for item, i := range taken {
		if i >= slots {
			taken[item] = -1
		}
	}
	return taken
}

// nearest returns the cheapest slot still open to the search, a free one on a tie.
func nearest(all []slot, reached []int, onlyFree bool) int {
	best := -1
	for _, i := range reached {
		s := &all[i]
		if s.settled || (onlyFree && s.owner != 0) {
			continue
		}
		if best < 0 || s.dist.Less(all[best].dist) || (s.dist == all[best].dist && s.owner == 0 && all[best].owner != 0) {
			best = i
		}
	}
	return best
}

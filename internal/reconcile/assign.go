package reconcile

import "time"

// cost ranks pairings. Each field counts only when those before it are equal.
type cost struct {
	unpaired  int64
	strangers int64 // pairs whose actors differ
	guesses   int64 // events with no actor that take a sighting which another event fits in full
	apart     int64 // milliseconds
	spread    int64 // the same squared, so that ties pair in order
}

func pairCost(sameActor bool, gap time.Duration) cost {
	c := cost{apart: gap.Milliseconds(), spread: gap.Milliseconds() * gap.Milliseconds()}
	if !sameActor {
		c.strangers = 1
	}
	return c
}

func (c cost) plus(o cost) cost {
	return cost{c.unpaired + o.unpaired, c.strangers + o.strangers, c.guesses + o.guesses, c.apart + o.apart, c.spread + o.spread}
}

func (c cost) minus(o cost) cost {
	return cost{c.unpaired - o.unpaired, c.strangers - o.strangers, c.guesses - o.guesses, c.apart - o.apart, c.spread - o.spread}
}

func (c cost) less(o cost) bool {
	switch {
	case c.unpaired != o.unpaired:
		return c.unpaired < o.unpaired
	case c.strangers != o.strangers:
		return c.strangers < o.strangers
	case c.guesses != o.guesses:
		return c.guesses < o.guesses
	case c.apart != o.apart:
		return c.apart < o.apart
	}
	return c.spread < o.spread
}

// maxDisplaced bounds how many pairs one item may try to move aside, which keeps
// the work linear when someone toggles a label for hours. Below it the result is
// the cheapest possible; past it, it is still one to one.
const maxDisplaced = 16

// slot is something that an item can be assigned to.
type slot struct {
	owner     int  // item index + 1; zero if free
	paid      cost // what the owner's pairing costs
	potential cost

	// The state of the search for item number search-1.
	search  int
	settled bool
	dist    cost
	from    int
	price   cost
}

// assign pairs items with slots one to one at the least total cost, and returns each
// item's slot, or -1. Item i may take the slots in span(i) that price allows.
//
// It is the Hungarian method on a sparse graph: each item in turn follows the
// cheapest chain of displacements to a free slot. Every item also has a slot of its
// own that stands for staying unpaired.
func assign(items, slots int, span func(item int) (lo, hi int), price func(item, slot int) (cost, bool)) []int {
	all := make([]slot, slots+items)
	taken := make([]int, items)
	var reached []int
	for start := range items {
		reached = reached[:0]
		item, base := start, cost{}
		reach := func(i int, p cost) {
			s := &all[i]
			dist := base.plus(p).minus(s.potential)
			if s.search != start+1 {
				s.search, s.settled = start+1, false
				reached = append(reached, i)
			} else if s.settled || !dist.less(s.dist) {
				return
			}
			s.dist, s.from, s.price = dist, item, p
		}
		var end int
		for displaced := 0; ; displaced++ {
			for i, hi := span(item); i < hi; i++ {
				if p, ok := price(item, i); ok {
					reach(i, p)
				}
			}
			reach(slots+item, cost{unpaired: 1})
			end = nearest(all, reached, displaced >= maxDisplaced)
			s := &all[end]
			if s.owner == 0 {
				break
			}
			s.settled = true
			item, base = s.owner-1, s.dist.minus(s.paid).plus(s.potential)
		}
		for _, i := range reached {
			if s := &all[i]; s.settled {
				s.potential = s.potential.plus(s.dist).minus(all[end].dist)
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
		if best < 0 || s.dist.less(all[best].dist) || (s.dist == all[best].dist && s.owner == 0 && all[best].owner != 0) {
			best = i
		}
	}
	return best
}

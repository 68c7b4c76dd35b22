package match

import "time"

// Cost ranks pairings. Each field counts only when those before it are equal.
type Cost struct {
	Unpaired    int64
	OtherActors int64 // pairs whose actors differ
	Guesses     int64 // events with no actor that take a sighting which another event fits in full
	gap         int64 // milliseconds
	gapSquared  int64 // so that ties pair in order
}

// PairCost returns the cost of one pair.
func PairCost(sameActor bool, gap time.Duration) Cost {
	c := Cost{gap: gap.Milliseconds(), gapSquared: gap.Milliseconds() * gap.Milliseconds()}
	if !sameActor {
		c.OtherActors = 1
	}
	return c
}

// Plus returns the sum of two costs.
func (c Cost) Plus(o Cost) Cost {
	return Cost{c.Unpaired + o.Unpaired, c.OtherActors + o.OtherActors, c.Guesses + o.Guesses, c.gap + o.gap, c.gapSquared + o.gapSquared}
}

func (c Cost) minus(o Cost) Cost {
	return Cost{c.Unpaired - o.Unpaired, c.OtherActors - o.OtherActors, c.Guesses - o.Guesses, c.gap - o.gap, c.gapSquared - o.gapSquared}
}

// Less reports whether c is cheaper than o.
func (c Cost) Less(o Cost) bool {
	switch {
	case c.Unpaired != o.Unpaired:
		return c.Unpaired < o.Unpaired
	case c.OtherActors != o.OtherActors:
		return c.OtherActors < o.OtherActors
	case c.Guesses != o.Guesses:
		return c.Guesses < o.Guesses
	case c.gap != o.gap:
		return c.gap < o.gap
	}
	return c.gapSquared < o.gapSquared
}

package match

import "time"

// Cost ranks pairings. Each field counts only when those before it are equal.
type Cost struct {
	Unpaired   int64
	Doubts     int64 // reasons to think that a pair is wrong, such as differing actors
	gap        int64 // milliseconds
	gapSquared int64 // so that ties pair in order
	fallback   int64 // negative: the more such pairs and the nearer, the less
}

// PairCost returns the cost of one pair. One that is not sure counts as a doubt.
func PairCost(sure bool, gap time.Duration) Cost {
	c := Cost{gap: gap.Milliseconds(), gapSquared: gap.Milliseconds() * gap.Milliseconds()}
	if !sure {
		c.Doubts = 1
	}
	return c
}

// FallbackCost returns the cost of a pair that is only better than none. No number of
// these is worth making the other pairs any worse.
func FallbackCost(gap time.Duration) Cost {
	const longerThanAnyGap = 1 << 44 // milliseconds
	return Cost{Unpaired: 1, fallback: gap.Milliseconds() - longerThanAnyGap}
}

// Plus returns the sum of two costs.
func (c Cost) Plus(o Cost) Cost {
	return Cost{c.Unpaired + o.Unpaired, c.Doubts + o.Doubts, c.gap + o.gap, c.gapSquared + o.gapSquared, c.fallback + o.fallback}
}

func (c Cost) minus(o Cost) Cost {
	return Cost{c.Unpaired - o.Unpaired, c.Doubts - o.Doubts, c.gap - o.gap, c.gapSquared - o.gapSquared, c.fallback - o.fallback}
}

// Less reports whether c is cheaper than o.
func (c Cost) Less(o Cost) bool {
	switch {
	case c.Unpaired != o.Unpaired:
		return c.Unpaired < o.Unpaired
	case c.Doubts != o.Doubts:
		return c.Doubts < o.Doubts
	case c.gap != o.gap:
		return c.gap < o.gap
	case c.gapSquared != o.gapSquared:
		return c.gapSquared < o.gapSquared
	}
	return c.fallback < o.fallback
}

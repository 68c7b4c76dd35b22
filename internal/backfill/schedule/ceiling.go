package schedule

// Ceiling sizes the requests for targets. A size halves after a request that was too
// heavy, and grows by a quarter after one that went well.
//
// A timeout costs 10 s and extra points, so a size that fails again after growing back is
// remembered. With a provider that can serve 40:
//
//	74 fails, 37, 47 fails, 23, 29, then 35 for 32 pages, 44 fails, and 33 for 64 pages.
type Ceiling struct {
	TooHeavy int  `json:"too_heavy,omitempty"` // the size that failed last, until one as large succeeds
	Strikes  int  `json:"strikes,omitempty"`   // how often it has failed, failures in a row counting once
	Falling  bool `json:"falling,omitempty"`   // the last request failed
	Hold     int  `json:"hold,omitempty"`      // full pages to go before TooHeavy is approached again
}

// Shrink returns the size after a request for so many targets was too heavy.
func (c *Ceiling) Shrink(asked int) (size int) {
	if asked <= 1 {
		*c = Ceiling{} // the fault is one target's, or the provider's
		return 0
	}
	if !c.Falling {
		c.Strikes++
	}
	if c.Strikes > 1 {
		c.Hold = 8 << min(c.Strikes, 5)
	}
	c.TooHeavy, c.Falling = asked, true
	return asked / 2
}

// Grow returns the size to follow one at which a request for so many targets went well.
func (c *Ceiling) Grow(size, asked, largest int) int {
	if c.Falling = false; asked >= c.TooHeavy {
		*c = Ceiling{}
	}
	if c.Hold > 0 {
		if largest = c.TooHeavy * 3 / 4; asked >= size {
			c.Hold--
		}
	}
	return min(size+size/4+1, largest)
}

package forge

import (
	"sync"
	"time"
)

// Clock is the world's time. It follows real time until Set or Advance makes
// it virtual; from then on it moves only when told to.
type Clock struct {
	mu      sync.Mutex
	virtual bool
	now     time.Time
	skew    time.Duration // from real time
}

// Now returns the world's time, in UTC.
func (c *Clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.virtual {
		return c.now
	}
	return time.Now().UTC().Add(c.skew)
}

// Set stops the clock at t.
func (c *Clock) Set(t time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.virtual, c.now = true, t.UTC()
}

// Advance moves the clock on by d and leaves it stopped.
func (c *Clock) Advance(d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.virtual {
		c.virtual, c.now = true, time.Now().UTC().Add(c.skew)
	}
	c.now = c.now.Add(d)
}

// UseRealTime makes the clock follow real time again.
func (c *Clock) UseRealTime() { c.Follow(0) }

// Follow makes the clock run that far ahead of real time, or behind it.
func (c *Clock) Follow(skew time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.virtual, c.skew = false, skew
}

// pace advances a virtual clock and leaves a real one alone.
func (c *Clock) pace(d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.now = c.now.Add(d)
}

// Deadline passes on whichever clock gets there first, the world's or the real one, so that a
// client can sleep through a wait while the world's stands still.
type Deadline struct{ world, wall time.Time }

// Deadline returns the one that passes in d.
func (c *Clock) Deadline(d time.Duration) Deadline {
	return Deadline{c.Now().Add(d), time.Now().Add(d)}
}

// Until returns the time left until a deadline; zero once it has passed.
func (c *Clock) Until(d Deadline) time.Duration {
	return max(0, min(d.world.Sub(c.Now()), time.Until(d.wall)))
}

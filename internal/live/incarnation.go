package live

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"labeltrail/internal/store"
)

const (
	// An incarnation is trusted for less time than a restore takes, and while deliveries
	// keep coming it is asked for again before that.
	incarnationLife    = 125 * time.Millisecond
	incarnationRefresh = 50 * time.Millisecond
)

// incarnationCache remembers store.Incarnation. It asks only when it is used, so an idle
// gate sends PostgreSQL nothing. A name is empty if it is not known.
type incarnationCache struct {
	store  *store.Store
	asking singleflight.Group
	known  atomic.Pointer[incarnation]
}

type incarnation struct {
	name    string
	askedAt time.Time
}

func (c *incarnationCache) load() incarnation {
	if known := c.known.Load(); known != nil {
		return *known
	}
	return incarnation{}
}

// last returns the name last heard, however long ago.
func (c *incarnationCache) last() string {
	known := c.load()
	if time.Since(known.askedAt) >= incarnationRefresh {
		c.refresh()
	}
	return known.name
}

// current returns a name that can be trusted, if one comes in time.
func (c *incarnationCache) current(wait time.Duration) string {
	if time.Since(c.load().askedAt) >= incarnationLife {
		select {
		case <-c.refresh():
		case <-time.After(wait):
		}
	}
	if known := c.load(); time.Since(known.askedAt) < incarnationLife {
		return known.name
	}
	return ""
}

func (c *incarnationCache) refresh() <-chan singleflight.Result {
	return c.asking.DoChan("", func() (any, error) {
		askedAt := time.Now()
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		name, err := c.store.Incarnation(ctx)
		c.known.Store(&incarnation{name, askedAt})
		return nil, err
	})
}

// Package share gives each caller a share of a server: so many requests at once of each kind of
// work. A request holds one turn from its start to its last byte, so the shares bound
// connections to the database, processor time and memory alike.
//
// Work that is no request's, such as a command's, has no turn and is not limited.
package share

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"labeltrail/internal/timeline"
)

// Work is a kind of work, by how long it may keep a turn.
type Work int

// A request begins as a Lookup, and may turn out to be more.
const (
	Lookup   Work = iota
	Report        // an answer about more than one target
	Download      // a file, which takes as long as its reader does
)

var limits = [...]struct {
	name           string
	perKey, public int64
	wait           time.Duration
}{
	Lookup:   {"requests", 8, 2, 10 * time.Second},
	Report:   {"answers about many targets", 3, 1, 30 * time.Second},
	Download: {"exports", 2, 2, 5 * time.Second},
}

// maxQueue is how many of a caller's requests may wait for one kind of work.
const maxQueue = 256

// Public is the one caller that all those with no key make up.
const Public = ""

// lane is one caller's turns at one kind of work.
type lane struct {
	size    int64
	own     *semaphore.Weighted
	allKeys *semaphore.Weighted // nil for the public
	queue   atomic.Int32
}

// Shares is the shares of one server.
type Shares struct{ lanes map[string]*[len(limits)]lane }

// New gives a share to each key, and one to the public. All keys together have one turn more than
// each, so that no one of them can take the last.
func New(keys []string) *Shares {
	s := &Shares{map[string]*[len(limits)]lane{Public: {}}}
	for _, key := range keys {
		s.lanes[key] = new([len(limits)]lane)
	}
	for work, limit := range limits {
		allKeys := semaphore.NewWeighted(limit.perKey + 1)
		for caller, lanes := range s.lanes {
			l := &lanes[work]
			if l.size, l.allKeys = limit.perKey, allKeys; caller == Public {
				l.size, l.allKeys = limit.public, nil
			}
			l.own = semaphore.NewWeighted(l.size)
		}
	}
	return s
}

func (l *lane) acquire(ctx context.Context, work Work) error {
	ctx, cancel := context.WithTimeout(ctx, limits[work].wait)
	defer cancel()
	defer l.queue.Add(-1)
	whose := "this key"
	if l.allKeys == nil {
		whose = "callers with no key"
	}
	if l.queue.Add(1) > maxQueue || l.own.Acquire(ctx, 1) != nil {
		return busy(work, whose, l.size)
	}
	if l.allKeys != nil && l.allKeys.Acquire(ctx, 1) != nil {
		l.own.Release(1)
		return busy(work, "all keys together", l.size+1)
	}
	return nil
}

func busy(work Work, whose string, most int64) error {
	running := fmt.Sprintf("%d %s are running", most, limits[work].name)
	if most == 1 {
		running = "another of the " + limits[work].name + " is running"
	}
	return timeline.Errorf(timeline.ErrUnavailable, "%s, which is the most at once for %s: try again when one has ended", running, whose)
}

func (l *lane) release() {
	if l.allKeys != nil {
		l.allKeys.Release(1)
	}
	l.own.Release(1)
}

// turn is a request's place in its caller's share.
type turn struct {
	lanes *[len(limits)]lane

	mu   sync.Mutex
	work Work
	held bool
}

type turnKey struct{}

// Begin waits for a turn for one of the keys, or for Public. Call end when the reply is sent.
func (s *Shares) Begin(ctx context.Context, caller string) (_ context.Context, end func(), err error) {
	t := &turn{lanes: s.lanes[caller]}
	return context.WithValue(ctx, turnKey{}, t), t.giveUp, t.take(ctx, Lookup)
}

// take gives up one turn before it waits for another, so that no two requests wait for each other.
func (t *turn) take(ctx context.Context, work Work) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.held && work <= t.work {
		return nil
	}
	t.release()
	t.work = max(t.work, work)
	err := t.lanes[t.work].acquire(ctx, t.work)
	t.held = err == nil
	return err
}

func (t *turn) release() {
	if t.held {
		t.lanes[t.work].release()
		t.held = false
	}
}

func (t *turn) giveUp() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.release()
}

// Take waits until ctx's request has a turn at such work, or at heavier. Hold no connection meanwhile.
func Take(ctx context.Context, work Work) error {
	if t, ok := ctx.Value(turnKey{}).(*turn); ok {
		return t.take(ctx, work)
	}
	return nil
}

// GiveUp frees the turn of ctx's request while it sleeps. It must Take one before it works again.
func GiveUp(ctx context.Context) {
	if t, ok := ctx.Value(turnKey{}).(*turn); ok {
		t.giveUp()
	}
}

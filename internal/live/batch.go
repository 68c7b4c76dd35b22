package live

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"labeltrail/internal/pg"
	"labeltrail/internal/slicex"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

const (
	// maxBatch is how many deliveries fill a shared batch.
	maxBatch = 256
	// maxPerTarget is how many of one target's deliveries a batch takes. It is large, since
	// a merge costs about the same however many it adds.
	maxPerTarget = 2048
	// secondBatchThreshold is how many targets start a shared batch beside one that is under way. A
	// batch keeps this process and PostgreSQL busy by turns, so a second fills the gaps.
	secondBatchThreshold = 16
	// maxBatchWait is how long a delivery waits for slow shared batches before it starts another.
	maxBatchWait = 20 * time.Millisecond
	// maxShared and maxApart bound the batches under way. Their sum fits the pool for merges.
	maxShared, maxApart = 5, 3
	// longHistory is how many rows make a target's merge slow enough for others to notice.
	longHistory = 500
)

// batcher commits concurrent deliveries together. It never waits to fill a batch: each
// is whatever arrived while the one before was committing.
//
// A target is in one batch at a time, and what arrives for it meanwhile is merged together
// afterwards. Most targets share their batches. One with a long history, or whose batch has
// just failed, as on a lock, gets a batch apart, so that it holds up no other.
type batcher struct {
	store *store.Store
	apart *semaphore.Weighted

	mu      sync.Mutex
	targets map[targetKey]*target // those with deliveries that wait or are under way
	long    map[targetKey]bool    // those known to have a long history
	queue   []*target             // those that wait for a shared batch
	shared  int                   // shared batches under way
}

type targetKey struct {
	repo timeline.RepoKey
	timeline.TargetKey
}

// target is one target's deliveries that no batch has taken, oldest first.
type target struct {
	key     targetKey
	waiting []*request
}

type request struct {
	delivery timeline.Delivery
	arrived  time.Time
	outcome  store.Outcome
	done     chan error
}

// batch is the requests that commit together, by target.
type batch map[*target][]*request

func newBatcher(s *store.Store) *batcher {
	return &batcher{store: s, apart: semaphore.NewWeighted(maxApart), targets: map[targetKey]*target{}, long: map[targetKey]bool{}}
}

func (r *request) key() targetKey {
	return targetKey{r.delivery.Repo.RepoKey, r.delivery.Target.TargetKey}
}

func (r *request) deadline() time.Time { return r.arrived.Add(storeTimeout) }

// deliver returns once the delivery is committed, or has failed or timed out.
func (b *batcher) deliver(d timeline.Delivery) (store.Outcome, error) {
	req := &request{delivery: d, arrived: time.Now(), done: make(chan error, 1)}
	b.mu.Lock()
	if t := b.targets[req.key()]; t != nil {
		t.waiting = append(t.waiting, req)
	} else {
		t = &target{key: req.key(), waiting: []*request{req}}
		b.targets[t.key] = t
		b.schedule(t, nil)
	}
	// It is committed here if it can be: a goroutine would add two wake-ups to the reply.
	var own batch
	if len(b.queue) > 0 && b.queue[len(b.queue)-1].key == req.key() {
		own = b.takeShared()
	}
	b.mu.Unlock()
	if own != nil {
		b.commitShared(own)
	}

	for wait := maxBatchWait; wait > 0; wait = time.Until(req.deadline()) {
		select {
		case err := <-req.done:
			return req.outcome, err
		case <-time.After(wait):
		}
		b.mu.Lock()
		b.startShared()
		b.mu.Unlock()
	}
	return "", context.DeadlineExceeded
}

// schedule finds a batch for a target that is in none. failed are its requests that must be
// tried again. The caller holds mu.
func (b *batcher) schedule(t *target, failed []*request) {
	t.waiting = slices.Insert(t.waiting, 0, failed...)
	switch {
	case len(t.waiting) == 0:
		delete(b.targets, t.key)
	case len(failed) > 0 || b.long[t.key]:
		go b.commitApart(t)
	default:
		b.queue = append(b.queue, t)
	}
}

// take removes a batch's worth of requests, and drops those that have been given up.
func (t *target) take() []*request {
	now := time.Now()
	live := slices.DeleteFunc(t.waiting, func(r *request) bool { return r.deadline().Before(now) })
	n := min(len(live), maxPerTarget)
	t.waiting = live[n:]
	return live[:n:n]
}

// takeShared returns the next shared batch if it is time for one. The caller holds mu.
func (b *batcher) takeShared() batch {
	if len(b.queue) == 0 {
		return nil
	}
	overdue := time.Since(b.queue[0].waiting[0].arrived) >= maxBatchWait
	if due := b.shared == 0 || (b.shared == 1 && len(b.queue) >= secondBatchThreshold) || (overdue && b.shared < maxShared); !due {
		return nil
	}
	next := batch{}
	for size := 0; size < maxBatch && len(b.queue) > 0; b.queue = b.queue[1:] {
		t := b.queue[0]
		next[t] = t.take()
		size += len(next[t])
	}
	b.shared++
	return next
}

// startShared starts a shared batch if it is time for one. The caller holds mu.
func (b *batcher) startShared() {
	if next := b.takeShared(); next != nil {
		go b.commitShared(next)
	}
}

// commitShared commits a batch. If that fails, each of its targets tries again apart.
func (b *batcher) commitShared(shared batch) {
	var requests []*request
	for _, own := range shared {
		requests = append(requests, own...)
	}
	err := b.try(requests)

	b.mu.Lock()
	defer b.mu.Unlock()
	b.shared--
	for t, failed := range shared {
		if err == nil {
			failed = nil
		}
		b.schedule(t, failed)
	}
	b.startShared()
}

// commitApart commits one target's waiting requests. If the target is locked, it lets the
// others that are apart go first, and then tries again.
func (b *batcher) commitApart(t *target) {
	_ = b.apart.Acquire(context.Background(), 1) // fails only when its context ends
	b.mu.Lock()
	requests := t.take()
	b.mu.Unlock()
	blocked := b.tryByHalves(requests)
	b.apart.Release(1)

	b.mu.Lock()
	defer b.mu.Unlock()
	b.schedule(t, blocked)
	b.startShared()
}

// tryByHalves commits requests, and fails only those at fault. It returns the ones that met a lock.
func (b *batcher) tryByHalves(requests []*request) (blocked []*request) {
	switch err := b.try(requests); {
	case err == nil:
	case pg.Contended(err):
		return requests
	case len(requests) > 1 && !pg.Unavailable(err):
		half := len(requests) / 2
		return slices.Concat(b.tryByHalves(requests[:half]), b.tryByHalves(requests[half:]))
	default:
		for _, req := range requests {
			req.done <- err
		}
	}
	return nil
}

// try commits requests in one transaction, and answers them if that succeeds.
func (b *batcher) try(requests []*request) error {
	if len(requests) == 0 {
		return nil
	}
	newest := slices.MaxFunc(requests, func(a, b *request) int { return a.arrived.Compare(b.arrived) })
	ctx, cancel := context.WithDeadline(context.Background(), newest.deadline())
	defer cancel()
	receipts, err := b.store.DeliverTargets(ctx, slicex.Map(requests, func(r **request) timeline.Delivery { return (*r).delivery }))
	for i, receipt := range receipts {
		req := requests[i]
		if receipt.Rows >= longHistory {
			b.mu.Lock()
			b.long[req.key()] = true
			b.mu.Unlock()
		}
		req.outcome = receipt.Outcome
		req.done <- nil
	}
	return err
}

package live

import (
	"context"
	"slices"
	"sync"
	"time"

	"labeltrail/internal/pg"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

const (
	maxBatch = 256
	// worthwhile is how many deliveries start a batch beside one that is under way. A batch
	// keeps this process and PostgreSQL busy by turns, so a second fills the gaps.
	worthwhile = 16
	// patience is how long a delivery waits for slow batches before it starts another.
	patience = 20 * time.Millisecond
	// maxBatches bounds the batches under way at once.
	maxBatches = 6
)

// batcher commits concurrent deliveries together. It never waits to fill a batch: each
// is whatever arrived while the one before was committing.
type batcher struct {
	store *store.Store

	mu      sync.Mutex
	queue   []*request
	running int
}

type request struct {
	delivery timeline.Delivery
	deadline time.Time
	taken    bool // guarded by batcher.mu
	outcome  store.Outcome
	done     chan error
}

// deliver returns once the delivery is committed, or has failed or timed out.
func (b *batcher) deliver(d timeline.Delivery) (store.Outcome, error) {
	req := &request{delivery: d, deadline: time.Now().Add(storeTimeout), done: make(chan error, 1)}
	b.mu.Lock()
	b.queue = append(b.queue, req)
	batch := b.take(false)
	b.mu.Unlock()
	b.commit(batch) // here and not in a goroutine, which would add two wake-ups to the reply

	for wait := patience; wait > 0; wait = time.Until(req.deadline) {
		select {
		case err := <-req.done:
			return req.outcome, err
		case <-time.After(wait):
		}
		b.mu.Lock()
		if !req.taken {
			go b.commit(b.take(true))
		}
		b.mu.Unlock()
	}
	return "", context.DeadlineExceeded
}

// take returns the next batch if it is time for one. The caller holds mu.
func (b *batcher) take(overdue bool) []*request {
	now := time.Now()
	for len(b.queue) > 0 && b.queue[0].deadline.Before(now) {
		b.queue = b.queue[1:]
	}
	n := min(len(b.queue), maxBatch)
	if due := b.running == 0 || (b.running == 1 && n >= worthwhile) || (overdue && b.running < maxBatches); n == 0 || !due {
		return nil
	}
	batch := slices.Clone(b.queue[:n])
	b.queue, b.running = slices.Delete(b.queue, 0, n), b.running+1
	for _, req := range batch {
		req.taken = true
	}
	return batch
}

// commit runs a batch from take, if there is one, and starts the next.
func (b *batcher) commit(batch []*request) {
	if batch == nil {
		return
	}
	defer func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.running--
		overdue := len(b.queue) > 0 && time.Until(b.queue[0].deadline) < storeTimeout-patience
		if next := b.take(overdue); next != nil {
			go b.commit(next)
		}
	}()
	if b.try(batch) != nil {
		for _, req := range batch {
			go b.commitAlone(req)
		}
	}
}

// commitAlone retries one delivery of a failed batch, so that one that is at fault, or
// whose target is locked, does not fail its neighbours.
func (b *batcher) commitAlone(req *request) {
	err := b.try([]*request{req})
	for pg.Contended(err) {
		err = b.try([]*request{req})
	}
	if err != nil {
		req.done <- err
	}
}

// try commits a batch, and answers its requests if that succeeds.
func (b *batcher) try(batch []*request) error {
	ctx, cancel := context.WithDeadline(context.Background(), batch[len(batch)-1].deadline)
	defer cancel()
	deliveries := make([]timeline.Delivery, len(batch))
	for i, req := range batch {
		deliveries[i] = req.delivery
	}
	outcomes, err := b.store.DeliverTargets(ctx, deliveries)
	for i, outcome := range outcomes {
		batch[i].outcome = outcome
		batch[i].done <- nil
	}
	return err
}

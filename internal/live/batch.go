package live

import (
	"context"
	"sync"
	"time"

	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

const (
	maxBatch = 256
	// patience is how long a batch may run before the next starts beside it.
	patience = 20 * time.Millisecond
	// maxBatches bounds the batches under way at once.
	maxBatches = 6
)

// batcher commits concurrent deliveries together. It never waits to fill a batch: each
// is whatever arrived while the one before was committing.
type batcher struct {
	store *store.Store
	queue chan *request
}

type request struct {
	delivery timeline.Delivery
	deadline time.Time
	outcome  store.Outcome
	done     chan error
}

func newBatcher(s *store.Store) *batcher {
	return &batcher{store: s, queue: make(chan *request, 4*maxBatch)}
}

// deliver returns once the delivery is committed, or has failed or timed out.
func (b *batcher) deliver(d timeline.Delivery) (store.Outcome, error) {
	req := &request{delivery: d, deadline: time.Now().Add(storeTimeout), done: make(chan error, 1)}
	timeout := time.NewTimer(storeTimeout)
	defer timeout.Stop()
	select {
	case b.queue <- req:
	case <-timeout.C:
		return "", context.DeadlineExceeded
	}
	select {
	case err := <-req.done:
		return req.outcome, err
	case <-timeout.C:
		return "", context.DeadlineExceeded
	}
}

func (b *batcher) run(ctx context.Context) {
	var wg sync.WaitGroup
	defer wg.Wait()
	slots := make(chan struct{}, maxBatches)
	slow := time.NewTimer(patience)
	for {
		var batch []*request
		select {
		case <-ctx.Done():
			return
		case first := <-b.queue:
			batch = append(batch, first)
		}
		slots <- struct{}{}
		for len(batch) < maxBatch && len(b.queue) > 0 {
			batch = append(batch, <-b.queue)
		}
		done := make(chan struct{})
		wg.Go(func() {
			err := b.try(ctx, batch)
			<-slots
			close(done)
			if err != nil {
				for _, req := range batch {
					wg.Go(func() { b.commitAlone(ctx, req) })
				}
			}
		})
		slow.Reset(patience)
		select {
		case <-done:
		case <-slow.C:
		}
	}
}

// commitAlone retries one delivery of a failed batch, so that one that is at fault, or
// whose target is locked, does not fail its neighbours.
func (b *batcher) commitAlone(ctx context.Context, req *request) {
	err := b.try(ctx, []*request{req})
	for store.Contended(err) {
		err = b.try(ctx, []*request{req})
	}
	if err != nil {
		req.done <- err
	}
}

// try commits a batch, and answers its requests if that succeeds.
func (b *batcher) try(ctx context.Context, batch []*request) error {
	ctx, cancel := context.WithDeadline(ctx, batch[len(batch)-1].deadline)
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

package pg_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"labeltrail/internal/pg"
	"labeltrail/internal/testrig"
)

func TestASilentProcessLosesAJobToTheNext(t *testing.T) {
	t.Parallel()
	url := testrig.Database(t)
	proxy := testrig.Proxy(t, url)
	sleeper, next := openDB(t, proxy.URL()), openDB(t, url)
	working, wake, ended := make(chan struct{}), make(chan struct{}), make(chan error)
	proxy.OnSend("-- ping", func() testrig.Verdict { <-wake; return testrig.Forward })
	go func() {
		ended <- sleeper.WithLease(t.Context(), pg.LockSchema, pg.Importing, time.Second, func(ctx context.Context, _ *pg.Lease) error {
			close(working)
			<-ctx.Done()
			return ctx.Err()
		})
	}()
	<-working
	ctx, cancel := context.WithTimeout(t.Context(), pg.LeaseTime+waitLimit)
	defer cancel()
	waits := 0
	err := next.Exclusively(ctx, pg.Importing, func() { waits++ }, func(context.Context) error { return nil })
	close(wake)
	if slept := <-ended; err != nil || waits != 1 || !errors.Is(slept, pg.ErrLeaseLost) {
		t.Errorf("the next said %d times that it waits, and got %v; the sleeper got %v", waits, err, slept)
	}
}

package live

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	maxBody = 25 << 20 // no provider sends more
	// A body up to smallBody needs no permit, so large ones cannot crowd out the usual ones.
	smallBody = 64 << 10
	// largeBodies is the memory that all larger bodies may hold at once.
	largeBodies = 2*maxBody + 14<<20
	// maxReading bounds the bodies of any size that are being read at once.
	maxReading  = 512
	bodyTimeout = 10 * time.Second
	permitWait  = 5 * time.Second
)

var (
	errTooLarge = fmt.Errorf("the body is over %d MB, which no provider sends", maxBody>>20)
	errTooSlow  = fmt.Errorf("the body did not arrive within %s", bodyTimeout)
	errBusy     = errors.New("too many bodies are being read: redeliver it later")
)

// bodies reads request bodies in bounded time and memory.
type bodies struct {
	small   sync.Pool
	reading *semaphore.Weighted
	permits *semaphore.Weighted
}

func newBodies() *bodies {
	return &bodies{reading: semaphore.NewWeighted(maxReading), permits: semaphore.NewWeighted(largeBodies), small: sync.Pool{New: func() any { return new(bytes.Buffer) }}}
}

// with calls use with the request's body, which is good only during the call.
func (b *bodies) with(w http.ResponseWriter, r *http.Request, use func([]byte) error) error {
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(bodyTimeout)) // fails only on a writer with no connection
	if !acquire(r.Context(), b.reading, 1) {
		return errBusy
	}
	defer b.reading.Release(1)
	head := b.small.Get().(*bytes.Buffer)
	defer b.small.Put(head)
	head.Reset()
	// Memory is set aside only for a client that has shown that it has much to send.
	if _, err := head.ReadFrom(io.LimitReader(r.Body, smallBody+1)); err != nil {
		return readError(err)
	}
	if head.Len() <= smallBody {
		return use(head.Bytes())
	}

	size := r.ContentLength
	if size < 0 {
		size = maxBody
	}
	if !acquire(r.Context(), b.permits, size) {
		return errBusy
	}
	defer b.permits.Release(size)
	body := bytes.NewBuffer(append(make([]byte, 0, size+1+bytes.MinRead), head.Bytes()...))
	if _, err := body.ReadFrom(io.LimitReader(r.Body, size+1-int64(head.Len()))); err != nil {
		return readError(err)
	}
	if body.Len() > maxBody {
		return errTooLarge
	}
	return use(body.Bytes())
}

func acquire(ctx context.Context, s *semaphore.Weighted, n int64) bool {
	if s.TryAcquire(n) {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, permitWait)
	defer cancel()
	return s.Acquire(ctx, n) == nil
}

func readError(err error) error {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return errTooSlow
	}
	return fmt.Errorf("the body was cut short: %w", err)
}

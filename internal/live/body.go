package live

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime"
	"sync"
	"time"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"

	"golang.org/x/sync/semaphore"
)

const (
	maxBody = 25 << 20 // no provider sends more
	// Bodies of three sizes have memory of their own, so none is crowded out by larger ones.
	// A small one needs no permit.
	smallBody    = 64 << 10
	mediumBody   = 1 << 20
	mediumBodies = 14 << 20
	largeBodies  = 2 * maxBody
	// maxReading bounds the bodies of any size that are being read at once.
	maxReading  = 512
	bodyTimeout = 10 * time.Second
	permitWait  = 5 * time.Second
)

var (
	errTooLarge = timeline.Errorf(provider.ErrTooLarge, "the body is over %d MB, which no provider sends", maxBody>>20)
	errTooSlow  = fmt.Errorf("the body did not arrive within %s", bodyTimeout)
	errBusy     = errors.New("too many bodies are being read: redeliver it later")
)

// bodies reads and decodes request bodies in bounded time and memory.
type bodies struct {
	small         sync.Pool
	reading       *semaphore.Weighted
	medium, large *semaphore.Weighted // permits, by the byte
	// Decoding can take several times a body's size, so large ones take turns.
	decodingLarge sync.Mutex
}

func newBodies() *bodies {
	return &bodies{
		small: sync.Pool{New: func() any { return new(bytes.Buffer) }}, reading: semaphore.NewWeighted(maxReading),
		medium: semaphore.NewWeighted(mediumBodies), large: semaphore.NewWeighted(largeBodies),
	}
}

// permit is the memory set aside for a body, and then for what was decoded from it.
type permit struct {
	from *semaphore.Weighted
	size int64
}

// release may be called again, and on a zero permit.
func (p *permit) release() {
	if p.from == nil {
		return
	}
	if p.size > mediumBody {
		runtime.GC() // or the next body would come on top of this one's garbage
	}
	p.from.Release(p.size)
	p.from = nil
}

// with calls decode with the request's body, which is good only during the call. It fills
// in held, which the caller must release.
func (b *bodies) with(w http.ResponseWriter, r *http.Request, held *permit, decode func([]byte) error) error {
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
		return decode(head.Bytes())
	}

	wanted := permit{b.large, r.ContentLength}
	if wanted.size < 0 {
		wanted.size = maxBody
	} else if wanted.size <= mediumBody {
		wanted.from = b.medium
	}
	if !acquire(r.Context(), wanted.from, wanted.size) {
		return errBusy
	}
	*held = wanted
	body := bytes.NewBuffer(append(make([]byte, 0, held.size+1+bytes.MinRead), head.Bytes()...))
	if _, err := body.ReadFrom(io.LimitReader(r.Body, held.size+1-int64(head.Len()))); err != nil {
		return readError(err)
	}
	if body.Len() > maxBody {
		return errTooLarge
	}
	if body.Len() > mediumBody {
		b.decodingLarge.Lock()
		defer b.decodingLarge.Unlock()
		defer runtime.GC() // of the copies that decoding made
	}
	return decode(body.Bytes())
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

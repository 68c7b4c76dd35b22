package share

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// hold takes turns for good, and returns the context of the last.
func hold(t *testing.T, s *Shares, caller string, work Work, turns int64) (ctx context.Context) {
	t.Helper()
	for range turns {
		var err error
		if ctx, _, err = s.Begin(t.Context(), caller); err == nil {
			err = Take(ctx, work)
		}
		if err != nil {
			t.Fatalf("%q: %v", caller, err)
		}
	}
	return ctx
}

func wantRefused(t *testing.T, s *Shares, caller string, work Work, whose string) {
	t.Helper()
	ctx, end, err := s.Begin(t.Context(), caller)
	defer end()
	if err == nil {
		err = Take(ctx, work)
	}
	if err == nil || !strings.Contains(err.Error(), whose) {
		t.Errorf("%q, %s: got %v, want the limit for %s", caller, limits[work].name, err, whose)
	}
}

func TestNoCallerTakesAnothersLastTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, work := range []Work{Lookup, Report, Download} {
			s := New([]string{"a", "b"})
			hold(t, s, Public, work, limits[work].public)
			wantRefused(t, s, Public, work, "callers with no key")
			last := hold(t, s, "a", work, limits[work].perKey)
			wantRefused(t, s, "a", work, "this key")
			hold(t, s, "b", work, 1)
			wantRefused(t, s, "b", work, "all keys together")
			GiveUp(last)
			hold(t, s, "b", work, 1)
		}
	})
}

func TestAFullQueueRefusesAtOnceAndThoseWhoLeaveFreeTheirPlaces(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, began := New(nil), time.Now()
		last := hold(t, s, Public, Lookup, limits[Lookup].public)
		callers, leave := context.WithCancel(t.Context())
		for range maxQueue {
			go func() { _, _, _ = s.Begin(callers, Public) }()
		}
		synctest.Wait()
		wantRefused(t, s, Public, Lookup, "callers with no key")
		leave()
		synctest.Wait()
		GiveUp(last)
		if hold(t, s, Public, Lookup, 1); time.Since(began) > 0 {
			t.Errorf("it took %s", time.Since(began))
		}
	})
}

// pipeWriter is a reply over a connection with no buffer.
type pipeWriter struct {
	net.Conn
	http.ResponseWriter
}

func (w pipeWriter) Write(p []byte) (int, error) { return w.Conn.Write(p) }

func TestASlowReaderIsServedAndAStalledOneIsNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, client := net.Pipe()
		go func() {
			for range 5 {
				time.Sleep(stallTimeout / 2)
				_, _ = client.Read(make([]byte, stallBytes))
			}
		}()
		n, err := UnlessStalled(pipeWriter{Conn: server}).Write(make([]byte, 9*stallBytes))
		if n != 5*stallBytes || !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("wrote %d bytes: %v", n, err)
		}
	})
}

package github

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"time"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

const (
	// requestTimeout is well past the 10 s after which GitHub itself gives up.
	requestTimeout = time.Minute
	// maxReply bounds a reply. The largest page that we ask for is about 3 MB.
	maxReply = 32 << 20
)

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

// buffered reads each reply to its end, so that nothing is held for one that is never closed.
// go-github closes none whose status is not 2xx, and an idle repository's are all 304.
func buffered(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(req *http.Request) (*http.Response, error) {
		ctx, cancel := context.WithTimeout(req.Context(), requestTimeout)
		defer cancel()
		resp, err := next.RoundTrip(req.WithContext(ctx))
		if err != nil {
			return nil, err
		}
		defer resp.Body.Close()
		body := bytes.NewBuffer(make([]byte, 0, min(max(resp.ContentLength, 0), maxReply)+bytes.MinRead))
		if _, err := body.ReadFrom(io.LimitReader(resp.Body, maxReply+1)); err != nil {
			return nil, timeline.Errorf(provider.ErrTooHeavy, "its reply was cut short: %w", err)
		}
		if body.Len() > maxReply {
			return nil, timeline.Errorf(provider.ErrTooHeavy, "its reply is over %d MB", maxReply>>20)
		}
		resp.Body = bufferedBody{body}
		return resp, nil
	})
}

type bufferedBody struct{ *bytes.Buffer }

func (bufferedBody) Close() error { return nil }

// bodyOf returns the body of a buffered reply, and leaves it to be read.
func bodyOf(resp *http.Response) []byte { return resp.Body.(bufferedBody).Bytes() }

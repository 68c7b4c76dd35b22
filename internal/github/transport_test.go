package github

import (
	"errors"
	"io"
	"net/http"
	"runtime"
	"strings"
	"testing"

	"labeltrail/internal/provider"
)

// getUser sends a REST request, as every other is sent, to a GitHub that gives one reply.
func getUser(t *testing.T, status int, body io.ReadCloser) error {
	endpoints, _ := NewEndpoints("", "")
	source := NewSource(endpoints, "token")
	source.transport = roundTripper(func(req *http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: status, Header: http.Header{}, Body: body, Request: req}, nil
	})
	_, resp, err := source.restClient(source.client(source.tokens(0))).Users.Get(t.Context(), "ann")
	return restError(resp, err)
}

type countedBody struct {
	io.Reader
	closes *int
}

func (b countedBody) Close() error { *b.closes++; return nil }

func TestNoReplyHoldsAnything(t *testing.T) {
	const each = 100
	for _, status := range []int{200, 301, 304, 401, 404, 429, 502} {
		before, closes := runtime.NumGoroutine(), 0
		for range each {
			_ = getUser(t, status, countedBody{strings.NewReader(`{}`), &closes})
		}
		if left := runtime.NumGoroutine() - before; closes != each || left > each/2 {
			t.Errorf("of %d replies with status %d, %d were closed, and %d goroutines are left", each, status, closes, left)
		}
	}
}

func TestRESTReplyPastTheLimitIsRefused(t *testing.T) {
	err := getUser(t, http.StatusOK, io.NopCloser(strings.NewReader(`{"bio":"`+strings.Repeat("x", maxReply)+`"}`)))
	if !errors.Is(err, provider.ErrTooHeavy) || !strings.Contains(err.Error(), "over 32 MB") {
		t.Errorf("got %v", err)
	}
}

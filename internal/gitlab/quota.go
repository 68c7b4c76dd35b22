package gitlab

import (
	"net/http"
	"strconv"
	"sync"
	"time"

	"labeltrail/internal/provider"
)

// maxWait bounds what a header can make us wait. GitLab's longest window is an hour.
const maxWait = 2 * time.Hour

// quota counts a reader's requests, and holds them back once GitLab's limit is reached.
type quota struct {
	mu          sync.Mutex
	points      int
	limit, left int       // left counts the requests under way as spent
	window      int64     // the RateLimit-Reset that they belong to
	resetAt     time.Time // by our clock
	refusal     *provider.RateLimitError
	retryAt     time.Time
}

func (q *quota) usage() provider.Usage {
	q.mu.Lock()
	defer q.mu.Unlock()
	return provider.Usage{Points: q.points, Left: q.left, Limit: q.limit, ResetIn: max(0, time.Until(q.resetAt))}
}

// spend counts a request, or says why it must not be sent.
func (q *quota) spend() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if time.Now().Before(q.retryAt) {
		return q.refusal
	}
	if wait := time.Until(q.resetAt); q.limit > 0 && q.left == 0 && wait > 0 {
		return &provider.RateLimitError{Wait: wait, Reason: "GitLab's " + strconv.Itoa(q.limit) + " requests are used up"}
	}
	q.points, q.left = q.points+1, max(0, q.left-1)
	return nil
}

// note takes in a reply's headers, and returns an error if it is a 429.
func (q *quota) note(status int, h http.Header) error {
	number := func(name string) int64 {
		n, err := strconv.ParseInt(h.Get(name), 10, 40)
		if err != nil {
			return -1
		}
		return n
	}
	now, err := http.ParseTime(h.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	until := func(t time.Time) time.Duration { return min(max(0, t.Sub(now)), maxWait) }
	limit, left, reset := number("Ratelimit-Limit"), number("Ratelimit-Remaining"), number("Ratelimit-Reset")

	q.mu.Lock()
	defer q.mu.Unlock()
	if limit > 0 && left >= 0 && reset > 0 {
		// Replies overtake each other, so within one window the least is the latest.
		if reset > q.window || time.Now().After(q.resetAt) || int(left) < q.left {
			q.left = int(left)
		}
		q.limit, q.window, q.resetAt = int(limit), reset, time.Now().Add(until(time.Unix(reset, 0)))
	}
	if status != http.StatusTooManyRequests {
		return nil
	}
	var wait time.Duration
	if seconds := number("Retry-After"); seconds >= 0 {
		wait = max(time.Second, until(time.Unix(now.Unix()+seconds, int64(now.Nanosecond()))))
	} else if at, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		wait = until(at)
	} else if left <= 0 && reset > 0 {
		wait = until(time.Unix(reset, 0))
	}
	q.refusal = &provider.RateLimitError{Wait: wait, Reason: "GitLab answered 429 Too Many Requests"}
	q.retryAt = time.Now().Add(max(wait, time.Second))
	return q.refusal
}

package github

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	gogithub "github.com/google/go-github/v66/github"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

func headerInt(h http.Header, name string) (int, bool) {
	n, err := strconv.Atoi(h.Get(name))
	return n, err == nil
}

// clockOf returns GitHub's time at a reply, or failing that ours.
func clockOf(h http.Header) time.Time {
	if t, err := http.ParseTime(h.Get("Date")); err == nil {
		return t
	}
	return time.Now()
}

// untilReset is how long until the points are renewed, by GitHub's own clock.
func untilReset(h http.Header) time.Duration {
	reset, ok := headerInt(h, "X-Ratelimit-Reset")
	if !ok {
		return 0
	}
	return bounded(time.Unix(int64(reset), 0).Sub(clockOf(h)))
}

// bounded keeps a wait from being nothing, or longer than any of GitHub's windows.
func bounded(wait time.Duration) time.Duration { return min(max(wait, time.Second), 65*time.Minute) }

var (
	isSecondaryLimit = regexp.MustCompile(`(?i)secondary rate|abuse`).MatchString
	mentionsLimit    = regexp.MustCompile(`(?i)rate[ _]limit`).MatchString
)

func isPrimaryLimit(message string) bool { return mentionsLimit(message) && !isSecondaryLimit(message) }

// specificRefusal returns the fix for a refusal that no permission would lift, or "".
func specificRefusal(message string) string {
	switch lower := strings.ToLower(message); {
	case strings.Contains(lower, "saml"):
		return "authorize the token for the organization's single sign-on, under Configure SSO in its settings"
	case strings.Contains(lower, "installation has been suspended"):
		return "have an owner of the account unsuspend the App, under Installed GitHub Apps in its settings"
	case strings.Contains(lower, "ip allow list"):
		return "add this machine's address to the organization's IP allow list"
	}
	return ""
}

// rateLimit recognises a rate limit by a reply's message and headers, or returns nil.
func rateLimit(status int, h http.Header, message string) error {
	left, told := headerInt(h, "X-Ratelimit-Remaining")
	exhausted := told && left == 0
	retry, hasRetry := headerInt(h, "Retry-After")
	primary, secondary := isPrimaryLimit(message), isSecondaryLimit(message)
	if !primary && !secondary && status != http.StatusTooManyRequests && (status != http.StatusForbidden || (!exhausted && !hasRetry)) {
		return nil
	}
	limit := &provider.RateLimitError{Reason: fmt.Sprintf("GitHub says %.200q", message)}
	switch {
	case hasRetry:
		limit.Wait = bounded(time.Duration(min(retry, 1<<20)) * time.Second)
	case primary || exhausted: // a primary limit can leave a few points showing
		limit.Wait = untilReset(h)
	}
	return limit
}

// httpError classifies a reply that is not a success.
func httpError(status int, h http.Header, message string) error {
	if err := rateLimit(status, h, message); err != nil {
		return err
	}
	switch {
	case status == http.StatusUnauthorized:
		return timeline.Errorf(provider.ErrCredentials, "GitHub refused the credentials (401, %.200q): check GITHUB_TOKEN, or GITHUB_APP_ID and its key", message)
	case status == http.StatusForbidden:
		return timeline.Errorf(provider.ErrForbidden, "GitHub denied access (403, %.200q): %s", message, cmp.Or(specificRefusal(message), "check the token's or App's permissions"))
	case status >= 500:
		return timeline.Errorf(provider.ErrTooHeavy, "GitHub failed (%d, %.200q)", status, message)
	}
	return fmt.Errorf("GitHub answered %d, %.200q", status, message)
}

func statusOf(resp *gogithub.Response) int {
	if resp == nil || resp.Response == nil {
		return 0
	}
	return resp.StatusCode
}

// restError classifies an error from go-github.
func restError(resp *gogithub.Response, err error) error {
	if statusOf(resp) < 300 {
		return transportError(err)
	}
	return httpError(resp.StatusCode, resp.Header, restMessage(err))
}

// restMessage returns what GitHub said in a reply that go-github has made an error of.
func restMessage(err error) string {
	if e, ok := errors.AsType[*gogithub.ErrorResponse](err); ok {
		return e.Message
	} else if e, ok := errors.AsType[*gogithub.RateLimitError](err); ok {
		return e.Message
	} else if e, ok := errors.AsType[*gogithub.AbuseRateLimitError](err); ok {
		return e.Message
	}
	return ""
}

// transportError drops net/http's prefix, which would bury a token source's own message.
func transportError(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("GitHub: %w", e.Err)
	}
	return err
}

package backfill

import (
	"context"
	"errors"
	"net"
	"slices"
	"time"

	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

const (
	// maxFailures is how many passing failures in a row a waiting person sits through.
	maxFailures = 7
	// maxRefusals is how many failures in a row are enough when the last is permanent.
	maxRefusals = 3
)

// Waiting is told why a command is held up, and for how long; zero if that is unknown.
type Waiting func(wait time.Duration, why error)

// retry calls fn until it succeeds, waiting out rate limits, other holders of the
// credential, and a few passing failures.
func retry(ctx context.Context, waiting Waiting, fn func() error) error {
	for failures := 0; ; {
		err := fn()
		var wait time.Duration
		switch limit := rateLimited(err); {
		case err == nil || ctx.Err() != nil || errors.Is(err, ErrNoCredentials) || errors.Is(err, timeline.ErrInvalid):
			return err
		case limit != nil:
			wait = limit.Wait // if it is zero, the next call learns the wait
		case !leaseTaken(err):
			if failures++; hopeless(err, failures) {
				return err
			}
			wait = schedule.StepBackoff.After(failures)
		}
		if wait >= time.Second || leaseTaken(err) {
			waiting(wait, err)
		}
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
}

func hopeless(err error, failures int) bool {
	return failures >= maxFailures || (permanent(err) && failures >= maxRefusals)
}

// permanent reports whether an error will stay until a person acts.
func permanent(err error) bool {
	return errors.Is(err, timeline.ErrNotFound) || errors.Is(err, provider.ErrCredentials) || errors.Is(err, provider.ErrForbidden)
}

// MayBeTooHeavy reports whether a smaller request may fare better than one that failed with
// err: whether err is not plainly something else. A refusal may concern just one target.
func MayBeTooHeavy(err error) bool {
	op, isNetwork := errors.AsType[*net.OpError](err)
	unreachable := isNetwork && op.Op == "dial"
	return err != nil && !unreachable && rateLimited(err) == nil &&
		!slices.ContainsFunc(plainCauses, func(cause error) bool { return errors.Is(err, cause) })
}

var plainCauses = []error{timeline.ErrNotFound, provider.ErrCredentials, provider.ErrCursor, context.Canceled}

func rateLimited(err error) *provider.RateLimitError {
	limit, _ := errors.AsType[*provider.RateLimitError](err)
	return limit
}

// sleep waits, and reports ctx's error if that ends first.
func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

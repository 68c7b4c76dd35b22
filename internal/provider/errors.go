package provider

import (
	"errors"
	"fmt"
	"time"

	"labeltrail/internal/timeline"
)

// The kinds of failure that change what the caller does next. Any other is retried
// with growing delays. A repository that does not exist, or cannot be seen, is
// timeline.ErrNotFound.
var (
	// ErrTooHeavy means that a smaller page may succeed.
	ErrTooHeavy = errors.New("request too heavy")
	// ErrCredentials means that the provider refused the token or key.
	ErrCredentials = errors.New("bad credentials")
	// ErrForbidden means that the credential lacks a permission.
	ErrForbidden = errors.New("forbidden")
	// ErrOutOfReach is a timeline.ErrNotFound for which the provider vouches: none of the
	// source's credentials reaches the repository.
	ErrOutOfReach = fmt.Errorf("out of reach: %w", timeline.ErrNotFound)
	// ErrCursor means that the walk must begin again.
	ErrCursor = errors.New("cursor no longer valid")
)

// RateLimitError says to send nothing more with this credential for a while.
type RateLimitError struct {
	Wait   time.Duration // zero if the provider did not say how long
	Reason string
}

func (e *RateLimitError) Error() string { return "rate limited: " + e.Reason }

package provider

import (
	"errors"
	"net/http"

	"labeltrail/internal/timeline"
)

// ErrSignature is the kind of error for a delivery that is not authentic.
var ErrSignature = errors.New("bad signature")

// Webhook checks and decodes one platform's deliveries. Neither method may keep
// any part of body, which is reused.
type Webhook interface {
	Platform() timeline.Platform
	// Screen refuses, before the body is read, headers that no authentic delivery has.
	Screen(header http.Header) error
	// Parse authenticates and decodes a delivery. Its errors are of the kind
	// ErrSignature, ErrTooLarge or timeline.ErrInvalid.
	Parse(header http.Header, body []byte) (timeline.Delivery, error)
	// RefusalStatus is the HTTP status for an authentic delivery from an owner that
	// is not allowed. Some providers turn a hook off unless it is a success.
	RefusalStatus() int
}

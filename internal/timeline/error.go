package timeline

import (
	"errors"
	"fmt"
)

// The kinds of error that a user can act on. Test for them with errors.Is.
var (
	ErrInvalid     = errors.New("invalid input")
	ErrNotFound    = errors.New("not found")
	ErrUnavailable = errors.New("unavailable")
)

type kindError struct{ kind, err error }

func (e kindError) Error() string   { return e.err.Error() }
func (e kindError) Unwrap() []error { return []error{e.kind, e.err} }

// Errorf formats an error of the given kind. The kind is not part of its text.
func Errorf(kind error, format string, args ...any) error {
	return kindError{kind, fmt.Errorf(format, args...)}
}

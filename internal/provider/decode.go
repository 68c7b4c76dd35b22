package provider

import (
	"bytes"
	"errors"

	"labeltrail/internal/timeline"

	"github.com/segmentio/encoding/json"
)

const (
	// maxDepth is the deepest nesting that the standard library accepts.
	maxDepth = 10_000
	// maxMembers bounds a list or an object, since three bytes of JSON can become a whole
	// struct. The longest real list is of an account's repositories, which GitHub stops at 100,000.
	maxMembers = 100_000
	// maxString is how many bytes of a string are decoded: far more than is ever stored.
	maxString = 64 << 10
)

// ErrTooLarge is the kind of error for input that is past a limit of size.
var ErrTooLarge = errors.New("too large")

// Decode is a quick json.Unmarshal, kept from input that would exhaust its stack or memory.
func Decode[T any](body []byte, into *T) error {
	if len(body) > maxString || bytes.Count(body, []byte("["))+bytes.Count(body, []byte("{")) > maxDepth {
		var err error
		if body, err = withinLimits(body); err != nil {
			return err
		}
	}
	return json.Unmarshal(body, into)
}

// withinLimits checks maxDepth and maxMembers, and returns a copy of body if it must cut
// a string to maxString. What is malformed it leaves to the decoder.
func withinLimits(body []byte) ([]byte, error) {
	commas := []int{0} // in each list or object that is open
	var head []byte    // stands for body[:rest]
	rest := 0
	for i := 0; i < len(body); i++ {
		switch last := len(commas) - 1; body[i] {
		case '"':
			cut := scanString(body, i+1, i+1+maxString)
			if i = scanString(body, cut, len(body)); i > cut {
				head, rest = append(head, body[rest:cut]...), i
			}
		case '[', '{':
			if last == maxDepth {
				return nil, errors.New("nested over 10,000 deep")
			}
			commas = append(commas, 0)
		case ']', '}':
			commas = commas[:max(last, 1)]
		case ',':
			if commas[last]++; commas[last] == maxMembers {
				return nil, timeline.Errorf(ErrTooLarge, "a list or object in the JSON has over 100,000 members, which no provider sends")
			}
		}
	}
	if head == nil {
		return body, nil
	}
	return append(head, body[rest:]...), nil
}

// scanString goes from i to the string's closing quote, or stops at limit, though not within an escape.
func scanString(body []byte, i, limit int) int {
	for limit = min(limit, len(body)); i < limit && body[i] != '"'; i++ {
		if body[i] != '\\' {
			continue
		}
		if i++; i < len(body) && body[i] == 'u' {
			i += len("0000")
		}
	}
	return min(i, len(body))
}

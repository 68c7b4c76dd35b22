package provider

import (
	"bytes"
	stdjson "encoding/json"
	"errors"

	"github.com/segmentio/encoding/json"
)

// maxDepth is the deepest nesting that the standard library accepts.
const maxDepth = 10_000

// Decode is a quick json.Unmarshal, kept from input nested deeply enough to exhaust its stack.
func Decode[T any](body []byte, into *T) error {
	if bytes.Count(body, []byte("["))+bytes.Count(body, []byte("{")) > maxDepth && !stdjson.Valid(body) {
		return errors.New("malformed, or nested over 10,000 deep")
	}
	return json.Unmarshal(body, into)
}

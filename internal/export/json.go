package export

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
)

// JSONWriter writes an indented answer whose items are too many to hold. The answer is given
// with nil for them, and they are written where that null stands.
type JSONWriter[T any] struct {
	out    *bufio.Writer
	indent string // of the field "items"; empty before the first Write
	comma  bool   // the next item needs one
}

// NewJSONWriter begins a document.
func NewJSONWriter[T any](w io.Writer) *JSONWriter[T] {
	return &JSONWriter[T]{out: bufio.NewWriterSize(w, bufferSize)}
}

// Write writes some items, and before the first, the fields of the answer that precede them.
func (w *JSONWriter[T]) Write(answer any, items []T) error {
	if w.indent == "" {
		head, _, err := splitAtItems(answer)
		if err != nil {
			return err
		}
		w.indent = head[strings.LastIndex(head, "\n")+1:]
		_, _ = w.out.WriteString(head + `"items": [`) // out keeps any error
	}
	for i := range items {
		text, err := indented(&items[i], w.indent+"  ")
		if err != nil {
			return err
		}
		if w.comma {
			_ = w.out.WriteByte(',')
		}
		_, _ = w.out.WriteString("\n  " + w.indent)
		_, _ = w.out.Write(text)
		w.comma = true
	}
	return w.out.Flush()
}

// Close writes the fields of the answer that follow its items.
func (w *JSONWriter[T]) Close(answer any) error {
	_, tail, err := splitAtItems(answer)
	if err != nil {
		return err
	}
	if w.comma {
		_, _ = w.out.WriteString("\n" + w.indent)
	}
	_, _ = w.out.WriteString("]" + tail + "\n")
	return w.out.Flush()
}

// splitAtItems cannot be misled by a user's text, in which JSON escapes the quotes.
func splitAtItems(answer any) (head, tail string, err error) {
	text, err := indented(answer, "")
	head, tail, found := strings.Cut(string(text), `"items": null`)
	if err == nil && !found {
		err = errors.New("the answer has no place for items")
	}
	return head, tail, err
}

func indented(v any, prefix string) ([]byte, error) {
	var b bytes.Buffer
	e := json.NewEncoder(&b)
	e.SetIndent(prefix, "  ")
	e.SetEscapeHTML(false)
	err := e.Encode(v)
	return bytes.TrimSuffix(b.Bytes(), []byte("\n")), err
}

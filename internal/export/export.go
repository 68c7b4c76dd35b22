// Package export writes a list as CSV, JSON Lines or JSON, a few items at a time.
package export

import (
	"bufio"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"time"

	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

// Format is a kind of output, spelt as its file's extension.
type Format string

// The formats. Package layout has the columns of a Table, and writes Markdown.
const (
	CSV      Format = "csv"
	JSONL    Format = "jsonl"
	JSON     Format = "json"
	Table    Format = "table"
	Markdown Format = "markdown"
)

// ParseFormat reads the name of one of some formats. Nothing means the first.
func ParseFormat(name string, choices ...Format) (Format, error) {
	f := Format(strings.Trim(strings.ToLower(name), " ."))
	switch f {
	case "":
		f = choices[0]
	case "ndjson", "jsonlines", "json-lines":
		f = JSONL
	case "md":
		f = Markdown
	}
	if slices.Contains(choices, f) {
		return f, nil
	}
	others := ""
	for _, choice := range choices {
		if choice != JSONL {
			others += string(choice) + ", "
		}
	}
	return "", timeline.Errorf(timeline.ErrInvalid, "%.40q is not a format: write %sor jsonl for one JSON object a line", name, others)
}

// ContentType is the media type of a file.
func (f Format) ContentType() string {
	if f == CSV || f == Markdown {
		return "text/" + string(f) + "; charset=utf-8"
	}
	return "application/x-ndjson"
}

// bufferSize is over encoding/csv's own.
const bufferSize = 32 << 10

// Writer writes items as CSV or JSON Lines. Nothing is written before the first Write.
type Writer[T any] struct {
	out    *bufio.Writer
	encode func(any) error
}

// NewWriter begins a file. With bom, CSV is for a spreadsheet: it begins with the mark by which
// Excel knows UTF-8, and its times are in a zone, with no offset or fraction to make them text.
func NewWriter[T any](w io.Writer, f Format, bom bool, zone *time.Location) (_ *Writer[T], err error) {
	file := &Writer[T]{out: bufio.NewWriterSize(w, bufferSize)}
	if f == JSONL {
		e := json.NewEncoder(file.out)
		e.SetEscapeHTML(false)
		file.encode = e.Encode
		return file, nil
	}
	formatTime := when.Format
	if bom {
		formatTime = func(t time.Time) string { return t.In(zone).Format(time.DateTime) }
		_, _ = file.out.WriteString("\uFEFF") // it fits the buffer
	}
	file.encode, err = newCSV[T](file.out, formatTime)
	return file, err
}

// Write writes some items through to the file.
func (w *Writer[T]) Write(items []T) error {
	for i := range items {
		if err := w.encode(&items[i]); err != nil {
			return err
		}
	}
	return w.out.Flush()
}

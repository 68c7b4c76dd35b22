// Package export writes rows as CSV or JSON Lines, one at a time.
package export

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"labeltrail/internal/console"
	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

// Format is a kind of file, spelt as its extension.
type Format string

// The formats.
const (
	CSV   Format = "csv"
	JSONL Format = "jsonl"
)

// ParseFormat reads a format's name. Nothing means CSV.
func ParseFormat(name string) (Format, error) {
	switch strings.Trim(strings.ToLower(name), " .") {
	case "", "csv":
		return CSV, nil
	case "jsonl", "ndjson", "jsonlines", "json-lines":
		return JSONL, nil
	}
	return "", timeline.Errorf(timeline.ErrInvalid, "%.40q is not a format: write csv, or jsonl for one JSON object a line", name)
}

// ContentType is the format's media type.
func (f Format) ContentType() string {
	if f == CSV {
		return "text/csv; charset=utf-8"
	}
	return "application/x-ndjson"
}

// Writer writes rows. Nothing is written before the first row, or Close.
type Writer struct {
	out  *bufio.Writer
	csv  *csv.Writer
	json *json.Encoder
}

var heading = []string{
	"id", "repo_full_name", "target_type", "target_number", "label_name", "action", "actor_github_id", "actor_login",
	"timestamp", "state", "platform", "github_node_id", "label_id",
}

// NewWriter begins a file.
func NewWriter(w io.Writer, f Format) *Writer {
	out := bufio.NewWriterSize(w, 32<<10)
	if f == JSONL {
		e := json.NewEncoder(out)
		e.SetEscapeHTML(false)
		return &Writer{out: out, json: e}
	}
	_, _ = out.WriteString(strings.Join(heading, ",") + "\n") // it fits the buffer
	return &Writer{out: out, csv: csv.NewWriter(out)}
}

// Write writes one row.
func (w *Writer) Write(r *query.Record) error {
	if w.json != nil {
		return w.json.Encode(r)
	}
	return w.csv.Write([]string{
		strconv.FormatInt(r.ID, 10), inert(r.Repo), inert(r.TargetType), console.Cell(r.TargetNumber), inert(r.LabelName), inert(string(r.Action)),
		inert(console.Cell(r.ActorID)), inert(console.Cell(r.ActorLogin)), when.Format(r.Timestamp), inert(string(r.State)),
		inert(string(r.Platform)), inert(console.Cell(r.NodeID)), console.Cell(r.LabelID),
	})
}

// Close writes what is left.
func (w *Writer) Close() error {
	if w.csv != nil {
		w.csv.Flush() // into out, which keeps any error
	}
	return w.out.Flush()
}

// inert puts an apostrophe before text that a spreadsheet would run as a formula. Text
// that begins with one gets another, so dropping one always gives the text back.
func inert(text string) string {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text, unicode.IsSpace))
	if strings.ContainsRune("=+-@＝＋－＠'", first) || strings.IndexAny(text, "\t\r\n") == 0 {
		return "'" + text
	}
	return text
}

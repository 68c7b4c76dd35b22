// Package console writes results and progress for a person at a terminal.
package console

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"golang.org/x/term"
)

// Text keeps what users wrote from moving the cursor, changing colours or reversing a line.
func Text(s string) string {
	s = strings.ToValidUTF8(s, "\uFFFD") // a stray byte can be a control code too
	unsafe := func(r rune) bool {
		return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
	}
	if !strings.ContainsFunc(s, unsafe) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		if unsafe(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// IsTerminal reports whether a person is watching w.
func IsTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// Table lines up columns.
type Table struct{ w *tabwriter.Writer }

// NewTable begins a table. Nothing is written until Flush.
func NewTable(w io.Writer, headings ...string) *Table {
	t := &Table{tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)}
	t.Row(headings...)
	return t
}

// Row adds a row. An empty cell shows as a dash, unless it is the last.
func (t *Table) Row(cells ...string) {
	safe := make([]string, len(cells))
	for i, cell := range cells {
		if safe[i] = Text(cell); cell == "" && i < len(cells)-1 {
			safe[i] = "-"
		}
	}
	fmt.Fprintln(t.w, strings.Join(safe, "\t"))
}

// Flush writes the table.
func (t *Table) Flush() error { return t.w.Flush() }

// JSON writes v for a script.
func JSON(w io.Writer, v any) error {
	e := json.NewEncoder(w)
	e.SetIndent("", "  ")
	e.SetEscapeHTML(false)
	return e.Encode(v)
}

// Cell formats a value that may be null.
func Cell[T any](v *T) string {
	if v == nil {
		return ""
	}
	return fmt.Sprint(*v)
}

// Time formats a time that may be null, in UTC.
func Time(t *time.Time) string {
	if t == nil {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

// Count writes a number with commas.
func Count[N int | int64](n N) string {
	s := strconv.FormatInt(int64(n), 10)
	for i := len(s) - 3; i > 0 && s[i-1] != '-'; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

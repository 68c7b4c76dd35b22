package export

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/jszwec/csvutil"

	"labeltrail/internal/query"
)

// leadingColumns say what a row is about, and come first where it has them.
var leadingColumns = []string{"id", "repo_full_name", "target_type", "target_number"}

var cells = csvutil.NewMarshalers(
	csvutil.MarshalFunc(func(f float64) ([]byte, error) { return strconv.AppendFloat(nil, f, 'f', -1, 64), nil }),
	csvutil.MarshalFunc(func(e query.SignEvents) ([]byte, error) { return []byte(e.String()), nil }),
	csvutil.MarshalFunc(func(l query.TargetLabels) ([]byte, error) { return []byte(l.String()), nil }),
	csvutil.MarshalFunc(func(c query.LabelChange) ([]byte, error) { return []byte(c.OldName), nil }),
)

// newCSV writes a heading, and returns what writes rows. The columns are T's JSON fields.
// encoding/csv takes w for its own buffer, so flushing w is enough.
func newCSV[T any](w *bufio.Writer, formatTime func(time.Time) string) (encode func(any) error, err error) {
	var item T
	columns, err := csvutil.Header(item, "json")
	if err != nil {
		return nil, err
	}
	// A spreadsheet would round seq, and the rows are in its order already.
	columns = slices.DeleteFunc(columns, func(name string) bool { return name == "seq" })
	rank := func(name string) int { return cmp.Or(slices.Index(leadingColumns, name)+1, len(leadingColumns)+1) }
	slices.SortStableFunc(columns, func(a, b string) int { return rank(a) - rank(b) })

	e := csvutil.NewEncoder(inertWriter{csv.NewWriter(w)})
	e.Tag = "json"
	e.SetHeader(columns)
	e.WithMarshalers(csvutil.NewMarshalers(cells, csvutil.MarshalFunc(func(t *time.Time) ([]byte, error) {
		if t == nil {
			return nil, nil
		}
		return []byte(formatTime(*t)), nil
	})))
	return e.Encode, e.EncodeHeader(item)
}

type inertWriter struct{ *csv.Writer }

func (w inertWriter) Write(row []string) error {
	for i, cell := range row {
		row[i] = inert(cell)
	}
	return w.Writer.Write(row)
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

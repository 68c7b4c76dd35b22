package api

import (
	"cmp"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"time"

	"labeltrail/internal/export"
	"labeltrail/internal/httperr"
	"labeltrail/internal/layout"
	"labeltrail/internal/query"
	"labeltrail/internal/share"
	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

// These headers carry the notes of a file, which has no field for them.
const (
	warningHeader     = "Labeltrail-Warning"
	readThroughHeader = "Labeltrail-Read-Through"
)

// maxWarningHeaders keeps a reply's header within what proxies take.
const maxWarningHeaders = 5

var fileFormats = []export.Format{export.CSV, export.JSONL}

// file is how a list is to be sent.
type file struct {
	name        string
	format      export.Format
	bom, strict bool
}

// readFile reads the parameters about files, and refuses those that the format cannot obey.
func readFile(r *request, op operation, format export.Format) (file, error) {
	bom, bomErr := bomParam.readBool(r.params, false)
	force, forceErr := forceParam.readBool(r.params, false)
	switch {
	case bom && format != export.CSV:
		return file{}, timeline.Errorf(timeline.ErrInvalid, "bom is for CSV: leave it out, or add format=csv")
	case format != export.JSON && r.params.Get(cursorParam.name)+r.params.Get(limitParam.name) != "":
		return file{}, timeline.Errorf(timeline.ErrInvalid, "a file holds the whole list: leave out cursor and limit, or format")
	}
	return file{op.name, format, bom, op.strict != nil && op.strict(r.filter) && !force}, cmp.Or(bomErr, forceErr)
}

// download sends all of a list as a file.
func download[A query.Answer, T any](s *server, w http.ResponseWriter, r *request, f file, stream query.Stream[A, T]) error {
	out, err := export.NewWriter[T](w, f.format, f.bom, r.filter.Zone())
	if err != nil {
		return err
	}
	return sendFile(s, w, r, f, stream, func(_ query.Notes, items []T) error { return out.Write(items) })
}

func downloadMarkdown[A query.Answer, T any](s *server, w http.ResponseWriter, r *request, f file, stream query.Stream[A, T], columns layout.Columns[T]) error {
	out := layout.NewMarkdown(r.filter, columns)
	if err := out.LinkTargets(r.Context(), s.Answers, s.Hosts, r.scope); err != nil {
		return err
	}
	if err := sendFile(s, w, r, f, stream, out.Add); err != nil {
		return err
	}
	_ = out.Write(w) // the client has gone
	return nil
}

// sendFile sets a file's header, and passes its items to write.
func sendFile[A query.Answer, T any](s *server, w http.ResponseWriter, r *request, f file, stream query.Stream[A, T], write func(query.Notes, []T) error) error {
	if err := share.Take(r.Context(), share.Download); err != nil {
		return err
	}
	sending := false
	err := stream(r.Context(), r.scope, r.filter, func(answer A, items []T) error {
		if !sending {
			if doubt := answer.Noted().Doubt(); doubt != nil && f.strict {
				return httperr.New(http.StatusConflict, doubt.Error()+". Add force=true to get the file all the same")
			}
			setFileHeader(w.Header(), r, f, answer.Noted())
		}
		sending = true
		return write(answer.Noted(), items)
	})
	if err != nil && sending {
		s.Log.Warn("an export was cut short", "error", err)
		panic(http.ErrAbortHandler) // a clean end would pass for the whole file
	}
	return err
}

// FileName names an answer's file, but for its extension. It has the period, so that one month is not saved over another.
func FileName(scope query.Scope, route string, f query.Filter) string {
	about := cmp.Or(scope.Name(), "all")
	if scope.IsTarget() {
		about = scope.String()
	}
	name := strings.NewReplacer("/", "-", " ", "-").Replace(about) + "-" + route
	since, until := f.Since.In(f.Zone()), f.Until.In(f.Zone())
	if since.Day() == 1 && until.Add(time.Microsecond).Equal(since.AddDate(0, 1, 0)) {
		return name + since.Format("-2006-01")
	}
	if !since.IsZero() {
		name += since.Format("-from-2006-01-02")
	}
	if !until.IsZero() {
		name += until.Format("-to-2006-01-02")
	}
	return name
}

func setFileHeader(h http.Header, r *request, f file, notes query.Notes) {
	filename := FileName(r.scope, f.name, r.filter) + "." + string(f.format)
	h.Set("Content-Type", f.format.ContentType())
	h.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": filename}))
	if notes.ReadThrough != nil {
		h.Set(readThroughHeader, when.Format(*notes.ReadThrough))
	}
	for _, warning := range notes.Warnings[:min(len(notes.Warnings), maxWarningHeaders)] {
		quoted := strconv.QuoteToASCII(warning)
		h.Add(warningHeader, strings.ReplaceAll(quoted[1:min(len(quoted)-1, 500)], `\"`, `"`))
	}
}

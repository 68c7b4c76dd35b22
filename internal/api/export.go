package api

import (
	"cmp"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"time"

	"labeltrail/internal/export"
	"labeltrail/internal/query"
)

// stallTimeout ends a download whose client has stopped reading, since it holds a connection.
const stallTimeout = 30 * time.Second

// warningHeader carries the warnings of a file, which has no field for them.
const warningHeader = "Labeltrail-Warning"

// maxWarningHeaders keeps a reply's header within what proxies take.
const maxWarningHeaders = 5

// download sends all of a list as a file.
func download[A query.Answer, T any](s *server, w http.ResponseWriter, r *request, name string, format export.Format, stream query.Stream[A, T]) error {
	file, err := export.NewWriter[T](stallWriter{w}, format, r.readBool(bomParam, false))
	if err != nil {
		return err
	}
	sending := false
	err = stream(r.Context(), r.scope, r.filter, func(answer A, items []T) error {
		if !sending {
			r.Warn(answer.Warned()...)
			setFileHeader(w.Header(), r, name, format)
		}
		sending = true
		return file.Write(items)
	})
	if err != nil && sending {
		s.Log.Warn("an export was cut short", "error", err)
		panic(http.ErrAbortHandler) // a clean end would pass for the whole file
	}
	return err
}

func setFileHeader(h http.Header, r *request, name string, format export.Format) {
	about := cmp.Or(r.scope.Name(), "all")
	if r.scope.IsTarget() {
		about = r.scope.String()
	}
	filename := strings.NewReplacer("/", "-", " ", "-").Replace(about) + "-" + name + "." + string(format)
	h.Set("Content-Type", format.ContentType())
	h.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": filename}))
	for _, warning := range r.Warnings[:min(len(r.Warnings), maxWarningHeaders)] {
		quoted := strconv.QuoteToASCII(warning)
		h.Add(warningHeader, strings.ReplaceAll(quoted[1:min(len(quoted)-1, 500)], `\"`, `"`))
	}
}

// stallWriter gives each write stallTimeout.
type stallWriter struct{ w http.ResponseWriter }

func (s stallWriter) Write(p []byte) (int, error) {
	if err := http.NewResponseController(s.w).SetWriteDeadline(time.Now().Add(stallTimeout)); err != nil {
		return 0, err
	}
	return s.w.Write(p)
}

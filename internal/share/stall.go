package share

import (
	"net/http"
	"slices"
	"time"
)

// A reply is ended if its client takes longer than stallTimeout over stallBytes of it.
const (
	stallTimeout = 30 * time.Second
	stallBytes   = 32 << 10
)

// UnlessStalled returns a writer that keeps a client which has stopped reading from keeping its turn.
func UnlessStalled(w http.ResponseWriter) http.ResponseWriter { return stallWriter{w} }

type stallWriter struct{ http.ResponseWriter }

func (w stallWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w stallWriter) Write(p []byte) (written int, err error) {
	for chunk := range slices.Chunk(p, stallBytes) {
		if err := http.NewResponseController(w).SetWriteDeadline(time.Now().Add(stallTimeout)); err != nil {
			return written, err
		}
		n, err := w.ResponseWriter.Write(chunk)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}

package console

import (
	"bytes"
	"io"
)

// Lines passes each whole line that is written to it through Text.
type Lines struct {
	w    io.Writer
	rest []byte
}

// NewLines returns a Lines that writes to w.
func NewLines(w io.Writer) *Lines { return &Lines{w: w} }

func (l *Lines) Write(p []byte) (int, error) {
	l.rest = append(l.rest, p...)
	for {
		line, rest, found := bytes.Cut(l.rest, []byte("\n"))
		if !found {
			return len(p), nil
		}
		if _, err := io.WriteString(l.w, Text(string(line))+"\n"); err != nil {
			return 0, err
		}
		l.rest = rest
	}
}

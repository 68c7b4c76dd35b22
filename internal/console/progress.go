package console

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

// Progress is one line that is redrawn on a terminal, and logged now and then elsewhere.
type Progress struct {
	w        io.Writer
	terminal bool
	shownAt  time.Time
	drawn    bool
	lastWait string
}

// NewProgress returns a progress line on w.
func NewProgress(w io.Writer) *Progress { return &Progress{w: w, terminal: IsTerminal(w)} }

// Show reports that done of total are done. With total zero there is no bar.
func (p *Progress) Show(what string, done, total int) {
	every := 2 * time.Second
	if p.terminal {
		every = 100 * time.Millisecond
	}
	if time.Since(p.shownAt) < every {
		return
	}
	p.shownAt = time.Now()
	line := Count(done) + " " + Text(what)
	if total > 0 {
		const width = 20
		filled := min(done, total) * width / total
		line = fmt.Sprintf("[%s%s] %s of %s %s", strings.Repeat("#", filled), strings.Repeat("-", width-filled), Count(min(done, total)), Count(total), Text(what))
	}
	if !p.terminal {
		fmt.Fprintln(p.w, line)
		return
	}
	if columns, _, err := term.GetSize(int(p.w.(*os.File).Fd())); err == nil && columns > 1 {
		line = fmt.Sprintf("%.*s", columns-1, line) // a wrapped line cannot be redrawn
	}
	fmt.Fprint(p.w, "\r\x1b[K"+line)
	p.drawn = true
}

// Say writes a line that stays.
func (p *Progress) Say(line string) {
	p.Clear()
	fmt.Fprintln(p.w, Text(line))
}

// Wait says why the work is held up, and for how long unless that is zero. It does not
// repeat itself.
func (p *Progress) Wait(wait time.Duration, why error) {
	line := "waiting: " + why.Error()
	if wait > 0 {
		line = fmt.Sprintf("waiting %s: %s", wait.Round(time.Second), why)
	}
	if line != p.lastWait {
		p.Say(line)
	}
	p.lastWait = line
}

// Clear removes the line, to make way for a result.
func (p *Progress) Clear() {
	if p.drawn {
		fmt.Fprint(p.w, "\r\x1b[K")
		p.drawn = false
	}
}

package layout

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"labeltrail/internal/console"
	"labeltrail/internal/provider"
	"labeltrail/internal/query"
	"labeltrail/internal/slicex"
	"labeltrail/internal/store"
)

// A table's rows are bounded, so that four tables fit the 65,536 characters of an issue on GitHub.
const (
	maxMarkdownRows  = 60
	maxMarkdownBytes = 15_000
)

// Markdown is a table to post as an issue or comment. It keeps a list's first items, and counts the rest.
type Markdown[T any] struct {
	filter  query.Filter
	columns Columns[T]
	hosts   provider.Hosts
	repos   []store.Repo

	notes        query.Notes
	rows         strings.Builder
	shown, total int
}

// NewMarkdown begins a table.
func NewMarkdown[T any](f query.Filter, columns Columns[T]) *Markdown[T] {
	return &Markdown[T]{filter: f, columns: columns}
}

// LinkTargets makes the numbers of a scope's targets lead to their pages.
func (m *Markdown[T]) LinkTargets(ctx context.Context, answers *query.Answers, hosts provider.Hosts, scope query.Scope) (err error) {
	m.hosts = hosts
	m.repos, err = answers.Repos(ctx, scope)
	return err
}

// urlOf returns a target's page, or "". A link by way of redirect.github.com leaves no "mentioned this" there.
func (m *Markdown[T]) urlOf(on query.On) string {
	i := slices.IndexFunc(m.repos, func(r store.Repo) bool { return r.FullName == on.Repo })
	if i < 0 {
		return ""
	}
	return strings.Replace(m.hosts.TargetURL(m.repos[i].Repo, on.Key()), "https://github.com/", "https://redirect.github.com/", 1)
}

// Add takes a list's next items.
func (m *Markdown[T]) Add(notes query.Notes, items []T) error {
	m.notes = notes
	for _, item := range items {
		if m.shown == m.total && m.shown < maxMarkdownRows {
			if row := m.row(item); m.rows.Len()+len(row) <= maxMarkdownBytes {
				m.rows.WriteString(row)
				m.shown++
			}
		}
		m.total++
	}
	return nil
}

var plainURL = regexp.MustCompile(`^https://[\w:/.~+-]+$`)

func (m *Markdown[T]) row(item T) string {
	cells := slicex.Map(m.columns.Row(item), func(text *string) string { return cell(*text) })
	if target, ok := any(item).(interface{ Place() query.On }); ok {
		if i, url := slices.Index(m.columns.Headings, numberHeading), m.urlOf(target.Place()); i >= 0 && plainURL.MatchString(url) {
			cells[i] = "[" + cells[i] + "](" + url + ")"
		}
	}
	return tableRow(cells)
}

func tableRow(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

// Write writes the table, with all that a reader who sees no stderr must know of it.
func (m *Markdown[T]) Write(w io.Writer) error {
	var parts []string
	for _, warning := range m.notes.Warnings {
		parts = append(parts, "> **Warning:** "+codeSpan(warning)+"\n")
	}
	if m.columns.Caption != "" {
		parts = append(parts, m.columns.Caption+"\n")
	}
	if m.total == 0 {
		parts = append(parts, "None.\n")
	} else {
		headings := slicex.Map(m.columns.Headings, func(h *string) string { return (*h)[:1] + strings.ToLower((*h)[1:]) })
		parts = append(parts, tableRow(headings)+tableRow(slices.Repeat([]string{"---"}, len(headings)))+m.rows.String())
	}
	if footer := m.footer(); footer != "" {
		parts = append(parts, footer+"\n")
	}
	_, err := fmt.Fprintln(w, strings.Join(parts, "\n")) // the empty line lets another table follow
	return err
}

func (m *Markdown[T]) footer() string {
	f := m.filter
	sentences := []string{NoteIf(m.shown < m.total, fmt.Sprintf("These are the first %d of %s.", m.shown, console.Count(m.total)))}
	note := func(words string, t time.Time) {
		sentences = append(sentences, NoteIf(!t.IsZero(), words+t.In(f.Zone()).Format(" 2 Jan 2006, 15:04 MST.")))
	}
	note("From", f.Since)
	note("Until", f.Until)
	note("As of", f.At.Time)
	sentences = append(sentences, NoteIf(f.Within > 0, "The promise is "+f.Length(f.Within.Seconds())+"."), f.ClockNote())
	if m.notes.ReadThrough != nil {
		note("Read through", *m.notes.ReadThrough)
	}
	return strings.Join(strings.Fields(strings.Join(sentences, " ")), " ")
}

var (
	// figure is a count, a length, a date or a time.
	figure    = regexp.MustCompile(`^(\d{1,3}(,\d{3})*|\d{1,6}|\d+(d|h|min|s)( \d+(h|min|s))?|\d{4}-\d\d(-\d\d(T[\d:.]+Z)?)?)?$`)
	backticks = regexp.MustCompile("`+")
	// A table is cut at its bars before code is read. A zero-width space keeps a backslash from undoing the escape.
	bars = strings.NewReplacer(`\|`, "\\\u200b\\|", "|", `\|`)
)

func cell(text string) string {
	if figure.MatchString(text) {
		return text
	}
	return bars.Replace(codeSpan(text))
}

// codeSpan keeps text as it is. Escapes would not do: providers find mentions, references, links
// and emoji after they have read the Markdown, everywhere but in code.
func codeSpan(text string) string {
	text, fence := console.Text(text), "`"
	for _, run := range backticks.FindAllString(text, -1) {
		fence = max(fence, run+"`")
	}
	if fence != "`" {
		text = " " + text + " "
	}
	return fence + text + fence
}

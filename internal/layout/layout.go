// Package layout turns an answer's items into rows for a person: in a terminal, or in Markdown.
package layout

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"labeltrail/internal/query"
	"labeltrail/internal/when"
)

// Layout is the question that a table answers, which decides some of its columns.
type Layout struct {
	Scope  query.Scope
	Filter query.Filter
}

// Columns is how a list's items become a table.
type Columns[T any] struct {
	Caption  string // must be read with the table; often empty
	Headings []string
	Row      func(T) []string
}

// numberHeading is that of the column that stands for a row's target.
const numberHeading = "NUMBER"

// TargetHeadings begin a table of targets. The repository is shown where the scope has several.
func (l Layout) TargetHeadings(others ...string) []string {
	return l.withRepo("REPOSITORY", append([]string{"TYPE", numberHeading}, others...))
}

// TargetCells begin a row under TargetHeadings.
func (l Layout) TargetCells(on query.On, others ...string) []string {
	return l.withRepo(on.Repo, append([]string{string(on.TargetType), strconv.Itoa(on.TargetNumber)}, others...))
}

func (l Layout) withRepo(repo string, cells []string) []string {
	if l.Scope.Repo.FullName != "" {
		return cells
	}
	return append([]string{repo}, cells...)
}

// withPeriod begins a row with its period, if a trend was asked for.
func (l Layout) withPeriod(period *string, cells ...string) []string {
	if l.Filter.By == "" {
		return cells
	}
	return append([]string{*period}, cells...)
}

// withPromise ends a row with some cells, if there is a promise.
func (l Layout) withPromise(cells []string, more ...string) []string {
	if l.Filter.Within == 0 {
		return cells
	}
	return append(cells, more...)
}

func (l Layout) length(seconds *float64) string {
	if seconds == nil {
		return ""
	}
	return l.Filter.Length(*seconds)
}

func (l Layout) lengthOrGuess(seconds float64, estimated bool) string {
	return l.Filter.Length(seconds) + NoteIf(estimated, " (estimated)")
}

// ExactTime keeps GitLab's milliseconds, so that a time pasted into --at includes its action and no later one.
func ExactTime(t *time.Time) string {
	if t == nil {
		return ""
	}
	return when.Format(*t)
}

// Notes joins those that are not empty.
func Notes(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(note string) bool { return note == "" }), "; ")
}

// NoteIf returns a note if it holds.
func NoteIf(holds bool, note string) string {
	if holds {
		return note
	}
	return ""
}

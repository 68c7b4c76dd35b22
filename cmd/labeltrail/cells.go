package main

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"labeltrail/internal/query"
	"labeltrail/internal/when"
)

// targetHeadings begin a table of targets. The repository is shown where the scope has several.
func (q question) targetHeadings(others ...string) []string {
	return q.withRepo("REPOSITORY", append([]string{"TYPE", "NUMBER"}, others...))
}

func (q question) targetCells(on query.On, others ...string) []string {
	return q.withRepo(on.Repo, append([]string{string(on.TargetType), strconv.Itoa(on.TargetNumber)}, others...))
}

func (q question) withRepo(repo string, cells []string) []string {
	if q.scope.Repo.FullName != "" {
		return cells
	}
	return append([]string{repo}, cells...)
}

// withPeriod begins a row with its period, if a trend was asked for.
func (q question) withPeriod(period *string, cells ...string) []string {
	if q.filter.By == "" {
		return cells
	}
	return append([]string{*period}, cells...)
}

func length(seconds *float64) string {
	if seconds == nil {
		return ""
	}
	return when.Length(*seconds)
}

func lengthOrGuess(seconds float64, estimated bool) string {
	return when.Length(seconds) + noteIf(estimated, " (estimated)")
}

// exactTime keeps GitLab's milliseconds, so that a time pasted into --at includes its action and no later one.
func exactTime(t *time.Time) string {
	if t == nil {
		return ""
	}
	return when.Format(*t)
}

// notes joins those that are not empty.
func notes(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(note string) bool { return note == "" }), "; ")
}

func noteIf(holds bool, note string) string {
	if holds {
		return note
	}
	return ""
}

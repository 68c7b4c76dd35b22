// Package when reads times as people type them.
//
// A time with no zone is in the zone of the "now" that it is read against. A second, a minute,
// a date or any longer part of the calendar stands for all of itself: a period runs from the
// start of its first to the end of its last, and "as of" a date is the end of that day.
// What could mean two moments is refused, with both named.
package when

import (
	"strings"
	"time"

	"labeltrail/internal/timeline"
)

// maxText bounds a typed time.
const maxText = 100

// Span is the first and last instant that a typed time stands for. They are equal for
// an age, and for a time with a fraction of a second.
type Span struct{ First, Last time.Time }

// Anchor is a moment in a target's own life.
type Anchor string

// The anchors.
const (
	Merged Anchor = "merged"
	Closed Anchor = "closed"
)

// Moment is what "as of" names: a time or an anchor. The zero Moment is the present.
type Moment struct {
	Time   time.Time // as it is printed: the second that was typed, or the end of anything longer
	Last   time.Time // the last instant that counts
	Anchor Anchor
}

// IsPresent reports whether m is the present.
func (m Moment) IsPresent() bool { return m.Anchor == "" && m.Time.IsZero() }

// ParseMoment reads a time, "merged" or "closed". Nothing, or "now", is the present.
func ParseMoment(input string, now time.Time) (Moment, error) {
	switch tidy(input) {
	case "", "now":
		return Moment{}, nil
	case "merged", "merge":
		return Moment{Anchor: Merged}, nil
	case "closed", "close":
		return Moment{Anchor: Closed}, nil
	}
	span, err := Parse(input, now)
	if err != nil {
		return Moment{}, timeline.Errorf(timeline.ErrInvalid, "at: %w; merged and closed also work", err)
	}
	if span.Last.Sub(span.First) < time.Second {
		return Moment{Time: span.First, Last: span.Last}, nil
	}
	return Moment{Time: span.Last, Last: span.Last}, nil
}

// tidy drops what a copy and paste adds: case, quotes and odd spaces.
func tidy(input string) string {
	return strings.Join(strings.Fields(strings.ToLower(strings.Trim(strings.TrimSpace(input), "\"'`"))), " ")
}

// Format writes a time in UTC so that what Parse reads back begins at the same instant.
func Format(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }

package when

import (
	"fmt"
	"regexp"
	"time"

	"labeltrail/internal/timeline"
)

// Period includes both of its ends. A zero end is open.
type Period struct{ Since, Until time.Time }

// ParsePeriod reads a period's ends, either of which may be empty.
func ParsePeriod(since, until string, now time.Time) (Period, error) {
	var p Period
	if tidy(since) != "" {
		span, err := Parse(since, now)
		if err != nil {
			return Period{}, timeline.Errorf(timeline.ErrInvalid, "since: %w", err)
		}
		p.Since = span.First
	}
	if tidy(until) != "" {
		span, err := Parse(until, now)
		if err != nil {
			return Period{}, timeline.Errorf(timeline.ErrInvalid, "until: %w", err)
		}
		if p.Until = span.Last; p.Until.Before(p.Since) {
			return Period{}, timeline.Errorf(timeline.ErrInvalid, "the period ends (%s) before it begins (%s): swap since and until", Format(p.Until), Format(p.Since))
		}
	}
	return p, nil
}

// ParseWholePeriod reads a period that is written as one span, such as 2026-Q1 or "last month".
// An age such as 30d runs from then on.
func ParseWholePeriod(input string, now time.Time) (Period, error) {
	span, err := Parse(input, now)
	switch {
	case err != nil:
		return Period{}, timeline.Errorf(timeline.ErrInvalid, "period: %w; 2026-03, 2026-Q1, 2026-W10 and last month also work", err)
	case span.Last.Sub(span.First) > time.Minute:
		return Period{span.First, span.Last}, nil
	case span.First.Before(now.Truncate(time.Microsecond)) && relative.MatchString(tidy(input)):
		return Period{Since: span.First}, nil
	}
	return Period{}, timeline.Errorf(timeline.ErrInvalid, "period: %.60q is a moment: write a span such as 2026-03, or use since and until", input)
}

var (
	thisOrLast   = regexp.MustCompile(`^(this|last|previous)[ _-](week|month|quarter|year)$`)
	yearFirst    = regexp.MustCompile(`^(\d{4})[ /-]?([qw])(\d\d?)$`)
	yearSecond   = regexp.MustCompile(`^([qw])(\d\d?)[ /-](\d{4})$`)
	monthsInUnit = map[string]int{"month": 1, "quarter": 3, "year": 12}
)

// namedPeriod reads a quarter, an ISO week, or a part of the calendar that is named from today.
func namedPeriod(text string, today time.Time) (Span, error) {
	switch text {
	case "today":
		return whole(today, 0, 0, 1), nil
	case "yesterday":
		return whole(today.Add(-day), 0, 0, 1), nil
	}
	if m := thisOrLast.FindStringSubmatch(text); m != nil {
		span := holding(today, m[2])
		if m[1] != "this" {
			span = holding(span.First.Add(-day), m[2])
		}
		return span, nil
	}
	m := yearFirst.FindStringSubmatch(yearSecond.ReplaceAllString(text, "$3-$1$2"))
	if m == nil {
		return Span{}, errUnreadable
	}
	year, n := number(m[1]), number(m[3])
	if m[2] == "q" {
		if n < 1 || n > 4 {
			return Span{}, fmt.Errorf("is not a quarter: write %d-Q1 to %[1]d-Q4", year)
		}
		return holding(time.Date(year, time.Month(3*n), 1, 0, 0, 0, 0, time.UTC), "quarter"), nil
	}
	// 4 January is always in a year's first week, and 28 December in its last.
	if _, last := time.Date(year, 12, 28, 0, 0, 0, 0, time.UTC).ISOWeek(); n < 1 || n > last {
		return Span{}, fmt.Errorf("is not a week: write %d-W01 to %[1]d-W%d", year, last)
	}
	return holding(time.Date(year, 1, 4+7*(n-1), 0, 0, 0, 0, time.UTC), "week"), nil
}

// holding returns the week, month, quarter or year that holds a date. A week begins on Monday.
func holding(date time.Time, unit string) Span {
	if unit == "week" {
		return whole(date.AddDate(0, 0, -(int(date.Weekday())+6)%7), 0, 0, 7)
	}
	months := monthsInUnit[unit]
	return whole(time.Date(date.Year(), time.Month((int(date.Month())-1)/months*months+1), 1, 0, 0, 0, 0, time.UTC), 0, months, 0)
}

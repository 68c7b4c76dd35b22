package when

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // for systems that have no zone files

	"labeltrail/internal/timeline"
)

var (
	zoneName     = regexp.MustCompile(`^[\w+-]{2,30}(/[\w+-]{1,30}){1,2}$`)
	firstLetters = regexp.MustCompile(`(^|[/_])[a-z]`)
)

// ParseZone reads UTC or a place such as Europe/Berlin. Nothing is UTC. Abbreviations are
// refused, since Go and PostgreSQL disagree on whether CET has a summer time.
func ParseZone(input string) (*time.Location, error) {
	name := strings.ReplaceAll(strings.Trim(input, " \t\r\n\"'"), " ", "_")
	lower := strings.ToLower(name)
	if slices.Contains([]string{"", "utc", "gmt", "z"}, lower) {
		return time.UTC, nil
	}
	if zoneName.MatchString(name) {
		for _, spelling := range []string{firstLetters.ReplaceAllStringFunc(lower, strings.ToUpper), name} {
			if zone, err := time.LoadLocation(spelling); err == nil {
				return zone, nil
			}
		}
	}
	return nil, timeline.Errorf(timeline.ErrInvalid, "%.60q is not a time zone: write UTC, or a place such as Europe/Berlin or America/Los_Angeles", input)
}

// Calendar arithmetic is done on wall-clock times, which are held as if in UTC, where every day
// has 24 hours. Only the result is placed in a zone.

// Wall returns what the clocks of t's zone show.
func Wall(t time.Time) time.Time { return t.UTC().Add(offsetAt(t, t.Location())) }

// Date returns the day that t falls on in its own zone, as midnight of that date in UTC.
func Date(t time.Time) time.Time { return Wall(t).Truncate(day) }

func offsetAt(t time.Time, zone *time.Location) time.Duration {
	_, seconds := t.In(zone).Zone()
	return time.Duration(seconds) * time.Second
}

// instantsShowing returns when a zone's clocks show a time, in order: never if they skip
// it, and twice if they go back over it.
func instantsShowing(shown time.Time, zone *time.Location) (instants []time.Time) {
	for _, offset := range slices.Compact([]time.Duration{offsetAt(shown.Add(-day), zone), offsetAt(shown.Add(day), zone)}) {
		if t := shown.Add(-offset); offsetAt(t, zone) == offset {
			instants = append(instants, t)
		}
	}
	return instants
}

// startOf returns the first instant of a date in a zone, even if its clocks skip that midnight.
func startOf(date time.Time, zone *time.Location) time.Time {
	if instants := instantsShowing(date, zone); len(instants) > 0 {
		return instants[0]
	}
	return date.Add(-offsetAt(date.Add(-day), zone))
}

// in places a span of whole days in a zone.
func (s Span) in(zone *time.Location) Span {
	return Span{startOf(s.First, zone), startOf(s.Last.Add(time.Microsecond), zone).Add(-time.Microsecond)}
}

// place turns a wall-clock time into an instant, by the offset typed with it, or else by a zone.
func place(shown time.Time, typedOffset string, zone *time.Location) (time.Time, error) {
	if strings.Trim(typedOffset, " ()") != "" {
		east, err := parseOffset(typedOffset)
		return shown.Add(-east), err
	}
	switch instants := instantsShowing(shown, zone); len(instants) {
	case 0:
		return time.Time{}, fmt.Errorf("does not exist in %s, where the clocks went forward then: write another time, or add an offset", zone)
	case 1:
		return instants[0], nil
	default:
		return time.Time{}, fmt.Errorf("happens twice in %s, where the clocks went back then: add %s or %s", zone,
			instants[0].In(zone).Format("-07:00"), instants[1].In(zone).Format("-07:00"))
	}
}

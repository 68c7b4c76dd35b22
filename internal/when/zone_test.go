package when

import (
	"errors"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/timeline"
)

func nowIn(t *testing.T, name string) time.Time {
	zone, err := ParseZone(name)
	if err != nil {
		t.Fatal(err)
	}
	return time.Date(2026, 4, 1, 3, 0, 0, 0, time.UTC).In(zone) // still March in America
}

func TestPeriodsBeginWhereTheZoneSays(t *testing.T) {
	for _, c := range []struct{ zone, period, since, next string }{
		{"", "2026-03", "2026-03-01T00:00:00Z", "2026-04-01T00:00:00Z"},
		{"utc", "Last Month", "2026-03-01T00:00:00Z", "2026-04-01T00:00:00Z"},
		{"UTC", "2026-Q1", "2026-01-01T00:00:00Z", "2026-04-01T00:00:00Z"},
		{"UTC", "q4 2025", "2025-10-01T00:00:00Z", "2026-01-01T00:00:00Z"},
		{"UTC", "last quarter", "2026-01-01T00:00:00Z", "2026-04-01T00:00:00Z"},
		{"UTC", "last year", "2025-01-01T00:00:00Z", "2026-01-01T00:00:00Z"},
		{"UTC", "2026-W10", "2026-03-02T00:00:00Z", "2026-03-09T00:00:00Z"},
		{"UTC", "2026W01", "2025-12-29T00:00:00Z", "2026-01-05T00:00:00Z"},
		{"UTC", "2026-W53", "2026-12-28T00:00:00Z", "2027-01-04T00:00:00Z"},
		{"UTC", "this week", "2026-03-30T00:00:00Z", "2026-04-06T00:00:00Z"},
		{"America/Los_Angeles", "2026-03", "2026-03-01T08:00:00Z", "2026-04-01T07:00:00Z"},
		{"america/los angeles", "last month", "2026-02-01T08:00:00Z", "2026-03-01T08:00:00Z"},
		{"America/Los_Angeles", "today", "2026-03-31T07:00:00Z", "2026-04-01T07:00:00Z"},
		{"America/Los_Angeles", "2026-03-04 UTC", "2026-03-04T00:00:00Z", "2026-03-05T00:00:00Z"},
		{"America/Port-au-Prince", "2026-03-08", "2026-03-08T05:00:00Z", "2026-03-09T04:00:00Z"},
		{"America/Sao_Paulo", "2018-11-04", "2018-11-04T03:00:00Z", "2018-11-05T02:00:00Z"}, // it had no midnight
		{"America/Havana", "2025-11-02", "2025-11-02T04:00:00Z", "2025-11-03T05:00:00Z"},    // it had two
	} {
		p, err := ParseWholePeriod(c.period, nowIn(t, c.zone))
		if since, next := Format(p.Since), Format(p.Until.Add(time.Microsecond)); err != nil || since != c.since || next != c.next {
			t.Errorf("%+v: got %s up to %s, %v", c, since, next, err)
		}
	}
	if p, err := ParseWholePeriod("last 30 days", nowIn(t, "UTC")); err != nil || Format(p.Since) != "2026-03-02T03:00:00Z" || !p.Until.IsZero() {
		t.Errorf("an age: %v, %v", p, err)
	}
}

func TestATimeOfDayIsInTheZoneUnlessItHasItsOwn(t *testing.T) {
	for input, want := range map[string]string{
		"2026-03-31 23:59":        "2026-04-01T06:59:59.999999Z",
		"2026-03-31 23:59Z":       "2026-03-31T23:59:59.999999Z",
		"2026-11-01 01:30 -08:00": "2026-11-01T09:30:59.999999Z",
		"yesterday 15:00:01":      "2026-03-30T22:00:01.999999Z",
	} {
		if p, err := ParsePeriod("", input, nowIn(t, "America/Los_Angeles")); err != nil || Format(p.Until) != want {
			t.Errorf("%s: got %s, %v; want %s", input, Format(p.Until), err, want)
		}
	}
}

func TestPeriodsAndZonesThatAreRefused(t *testing.T) {
	for input, want := range map[string]string{
		"2026-Q5": "2026-Q1 to 2026-Q4", "2025-W53": "to 2025-W52", "2026-W0": "not a week", "now": "is a moment", "2026-03-04 14:05": "is a moment",
		"2026-03-08 02:30": "does not exist in America/Los_Angeles", "2026-11-01 01:30": "add -07:00 or -08:00",
	} {
		if _, err := ParseWholePeriod(input, nowIn(t, "America/Los_Angeles")); !errors.Is(err, timeline.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", input, err, want)
		}
	}
	for _, name := range []string{"Local", "CET", "PST", "+01:00", "Europe/Berlim", "../Europe/Berlin"} {
		if zone, err := ParseZone(name); !errors.Is(err, timeline.ErrInvalid) {
			t.Errorf("%s: got %v, %v", name, zone, err)
		}
	}
}

package when

import (
	"errors"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/timeline"
)

var testNow = time.Date(2026, 3, 31, 10, 30, 0, 0, time.UTC)

// spellings maps what a time means, as "first" or "first last", to ways of typing it.
var spellings = map[string][]string{
	"2026-03-04T14:05:06Z 2026-03-04T14:05:06.999999Z": {
		"14:05:06 4 March 2026", "15:05:06 CET, 4 March 2026", "3:05:06 pm on Wed, March 4th, 2026 GMT+1", "09:05:06-05:00 2026-03-04", "14:05:06Z 2026/03/04",
		"2026-03-04T14:05:06Z", " 2026-03-04t14:05:06z\r\n", `"2026-03-04 14:05:06"`, "2026-03-04 14:05:06 UTC", "2026-03-04 14:05:06+00",
		"2026-03-04T15:05:06+01:00", "2026-03-04T15:05:06 01:00", "2026-03-04 15:05:06 +0100", "2026-03-04 15:05:06  0100", "2026-03-04 09:05:06-05",
		"2026-03-04 19:35:06 +05:30", "2026-03-04 15:05:06 +0100 CET", "20260304T140506Z", "20260304T150506+0100", "1772633106", "@1772633106",
		"Wed, 04 Mar 2026 14:05:06 GMT", "Wed Mar  4 14:05:06 UTC 2026", "Wed Mar 4 15:05:06 2026 +0100", "Wed Mar 04 02:05:06 PM UTC 2026",
		"Wed Mar 04 2026 15:05:06 GMT+0100 (Central European Standard Time)", "2026/03/04 2:05:06 pm", "March 4th, 2026 at 3:05:06 p.m. CET",
	},
	"2026-03-04T14:05:06Z":                             {"2026-03-04T14:05:06.000Z", "1772633106000"},
	"2024-03-04T14:05:00Z 2024-03-04T14:05:59.999999Z": {"14:05 4 March 2024", "14:05 UTC 4 Mar 2024"},
	"2024-10-04T14:05:00Z 2024-10-04T14:05:59.999999Z": {"14:05 4 Oct 2024", "14:05 Fri 4 October 2024"},
	"2026-03-04T14:05:00Z 2026-03-04T14:05:59.999999Z": {"2026-03-04T14:05", "20260304T1405", "2026-3-4 14:05", "Mar 4, 2026, 3:05\u202fPM GMT+1", "4 March 2026 14:05", "2026-03-05 00:05 AEST"},
	"2026-03-04T00:00:00Z 2026-03-04T00:00:59.999999Z": {"2026-03-04 12am", "2026-03-04 00:00"},
	"2026-03-04T12:00:00Z 2026-03-04T12:00:59.999999Z": {"2026-03-04 12 PM"},
	"2026-03-04T14:05:06.123Z":                         {"2026-03-04T14:05:06.123Z", "2026-03-04 14:05:06,123", "1772633106123", "1772633106.123"},
	"2026-03-04T14:05:06.123456Z":                      {"2026-03-04T14:05:06.123456789Z"},
	"2026-03-28T10:30:00Z":                             {"3 days ago", "3d", "-3d", "72h", "last 3 days"},
	"2026-03-24T10:30:00Z":                             {"a week ago", "1w"},
	"2026-02-28T10:30:00Z":                             {"1 month ago", "1mo"},
	"2026-03-30T15:00:00Z 2026-03-30T15:00:59.999999Z": {"yesterday 15:00", "Yesterday at 3pm", "3pm yesterday"},
	"2026-03-31T10:30:00Z":                             {"now", "0d"},
	"2026-03-04T00:00:00Z 2026-03-04T23:59:59.999999Z": {
		"2026-03-04", "2026/3/4", "2026.03.04", "20260304", "4 March 2026", "04-Mar-2026", "MARCH 4, 2026", "Wednesday, 4th of March 2026", "2026-03-04 UTC",
	},
	"2026-03-25T00:00:00Z 2026-03-25T23:59:59.999999Z": {"25/03/2026", "3/25/2026", "25.3.2026"},
	"2026-03-03T00:00:00Z 2026-03-03T23:59:59.999999Z": {"03/03/2026"},
	"2026-03-30T00:00:00Z 2026-03-30T23:59:59.999999Z": {"yesterday"},
	"2024-02-01T00:00:00Z 2024-02-29T23:59:59.999999Z": {"2024-02", "Feb 2024", "02/2024"},
	"2025-01-01T00:00:00Z 2025-12-31T23:59:59.999999Z": {"2025"},
}

func TestSpellings(t *testing.T) {
	for want, inputs := range spellings {
		for _, input := range inputs {
			span, err := Parse(input, testNow)
			got := Format(span.First)
			if !span.Last.Equal(span.First) {
				got += " " + Format(span.Last)
			}
			if err != nil || got != want {
				t.Errorf("%q: got %s, %v; want %s", input, got, err, want)
			}
		}
	}
}

var refusals = map[string]string{
	"03/04/2026":              "could be 3 April 2026 or 4 March 2026: write 2026-04-03 or 2026-03-04",
	"3.4.2026 12:00":          "could be 3 April 2026 or 4 March 2026",
	"03/04/26":                "no year of four digits",
	"March 4":                 "no year of four digits",
	"14:05":                   "has no date",
	"14:05 CET":               "has no date",
	"14:05 March 2024":        "no day",
	"14:05 CST 4 March 2024":  `zone "cst"`,
	"2026-03 14:05":           "no day",
	"2026-02-30":              "not on the calendar",
	"2026-13-01":              "not on the calendar",
	"31/31/2026":              "not on the calendar",
	"2026-03-04 24:00":        "time of day that does not exist",
	"2026-03-04 13pm":         "time of day that does not exist",
	"2026-03-04 14:05 CST":    `zone "cst"`,
	"2026-03-04 14:05 +25:00": "offset that does not exist",
	"2026-03-04 14:05:6":      "zone",
	"Mon, 04 Mar 2026":        "names a Monday, but 2026-03-04 is a Wednesday",
	"3m":                      "could be minutes or months",
	"2026-03-04 14:05 06":     `zone "06"`,
	"0001-01-01":              "1970 to 9999",
	"soon":                    "not a time",
	"":                        "not a time",
	"2026-03-04'; --":         "not a time",
	strings.Repeat("1", 5000): "not a time",
}

func TestRefusals(t *testing.T) {
	for input, want := range refusals {
		if span, err := Parse(input, testNow); !errors.Is(err, timeline.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, %v; want an error with %q", input, span, err, want)
		}
	}
}

func TestADateIsAllOfItsDay(t *testing.T) {
	const start, end = "2026-03-04T00:00:00Z", "2026-03-04T23:59:59.999999Z"
	if m, err := ParseMoment("2026-03-04", testNow); err != nil || Format(m.Time) != end {
		t.Errorf("as of: %v, %v", m, err)
	}
	if p, err := ParsePeriod("2026-03-04", "2026-03-04", testNow); err != nil || Format(p.Since) != start || Format(p.Until) != end {
		t.Errorf("period: %v, %v", p, err)
	}
	if _, err := ParsePeriod("2026-03-05", "2026-03-04", testNow); !errors.Is(err, timeline.ErrInvalid) {
		t.Errorf("a backward period: %v", err)
	}
}

func TestASecondIsAllOfItself(t *testing.T) {
	const second, end = "2026-03-04T14:05:06Z", "2026-03-04T14:05:06.999999Z"
	if m, err := ParseMoment(second, testNow); err != nil || Format(m.Time) != second || Format(m.Last) != end {
		t.Errorf("as of: %v, %v", m, err)
	}
	if p, err := ParsePeriod("2026-03-04T14:05:06.5Z", second, testNow); err != nil || Format(p.Until) != end {
		t.Errorf("period: %v, %v", p, err)
	}
}

func TestMomentWords(t *testing.T) {
	for input, want := range map[string]Moment{"": {}, " Now ": {}, "MERGED": {Anchor: Merged}, "close": {Anchor: Closed}} {
		if got, err := ParseMoment(input, testNow); err != nil || got != want {
			t.Errorf("%q: got %v, %v", input, got, err)
		}
	}
}

func TestLength(t *testing.T) {
	for seconds, want := range map[float64]string{0: "0s", 59.6: "1min", 61: "1min 1s", 3600: "1h", 3660: "1h 1min", 86400*3 + 4*3600 + 59: "3d 4h", 86460: "1d", 86400 * 100.5: "100d"} {
		if got := Length(seconds); got != want {
			t.Errorf("%v: got %s, want %s", seconds, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, inputs := range spellings {
		f.Add(inputs[len(inputs)-1])
	}
	for input := range refusals {
		f.Add(input)
	}
	f.Add("2026-03-04T15:05:06.5+01:00")
	f.Fuzz(func(t *testing.T, input string) {
		span, err := Parse(input, testNow)
		if err != nil {
			if !errors.Is(err, timeline.ErrInvalid) {
				t.Fatalf("an error of no kind: %v", err)
			}
			return
		}
		if again, err := Parse(Format(span.Last), testNow); err != nil || !again.First.Equal(span.Last) || span.Last.Before(span.First) {
			t.Fatalf("%v does not read back: %v, %v", span, again, err)
		}
		if want, err := time.Parse(time.RFC3339Nano, input); err == nil && !span.First.Equal(want.Truncate(time.Microsecond)) {
			t.Fatalf("got %v, and the standard library %v", span, want)
		}
	})
}

package when

import (
	"errors"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/timeline"
)

func worked(t *testing.T, typed, zoneName, from string, days int) (total time.Duration) {
	t.Helper()
	hours, err := ParseHours(typed)
	zone, zoneErr := ParseZone(zoneName)
	start, startErr := time.ParseInLocation(time.DateOnly, from, zone)
	if err := errors.Join(err, zoneErr, startErr); err != nil {
		t.Fatal(err)
	}
	for _, length := range hours.Between(start, start.AddDate(0, 0, days), zone) {
		total += length
	}
	return total
}

func TestHoursInAWeek(t *testing.T) {
	for typed, want := range map[string]float64{
		"Mon-Fri 09:00-17:00": 40, " monday – FRIDAY 9 am to 5 pm ": 40, "Mon-Fri: 9-17": 40, "Sun-Thu 8.30-17": 42.5, "Mon-Fri": 120,
		"Mon,Wed 9-12 13-17; Fri 9-13": 18, "Mon 9-12, Mon 11-14": 5, "Sun 22:00-06:00": 8, "Sat 12am-12pm": 12, "Tue 00:00-24:00": 24, "Mon 9-17, Sat": 32,
	} {
		if got := worked(t, typed, "UTC", "2025-03-03", 7).Hours(); got != want {
			t.Errorf("%q has %v hours, want %v", typed, got, want)
		}
	}
	for typed, want := range map[string]string{
		"9-17": "no days before it", "Mon-Fri 9-5": "after noon", "Mon 9-5pm": "after noon", "Mon 9-25": "no clock shows", "Mon 9-9": "whole day",
		"Mon-Fry 9-17": "neither a day", ",": "names no day", strings.Repeat("Mon ", 30): "over 100",
	} {
		if _, err := ParseHours(typed); !errors.Is(err, timeline.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", typed, err, want)
		}
	}
}

func TestHoursAcrossAChangeOfTheClocks(t *testing.T) {
	for _, c := range []struct {
		hours, zone, day string
		want             float64
	}{
		{"Sun 01:00-04:00", "Europe/Berlin", "2025-03-30", 2}, {"Sun 01:00-04:00", "Europe/Berlin", "2025-10-26", 4},
		{"Sun 02:15-02:45", "Europe/Berlin", "2025-03-30", 0}, {"Sun 02:15-02:45", "Europe/Berlin", "2025-10-26", 1},
		{"Sun 09:00-17:00", "Europe/Berlin", "2025-03-30", 8}, {"Sun", "Australia/Lord_Howe", "2025-10-05", 23.5},
		{"Mon", "America/New_York", "2040-12-31", 24},
	} {
		if got := worked(t, c.hours, c.zone, c.day, 1).Hours(); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestParseLength(t *testing.T) {
	for typed, want := range map[string]string{
		"16h": "16h0m0s", " 1.5 Hours": "1h30m0s", "1d 4h": "28h0m0s", "2w": "336h0m0s", "90min": "1h30m0s",
		"30m": "minutes or months", "16": "not a length", "-1h": "not a length", "0h": "out of range", "999999w": "out of range", "2 fortnights": "not a length",
	} {
		if got, err := ParseLength(typed, false); err == nil && got.String() != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, %v; want %s", typed, got, err, want)
		}
	}
}

package when

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"time"

	"labeltrail/internal/timeline"
)

const (
	week          = 7 * day
	minutesInDay  = int(day / time.Minute)
	minutesInWeek = 7 * minutesInDay
)

// Hours is the parts of a week in which people work, by the clocks on their wall.
type Hours struct {
	typed  string
	shifts []shift // in order, and apart
}

// shift is measured from the start of Monday.
type shift struct{ from, to time.Duration }

func (h *Hours) String() string { return h.typed }

var (
	weekdays   = []string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}
	dash       = regexp.MustCompile(` ?[-‐‑–—] ?| to `)
	noonSuffix = regexp.MustCompile(` ([ap]m)\b`)
	dayRange   = regexp.MustCompile(`^([a-z]{2,})(?:-([a-z]{2,}))?:?$`)
	hourRange  = regexp.MustCompile(`^(\d\d?)(?:[:.]([0-5]\d))?([ap]m)?-(\d\d?)(?:[:.]([0-5]\d))?([ap]m)?$`)
)

// ParseHours reads days and then their hours, as in "Mon-Thu 09:00-12:00 13:00-17:00, Fri 9am-1pm".
// Days with no hours count whole. Nothing gives nil.
func ParseHours(input string) (*Hours, error) {
	text := noonSuffix.ReplaceAllString(dash.ReplaceAllString(tidy(input), "-"), "$1")
	if text == "" {
		return nil, nil
	}
	working, err := workingMinutes(text)
	if err != nil {
		return nil, timeline.Errorf(timeline.ErrInvalid, "working_hours: %w: write days and then hours, as in Mon-Fri 09:00-17:00", err)
	}
	h := &Hours{typed: strings.Join(strings.Fields(input), " ")}
	for minute, works := range working {
		at := time.Duration(minute) * time.Minute
		if works && (minute == 0 || !working[minute-1]) {
			h.shifts = append(h.shifts, shift{from: at})
		}
		if works {
			h.shifts[len(h.shifts)-1].to = at + time.Minute
		}
	}
	return h, nil
}

func workingMinutes(text string) ([]bool, error) {
	if len(text) > maxText {
		return nil, fmt.Errorf("it is over %d characters long", maxText)
	}
	working := make([]bool, minutesInWeek)
	var days []int
	hasHours := false
	work := func(from, to int) {
		for _, d := range days {
			for minute := from; minute < to; minute++ {
				working[(d*minutesInDay+minute)%minutesInWeek] = true
			}
		}
	}
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" ,;", r) }) {
		if more := parseDays(word); more != nil {
			if hasHours {
				days, hasHours = nil, false
			}
			days = append(days, more...)
			continue
		}
		from, to, err := parseShift(word)
		if err != nil {
			return nil, fmt.Errorf("%.40q %w", word, err)
		}
		if days == nil {
			return nil, fmt.Errorf("%.40q has no days before it", word)
		}
		work(from, to)
		hasHours = true
	}
	if days == nil {
		return nil, fmt.Errorf("%.40q names no day", text)
	}
	if !hasHours {
		work(0, minutesInDay)
	}
	return working, nil
}

// parseDays returns nil unless a word is a day or a range of them. Monday is 0.
func parseDays(word string) (days []int) {
	m := dayRange.FindStringSubmatch(word)
	if m == nil {
		return nil
	}
	index := func(start string) int {
		return slices.IndexFunc(weekdays, func(name string) bool { return strings.HasPrefix(name, start) })
	}
	first, last := index(m[1]), index(cmp.Or(m[2], m[1]))
	if first < 0 || last < 0 {
		return nil
	}
	for i := range (last-first+7)%7 + 1 {
		days = append(days, (first+i)%7)
	}
	return days
}

// parseShift returns minutes from the start of its day. A night's ends on the next.
func parseShift(word string) (from, to int, err error) {
	m := hourRange.FindStringSubmatch(word)
	if m == nil {
		return 0, 0, errors.New("is neither a day nor a range of hours")
	}
	from, fromOK := minuteOfDay(m[1], m[2], m[3])
	to, toOK := minuteOfDay(m[4], m[5], m[6])
	// 9-5 is no night shift, but 22-06 and 10pm-6am are.
	surelyNight := m[3] != "" || len(m[4]) == 2
	switch {
	case !fromOK || !toOK || from == minutesInDay:
		return 0, 0, errors.New("has an hour that no clock shows")
	case (m[3] == "") != (m[6] == ""), to < from && !surelyNight:
		return 0, 0, errors.New("does not say which hours are after noon")
	case from == to:
		return 0, 0, errors.New("could be no time or a whole day")
	case to < from:
		to += minutesInDay
	}
	return from, to, nil
}

func minuteOfDay(hours, minutes, suffix string) (_ int, ok bool) {
	hour := number(hours)
	if suffix != "" {
		if hour < 1 || hour > 12 {
			return 0, false
		}
		if hour %= 12; suffix == "pm" {
			hour += 12
		}
	}
	minute := 60*hour + number(cmp.Or(minutes, "0"))
	return minute, minute <= minutesInDay
}

// Between gives the start and length of each stretch of work from one moment until another, in order.
// An hour that a zone's clocks skip is in none, and one that they repeat counts twice.
func (h *Hours) Between(from, until time.Time, zone *time.Location) iter.Seq2[time.Time, time.Duration] {
	return func(yield func(time.Time, time.Duration) bool) {
		// Each step ends at midnight, or where the clocks change.
		for t := from.In(zone); t.Before(until); {
			wall := Wall(t)
			step := min(wall.Truncate(day).Add(day).Sub(wall), until.Sub(t))
			if _, change := t.ZoneBounds(); change.After(t) {
				step = min(step, change.Sub(t))
			}
			intoWeek := wall.Sub(wall.Truncate(week)) // the zero time is a Monday
			for _, s := range h.shifts {
				if first, end := max(s.from-intoWeek, 0), min(s.to-intoWeek, step); first < end && !yield(t.Add(first), end-first) {
					return
				}
			}
			t = t.Add(step)
		}
	}
}

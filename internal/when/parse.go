package when

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"labeltrail/internal/timeline"
)

const (
	day       = 24 * time.Hour
	maxOffset = 14 * time.Hour
)

var (
	unixTime = regexp.MustCompile(`^@?(\d{9,10})(?:(\d{3})|\.(\d{1,9}))?$`)
	relative = regexp.MustCompile(`^(?:-|last )?(\d{1,4}|an? )? ?([a-z]+)( ago)?$`)
	compact  = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)(?:t(\d\d)(\d\d)(\d\d)?(.*))?$`)
	isoT     = regexp.MustCompile(`(\d)[t_](\d)`)
	clock    = regexp.MustCompile(`(?:^|[ ,])(?:at )?(\d{1,2})(?:(?::(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?)? ?([ap])\.?m\b\.?|:(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?)`)
	// In a URL's query, a plus arrives as a space.
	offset    = regexp.MustCompile(`^ ?(?:utc|gmt)?(?:([+-])(\d\d?)(?::?(\d\d))?| (\d\d):(\d\d)| (0\d|1[0-4])([034][05]))(?: [a-z]{3,5}| \([a-z ]+\))?$`)
	zoneWord  = regexp.MustCompile(`^(?:z|utc?|[a-z]{1,2}[deims]t|(?:utc|gmt)?[+-][\d:]+)$`)
	lateYear  = regexp.MustCompile(`^(.*?) ((?:19|[2-9]\d)\d\d)( .*)?$`)
	dateParts = regexp.MustCompile(`^(\d+)(?:st|nd|rd|th)?$`)

	// earliest is the first instant of 1970 in any zone.
	earliest = time.Unix(0, 0).Add(-maxOffset)

	errUnreadable = errors.New("is not a time that labeltrail can read: write 2026-03-04, 2026-03-04T15:04:05Z, 4 March 2026 15:04 +01:00 or 3 days ago")
)

// zones are the abbreviations that have one meaning, in minutes east.
var zones = map[string]int{
	"z": 0, "ut": 0, "utc": 0, "gmt": 0, "cet": 60, "cest": 120, "eet": 120, "eest": 180,
	"jst": 540, "kst": 540, "aest": 600, "aedt": 660, "edt": -240, "mdt": -360, "pdt": -420,
}

// Parse reads a time, a part of the calendar, a Unix time or an age such as "3 days ago".
// What has no zone of its own is in now's.
func Parse(input string, now time.Time) (Span, error) {
	span, err := Span{}, errUnreadable
	if len(input) <= maxText {
		span, err = parse(tidy(input), now)
	}
	if err == nil && (span.First.Before(earliest) || span.Last.Year() > 9999) {
		err = errors.New("is not within the years 1970 to 9999")
	}
	if err != nil {
		return Span{}, timeline.Errorf(timeline.ErrInvalid, "%.60q %w", input, err)
	}
	return span, nil
}

func instant(t time.Time) Span {
	t = t.UTC().Truncate(time.Microsecond) // all that PostgreSQL keeps
	return Span{t, t}
}

// clockTime is all of a minute or a second, unless the digits of a fraction were typed.
// GitLab's times have milliseconds, which pages and people leave out.
func clockTime(first time.Time, unit time.Duration, digits string) Span {
	if digits != "" {
		return instant(first.Add(time.Duration(number((digits + "000000000")[:9]))))
	}
	return Span{first.UTC(), first.UTC().Add(unit - time.Microsecond)}
}

func whole(first time.Time, years, months, days int) Span {
	return Span{first, first.AddDate(years, months, days).Add(-time.Microsecond)}
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // empty is zero, and too long is too large for any field
	return n
}

func parse(text string, now time.Time) (Span, error) {
	if text == "now" {
		return instant(now), nil
	}
	if m := unixTime.FindStringSubmatch(text); m != nil {
		return clockTime(time.Unix(int64(number(m[1])), 0), time.Second, m[2]+m[3]), nil
	}
	if m := relative.FindStringSubmatch(text); m != nil && m[1] != "" {
		if span, err := ago(m[1], m[2], now); !errors.Is(err, errUnreadable) {
			return span, err
		}
	}
	if m := compact.FindStringSubmatch(text); m != nil {
		if text = m[1] + "-" + m[2] + "-" + m[3]; m[4] != "" {
			text += " " + strings.TrimSuffix(m[4]+":"+m[5]+":"+m[6], ":") + m[7]
		}
	}
	text = isoT.ReplaceAllString(text, "$1 $2")
	at := clock.FindStringIndex(text)
	if at == nil {
		date, inUTC := strings.CutSuffix(text, " utc")
		if inUTC {
			now = now.UTC()
		}
		span, err := parseDate(date, now)
		return span.in(now.Location()), err
	}
	date, zone := text[:at[0]], text[at[1]:]
	if date == "" {
		date, zone = splitClockFirst(zone)
	} else if m := lateYear.FindStringSubmatch(zone); m != nil { // as date(1) and git write it
		date, zone = date+" "+m[2], m[1]+m[3]
	}
	if date == "" {
		return Span{}, errors.New("has no date: write it as 2026-03-04 15:04")
	}
	span, err := parseDate(date, now)
	if err != nil {
		return Span{}, err
	}
	if span.Last.Sub(span.First) > day {
		return Span{}, errors.New("has a time of day but no day: write it as 2026-03-04 15:04")
	}
	m := clock.FindStringSubmatch(text)
	sinceMidnight, err := parseClock(m)
	if err != nil {
		return Span{}, err
	}
	unit := time.Second
	if m[3]+m[7] == "" {
		unit = time.Minute
	}
	first, err := place(span.First.Add(sinceMidnight), zone, now.Location())
	return clockTime(first, unit, m[4]+m[8]), err
}

// splitClockFirst separates what follows a leading time of day. The zone may stand on
// either side of the date: "14:05 CET, 4 March 2024" or "14:05 4 March 2024 +01:00".
func splitClockFirst(text string) (date, zone string) {
	words := slices.DeleteFunc(strings.Fields(strings.ReplaceAll(text, ",", " ")), func(word string) bool { return word == "on" })
	if i := slices.IndexFunc(words, zoneWord.MatchString); i >= 0 {
		zone = words[i]
		words = slices.Delete(words, i, i+1)
	}
	return strings.Join(words, " "), zone
}

func ago(count, unit string, now time.Time) (Span, error) {
	n := number(count)
	if count[0] == 'a' {
		n = 1
	}
	if unit != "s" && unit != "ms" {
		unit = strings.TrimSuffix(unit, "s")
	}
	switch unit {
	case "s", "sec", "second":
		return instant(now.Add(-time.Duration(n) * time.Second)), nil
	case "min", "minute":
		return instant(now.Add(-time.Duration(n) * time.Minute)), nil
	case "h", "hr", "hour":
		return instant(now.Add(-time.Duration(n) * time.Hour)), nil
	case "d", "day":
		return instant(now.AddDate(0, 0, -n)), nil
	case "w", "week":
		return instant(now.AddDate(0, 0, -7*n)), nil
	case "mo", "month":
		return instant(monthsBefore(now, n)), nil
	case "y", "yr", "year":
		return instant(monthsBefore(now, 12*n)), nil
	case "m":
		return Span{}, fmt.Errorf("could be minutes or months: write %dmin or %[1]dmo", n)
	}
	return Span{}, errUnreadable
}

// monthsBefore stays in the month that it lands in: a month before 31 March is 28 February.
func monthsBefore(t time.Time, n int) time.Time {
	earlier := t.AddDate(0, -n, 0)
	if earlier.Day() != t.Day() {
		return earlier.AddDate(0, 0, -earlier.Day())
	}
	return earlier
}

func parseClock(m []string) (time.Duration, error) {
	hour, minute, second, half := number(m[1]), number(m[2]+m[6]), number(m[3]+m[7]), m[5]
	if hour > 23 || minute > 59 || second > 59 || (half != "" && (hour < 1 || hour > 12)) {
		return 0, errors.New("has a time of day that does not exist: write one from 00:00:00 to 23:59:59")
	}
	if half != "" {
		hour %= 12
	}
	if half == "p" {
		hour += 12
	}
	return time.Duration((hour*60+minute)*60+second) * time.Second, nil
}

func parseOffset(text string) (time.Duration, error) {
	name := strings.Trim(text, " ()")
	if east, ok := zones[name]; ok {
		return time.Duration(east) * time.Minute, nil
	}
	m := offset.FindStringSubmatch(text)
	if m == nil {
		return 0, fmt.Errorf("has the zone %q, which is unknown here or is used for more than one offset: write the offset, such as -05:00, or UTC", name)
	}
	hours, minutes := number(m[2]+m[4]+m[6]), number(m[3]+m[5]+m[7])
	if hours > 14 || minutes > 59 {
		return 0, errors.New("has an offset that does not exist: write one from -14:00 to +14:00")
	}
	east := time.Duration(hours*60+minutes) * time.Minute
	if m[1] == "-" {
		return -east, nil
	}
	return east, nil
}

// named finds a month or weekday by three or more of its first letters.
func named[T fmt.Stringer](word string, first, last int, of func(int) T) (int, bool) {
	for i := first; i <= last && len(word) >= 3; i++ {
		if strings.HasPrefix(strings.ToLower(of(i).String()), word) {
			return i, true
		}
	}
	return 0, false
}

// parseDate returns a part of the calendar as wall-clock times; see Wall.
func parseDate(text string, now time.Time) (Span, error) {
	if span, err := namedPeriod(strings.TrimSuffix(text, ","), Date(now)); !errors.Is(err, errUnreadable) {
		return span, err
	}
	var numbers []string
	month, weekday := 0, -1
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" ,./-", r) }) {
		if m := dateParts.FindStringSubmatch(word); m != nil {
			numbers = append(numbers, m[1])
		} else if m, ok := named(word, 1, 12, func(i int) time.Month { return time.Month(i) }); ok && month == 0 {
			month = m
		} else if d, ok := named(word, 0, 6, func(i int) time.Weekday { return time.Weekday(i) }); ok && weekday < 0 {
			weekday = d
		} else if word != "of" {
			return Span{}, errUnreadable
		}
	}
	span, err := calendar(numbers, month)
	if err == nil && weekday >= 0 && span.First.Weekday() != time.Weekday(weekday) {
		err = fmt.Errorf("names a %s, but %s is a %s: correct one of them", time.Weekday(weekday), span.First.Format(time.DateOnly), span.First.Weekday())
	}
	return span, err
}

// calendar makes a date of its numbers, and of its month if that was a word.
func calendar(numbers []string, month int) (Span, error) {
	yearAt := slices.IndexFunc(numbers, func(n string) bool { return len(n) == 4 })
	if len(numbers) == 0 || len(numbers)+min(month, 1) > 3 || slices.ContainsFunc(numbers, func(n string) bool { return len(n) > 4 }) {
		return Span{}, errUnreadable
	}
	if yearAt < 0 {
		return Span{}, errors.New("has no year of four digits, so it could be one of several dates: write it as 2026-03-04")
	}
	year, rest := number(numbers[yearAt]), slices.Delete(slices.Clone(numbers), yearAt, yearAt+1)
	switch {
	case month == 0 && len(rest) == 0:
		return whole(time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC), 1, 0, 0), nil
	case month == 0 && len(rest) == 2 && yearAt > 0:
		a, b := number(rest[0]), number(rest[1])
		dayFirst, errDay := date(year, b, a)
		monthFirst, errMonth := date(year, a, b)
		switch {
		case errDay != nil:
			return monthFirst, errMonth
		case errMonth != nil || a == b:
			return dayFirst, errDay
		}
		const words = "2 January 2006"
		return Span{}, fmt.Errorf("could be %s or %s: write %s or %s", dayFirst.First.Format(words), monthFirst.First.Format(words),
			dayFirst.First.Format(time.DateOnly), monthFirst.First.Format(time.DateOnly))
	case month == 0:
		month, rest = number(rest[0]), rest[1:]
	}
	if len(rest) == 1 {
		return date(year, month, number(rest[0]))
	}
	first, err := date(year, month, 1)
	return whole(first.First, 0, 1, 0), err
}

func date(year, month, dayOfMonth int) (Span, error) {
	t := time.Date(year, time.Month(month), dayOfMonth, 0, 0, 0, 0, time.UTC)
	if t.Year() != year || int(t.Month()) != month || t.Day() != dayOfMonth {
		return Span{}, errors.New("is not on the calendar: check the month and the day, as in 2026-03-31")
	}
	return whole(t, 0, 0, 1), nil
}

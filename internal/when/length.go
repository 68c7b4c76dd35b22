package when

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"labeltrail/internal/timeline"
)

type lengthUnit struct {
	name   string
	size   int64 // in seconds
	others string
}

var lengthUnits = []lengthUnit{
	{"w", 7 * 86400, "week weeks"}, {"d", 86400, "day days"}, {"h", 3600, "hr hrs hour hours"},
	{"min", 60, "mins minute minutes"}, {"s", 1, "sec secs second seconds"},
}

// Length writes a number of seconds in its two largest units, such as "3d 4h".
func Length(seconds float64) string { return lengthIn(lengthUnits[1:], seconds) }

// WorkingLength is Length with no days, which could be taken for working days.
func WorkingLength(seconds float64) string { return lengthIn(lengthUnits[2:], seconds) }

func lengthIn(units []lengthUnit, seconds float64) string {
	n := int64(math.Round(seconds))
	for i, u := range units[:len(units)-1] {
		if n < u.size {
			continue
		}
		if next := units[i+1]; n%u.size >= next.size && n/u.size < 100 {
			return fmt.Sprintf("%d%s %d%s", n/u.size, u.name, n%u.size/next.size, next.name)
		}
		return fmt.Sprintf("%d%s", n/u.size, u.name)
	}
	return fmt.Sprintf("%ds", n)
}

var lengthPart = regexp.MustCompile(`(\d{1,6}(?:\.\d{1,3})?) ?([a-z]+) ?`)

// maxLength keeps a typed length within a time.Duration.
const maxLength = 100 * 365 * day

// ParseLength reads what Length writes, or "1.5 hours". In working time it refuses days and weeks.
func ParseLength(input string, working bool) (time.Duration, error) {
	refuse := func(why string) (time.Duration, error) {
		return 0, timeline.Errorf(timeline.ErrInvalid, "%.40q %s", input, why)
	}
	const unreadable = "is not a length: write one such as 90min, 16h or 3d"
	text, seconds := tidy(input), 0.0
	if len(text) > maxText || lengthPart.ReplaceAllString(text, "") != "" {
		return refuse(unreadable)
	}
	for _, m := range lengthPart.FindAllStringSubmatch(text, -1) {
		i := slices.IndexFunc(lengthUnits, func(u lengthUnit) bool { return u.name == m[2] || slices.Contains(strings.Fields(u.others), m[2]) })
		switch {
		case m[2] == "m":
			return refuse("could be minutes or months: write min, or give days")
		case i < 0:
			return refuse(unreadable)
		case working && lengthUnits[i].size > 3600:
			return refuse("could be working days or days of 24 hours: write it in hours")
		}
		n, _ := strconv.ParseFloat(m[1], 64) // the pattern has checked it
		seconds += n * float64(lengthUnits[i].size)
	}
	if seconds < 1 || seconds > maxLength.Seconds() {
		return refuse("is out of range: write a length from 1s to 100 years")
	}
	return time.Duration(math.Round(seconds)) * time.Second, nil
}

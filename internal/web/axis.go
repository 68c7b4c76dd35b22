package web

import (
	"strconv"
	"time"

	"labeltrail/internal/when"
)

// percent places things in a drawing that stretches with the page, while its text does not.
type percent float64

func (p percent) String() string { return strconv.FormatFloat(float64(p), 'f', 2, 64) + "%" }

// tick is a mark on an axis. A narrow screen shows only those that are not Minor.
type tick struct {
	At    percent
	Text  string
	Minor bool
}

// axis maps a stretch of time to a drawing's width.
type axis struct{ from, to time.Time }

func seconds(t time.Time) float64 { return float64(t.Unix()) + float64(t.Nanosecond())/1e9 }

// span is in seconds, since a time.Duration ends at 292 years.
func (a axis) span() float64 { return max(seconds(a.to)-seconds(a.from), 1) }

func (a axis) at(t time.Time) percent {
	return percent(min(max(100*(seconds(t)-seconds(a.from))/a.span(), 0), 100))
}

const (
	day      = 24 * time.Hour
	maxTicks = 8
)

// ticks marks the times that are round on a zone's clocks, keeping clear of both edges.
func (a axis) ticks(zone *time.Location) []tick {
	a = axis{when.Wall(a.from.In(zone)), when.Wall(a.to.In(zone))}
	first, next, layout := a.step()
	var ticks []tick
	for t := first; t.Before(a.to); t = next(t) {
		text := t.Format(layout)
		if layout == "15:04" && t.Equal(t.Truncate(day)) {
			text = t.Format("2 Jan")
		}
		if at := a.at(t); at > 4 && at < 96 {
			ticks = append(ticks, tick{At: at, Text: text})
		}
	}
	for i := 1; len(ticks) > 3 && i < len(ticks); i += 2 {
		ticks[i].Minor = true
	}
	return ticks
}

func (a axis) step() (first time.Time, next func(time.Time) time.Time, layout string) {
	from := a.from.UTC()
	for _, step := range []time.Duration{
		10 * time.Second, 30 * time.Second, time.Minute, 5 * time.Minute, 15 * time.Minute, time.Hour, 3 * time.Hour, 6 * time.Hour, 12 * time.Hour,
		day, 2 * day, 4 * day, 7 * day, 14 * day,
	} {
		if a.span()/step.Seconds() > maxTicks {
			continue
		}
		if layout = "2 Jan"; step < time.Minute {
			layout = "15:04:05"
		} else if step < day {
			layout = "15:04"
		}
		return from.Truncate(step), func(t time.Time) time.Time { return t.Add(step) }, layout
	}
	months := int(a.span()/(30*day).Seconds())/maxTicks + 1
	if layout = "Jan 2006"; months > 6 {
		months, layout = (months+11)/12*12, "2006"
	} else if months == 5 {
		months = 6 // so that each year has the same marks
	}
	return time.Date(from.Year(), 1, 1, 0, 0, 0, 0, time.UTC), func(t time.Time) time.Time { return t.AddDate(0, months, 0) }, layout
}

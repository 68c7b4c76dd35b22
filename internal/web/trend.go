package web

import (
	"fmt"
	"math"
	"slices"
	"time"

	"labeltrail/internal/console"
	"labeltrail/internal/query"
	"labeltrail/internal/when"
)

// maxSteps is how many of a trend's weeks or months a page shows: the newest.
const maxSteps = 530

// spanOf returns the week or month that an answer names by its start.
func (q *question) spanOf(period string) when.Span {
	span, _ := when.Parse(period, q.now) // a month or a date, as the store wrote it
	if q.filter.By == query.Week {
		sunday, _ := when.Parse(q.date(span.First.Add(6*day+day/2)), q.now) // noon is safe from a change of the clocks
		span.Last = sunday.Last
	}
	return span
}

// trendEnd is the last moment at which something that a trend counts can have started.
func (q *question) trendEnd() time.Time {
	ends := slices.DeleteFunc([]time.Time{q.now, q.filter.Until, q.filter.At.Last}, time.Time.IsZero)
	return slices.MinFunc(ends, time.Time.Compare)
}

// IsPart reports whether the question covers only some of a week or month.
func (q *question) IsPart(period string) bool {
	span := q.spanOf(period)
	return span.First.Before(q.filter.Since) || span.Last.After(q.trendEnd())
}

// steps names every week or month of the question's period, oldest first, empty ones too.
// A question with no period has those from an answer's first to its last.
func (q *question) steps(first, last string) (steps []string) {
	from, until := q.spanOf(first).First, q.spanOf(last).First
	if q.Period != nil && q.trendEnd().After(until) {
		until = q.trendEnd()
	}
	if !q.filter.Since.IsZero() {
		from = q.filter.Since
	}
	from, until = when.Date(from.In(q.now.Location())), when.Date(until.In(q.now.Location()))
	layout, months, days := "2006-01", 1, 0
	start := until.AddDate(0, 0, 1-until.Day())
	if q.filter.By == query.Week {
		layout, months, days, start = time.DateOnly, 0, 7, until.Truncate(7*day) // the zero time is a Monday
	}
	for ; len(steps) < maxSteps && start.AddDate(0, months, days).After(from); start = start.AddDate(0, -months, -days) {
		steps = append(steps, start.Format(layout))
	}
	slices.Reverse(steps)
	return steps
}

// point is what a trend draws for one step.
type point struct {
	median, p90             *float64
	finished, open, dropped int64
}

// trend is two charts on one axis of time: how long the finished work took, and how much there was.
type trend struct {
	Label              *chip // nil for a flow
	Bars               []trendBar
	X, Lengths, Counts []tick
	Promise            *tick
}

type trendBar struct {
	X, Width                percent
	Median, P90             extent
	Finished, Open, Dropped extent
	Part                    bool
	Text                    string
}

// extent is a part of a chart's height, from the top.
type extent struct{ Y, Height percent }

func above(base, height percent) extent { return extent{100 - base - height, height} }

// The round lengths that an axis marks, in hours.
var (
	elapsedMarks = []float64{1, 6, 24, 7 * 24, 30 * 24, 120 * 24, 365 * 24, 1000 * 24}
	workingMarks = []float64{1, 4, 8, 40, 160, 500, 2000, 6000}
)

func (q *question) newTrend(steps []string, points map[string]point) trend {
	longest, most := q.filter.Within.Seconds(), 1
	for _, step := range steps {
		p := points[step]
		if most = max(most, int(p.finished+p.open+p.dropped)); p.p90 != nil {
			longest = max(longest, *p.p90)
		}
	}
	marks := elapsedMarks
	if q.filter.Hours != nil {
		marks = workingMarks
	}
	if i := slices.IndexFunc(marks, func(hours float64) bool { return 3600*hours >= longest }); i >= 0 {
		marks, longest = marks[:i+1], 3600*marks[i]
	}
	height := func(seconds float64) percent { return percent(100 * logScale(seconds) / logScale(longest)) }

	whole := axis{q.spanOf(steps[0]).First, q.spanOf(steps[len(steps)-1]).Last}
	t := trend{X: whole.ticks(q.now.Location()), Counts: []tick{{At: 100, Text: "0"}, {Text: console.Count(most)}}, Lengths: []tick{{At: 100, Text: "0"}}}
	for _, hours := range marks {
		if at := 100 - height(3600*hours); at < t.Lengths[len(t.Lengths)-1].At-9 { // or their texts would touch
			t.Lengths = append(t.Lengths, tick{At: at, Text: q.filter.Length(3600 * hours)})
		}
	}
	if within := q.filter.Within.Seconds(); within > 0 {
		t.Promise = &tick{At: 100 - height(within), Text: q.filter.Length(within)}
	}
	share := func(n int64) percent { return 100 * percent(n) / percent(most) }
	for _, step := range steps {
		p, span := points[step], q.spanOf(step)
		slot := whole.at(span.Last) - whole.at(span.First)
		bar := trendBar{
			X: whole.at(span.First) + slot/10, Width: slot * 8 / 10, Part: q.IsPart(step), Text: fmt.Sprintf("%s: %d finished, %d not yet", step, p.finished, p.open),
			Finished: above(0, share(p.finished)), Open: above(share(p.finished), share(p.open)), Dropped: above(share(p.finished+p.open), share(p.dropped)),
		}
		if p.median != nil {
			bar.Median, bar.P90 = above(0, max(height(*p.median), 1)), above(0, height(*p.p90))
			bar.Text += "\nmedian " + q.filter.Length(*p.median) + ", p90 " + q.filter.Length(*p.p90)
		}
		t.Bars = append(t.Bars, bar)
	}
	return t
}

func logScale(seconds float64) float64 { return math.Log1p(seconds / 3600) }

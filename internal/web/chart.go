package web

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"labeltrail/internal/console"
	"labeltrail/internal/query"
)

// How much a chart draws. Further labels are summed in one band, and a long period is sampled.
const (
	chartLabels = 8
	chartPoints = 190
)

// chart is stacked bands, one a label, in a box of 1000 by 1000 that is stretched to fit.
type chart struct {
	Bands       []band
	X, Y        []tick
	Columns     []column
	First, Last string // days
	HasGuess    bool
}

type band struct {
	chip
	Area, Edge string // SVG points
	Last       int
	IsRest     bool
}

// column is a day's figures, for the table under the chart and for a pointer over it.
type column struct {
	X, Width  percent
	Day, Text string
	Counts    []string // by band
}

// Days is the columns for the table, newest first. A chart of one day has two columns for it.
func (c chart) Days() []column {
	days := slices.CompactFunc(slices.Clone(c.Columns), func(a, b column) bool { return a.Day == b.Day })
	slices.Reverse(days)
	return days
}

// newChart returns nil if there is nothing to draw.
func newChart(days query.LabelDays) *chart {
	series := topSeries(days.Items)
	if len(series) == 0 {
		return nil
	}
	last := len(days.Days) - 1
	points := max(min(last+1, chartPoints), 2)
	dayOf := func(point int) int { return point * last / (points - 1) }

	c, top := &chart{First: days.Days[0], Last: days.Days[last]}, 1
	for p := range points {
		text, total := days.Days[dayOf(p)], 0
		for _, s := range slices.Backward(series) {
			if n := s.OpenTargets[dayOf(p)]; n > 0 {
				text, total = fmt.Sprintf("%s\n%s: %d", text, console.Text(s.LabelName), n), total+n
			}
		}
		width := 100 / percent(points-1)
		counts := make([]string, len(series))
		for i, s := range series {
			counts[i] = console.Count(s.OpenTargets[dayOf(p)])
			if s.Estimated != nil && s.Estimated[dayOf(p)] > 0 {
				counts[i], c.HasGuess = fmt.Sprintf("%s (%s estimated)", counts[i], console.Count(s.Estimated[dayOf(p)])), true
			}
		}
		c.Columns, top = append(c.Columns, column{(percent(p) - .5) * width, width, days.Days[dayOf(p)], text, counts}), max(top, total)
	}
	step := roundStep(top)
	top = (top + step - 1) / step * step
	for n := 0; n <= top; n += step {
		c.Y = append(c.Y, tick{At: 100 - 100*percent(n)/percent(top), Text: console.Count(n)})
	}

	heights, below := make([]int, points), []string{"1000,1000", "0,1000"}
	for i, s := range series {
		edge := make([]string, points)
		for p := range points {
			heights[p] += s.OpenTargets[dayOf(p)]
			edge[p] = fmt.Sprintf("%d,%d", 1000*p/(points-1), 1000-1000*heights[p]/top)
		}
		c.Bands = append(c.Bands, band{
			newChip(s.LabelName, s.Color), strings.Join(slices.Concat(edge, below), " "), strings.Join(edge, " "),
			s.OpenTargets[last], i == chartLabels,
		})
		slices.Reverse(edge)
		below = edge
	}
	if first, err := time.Parse(time.DateOnly, days.Days[0]); err == nil && last >= 5 {
		c.X = axis{first, first.AddDate(0, 0, last)}.ticks(time.UTC)
	} else {
		for i, name := range days.Days {
			c.X = append(c.X, tick{At: percent(5 + 90*i/max(last, 1)), Text: name[len("2006-"):]})
		}
	}
	return c
}

func topSeries(all []query.LabelSeries) []query.LabelSeries {
	if len(all) <= chartLabels {
		return all
	}
	rest := query.LabelSeries{LabelName: fmt.Sprint(len(all)-chartLabels, " more"), Color: "8b93a7", OpenTargets: make([]int, len(all[0].OpenTargets))}
	rest.Estimated = make([]int, len(rest.OpenTargets))
	for _, s := range all[chartLabels:] {
		for i, n := range s.Estimated {
			rest.Estimated[i] += n
		}
		for i, n := range s.OpenTargets {
			rest.OpenTargets[i] += n
		}
	}
	return append(all[:chartLabels:chartLabels], rest)
}

// roundStep returns 1, 2 or 5 times a power of ten, such that five steps reach top.
func roundStep(top int) int {
	for power := 0; ; power++ {
		for _, digit := range []int{1, 2, 5} {
			if step := digit * int(math.Pow10(power)); 5*step >= top {
				return step
			}
		}
	}
}

package web

import (
	"cmp"
	"math"

	"labeltrail/internal/query"
)

// times is the time spent in each label.
type times struct {
	query.Notes
	Rows []timeBar
}

// timeBar is a label's times, with their share of the longest on a log scale.
type timeBar struct {
	query.LabelTime
	MedianWidth, P90Width percent
}

func newTimes(answer query.LabelTimes) times {
	scale := func(seconds *float64) float64 { return math.Log1p(*cmp.Or(seconds, new(0.0)) / 3600) }
	longest := scale(new(3600.0))
	for _, t := range answer.Items {
		longest = max(longest, scale(t.P90))
	}
	result := times{Notes: answer.Notes}
	for _, t := range answer.Items {
		result.Rows = append(result.Rows, timeBar{t, percent(max(100*scale(t.Median)/longest, 2)), percent(max(100*scale(t.P90)/longest, 2))})
	}
	return result
}

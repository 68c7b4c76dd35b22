package web

import (
	"cmp"
	"maps"
	"slices"

	"labeltrail/internal/query"
	"labeltrail/internal/when"
)

// gauge is a median and a 90th percentile, as shares of the longest in their table.
type gauge struct{ Median, P90 percent }

// gauges draws lengths on a log scale. A length is nil if every one behind it is a guess.
func gauges[T any](items []T, lengths func(T) (median, p90 *float64)) []gauge {
	longest := logScale(3600)
	for _, item := range items {
		if _, p90 := lengths(item); p90 != nil {
			longest = max(longest, logScale(*p90))
		}
	}
	all := make([]gauge, len(items))
	for i, item := range items {
		if median, p90 := lengths(item); median != nil && p90 != nil {
			all[i] = gauge{percent(max(100*logScale(*median)/longest, 2)), percent(max(100*logScale(*p90)/longest, 2))}
		}
	}
	return all
}

// times is the time spent in each label.
type times struct {
	query.LabelTimes
	Gauges []gauge
	Trends []trend // of the most used labels
}

func timesCard(q *question, answer query.LabelTimes) card[times] {
	for _, t := range answer.Items {
		q.Form.suggest(t.LabelName)
	}
	t := times{LabelTimes: answer}
	if q.filter.By != "" && len(t.Items) > 0 {
		t.Trends = q.labelTrends(t.Items)
		slices.SortStableFunc(t.Items, func(a, b query.LabelTime) int { return cmp.Compare(*b.Period, *a.Period) })
	}
	t.Gauges = gauges(t.Items, func(t query.LabelTime) (_, _ *float64) { return t.Median, t.P90 })
	return newCard(q, t)
}

// maxTrends is how many labels get a chart.
const maxTrends = 3

func (q *question) labelTrends(items []query.LabelTime) (trends []trend) {
	points, uses, colors := map[string]map[string]point{}, map[string]int64{}, map[string]string{}
	for _, t := range items {
		if points[t.LabelName] == nil {
			points[t.LabelName] = map[string]point{}
		}
		points[t.LabelName][*t.Period] = point{median: t.FinishedMedian, p90: t.FinishedP90, finished: t.Finished, open: t.Running}
		uses[t.LabelName], colors[t.LabelName] = uses[t.LabelName]+t.Intervals, t.Color
	}
	names := slices.SortedFunc(maps.Keys(uses), func(a, b string) int { return cmp.Or(cmp.Compare(uses[b], uses[a]), cmp.Compare(a, b)) })
	steps := q.steps(*items[0].Period, *items[len(items)-1].Period)
	for _, name := range names[:min(len(names), maxTrends)] {
		t := q.newTrend(steps, points[name])
		t.Label = new(newChip(name, colors[name]))
		trends = append(trends, t)
	}
	return trends
}

// stepName is a week or month in a table.
type stepName struct {
	Name string
	Part bool
}

// Step names one of a trend's periods.
func (q *question) Step(period string) stepName { return stepName{period, q.IsPart(period)} }

func answerTimes(q *question) (any, error) {
	answer, err := q.site.Answers.Times(q.Context(), q.Scope, q.filter)
	return timesCard(q, answer), err
}

// flows is the time from one milestone to another.
type flows struct {
	query.Flows // a trend's has every period, the newest first
	Gauges      []gauge
	Trends      []trend
	Promised    bool
}

func answerFlow(q *question) (any, error) {
	answer, err := q.site.Answers.Flow(q.Context(), q.Scope, q.filter)
	all := flows{Flows: answer, Promised: q.filter.Within > 0}
	if q.filter.By != "" && len(answer.Items) > 0 {
		found, points := map[string]query.Flow{}, map[string]point{}
		for _, f := range answer.Items {
			found[*f.Period], points[*f.Period] = f, point{f.Median, f.P90, f.Count, f.Waiting, f.Abandoned + f.Reversed}
		}
		steps := q.steps(*answer.Items[0].Period, *answer.Items[len(answer.Items)-1].Period)
		all.Trends, all.Items = []trend{q.newTrend(steps, points)}, nil
		for _, step := range slices.Backward(steps) {
			all.Items = append(all.Items, cmp.Or(found[step], query.Flow{Period: &step, Met: new(int64), Missed: new(int64), Overdue: new(int64)}))
		}
	}
	all.Gauges = gauges(all.Items, func(f query.Flow) (_, _ *float64) { return f.Median, f.P90 })
	return newCard(q, all), err
}

func answerFlowTargets(q *question) (any, error) {
	targets, err := q.site.Answers.FlowTargets(q.Context(), q.Scope, q.filter, q.page(pageSize))
	return newCard(q, targets), err
}

// figure is a count in a table, and the path of the list that it counts, if there is one.
type figure struct {
	Name  string
	Count int64
	Path  string
}

// Intervals is a count of a label's intervals. No list shows them as they stood at a past moment.
func (q *question) Intervals(t query.LabelTime, name, part string, count int64) figure {
	if !q.filter.At.IsPresent() {
		return figure{name, count, ""}
	}
	return figure{name, count, q.Behind("label-intervals", append(q.within(t.Period), "label", t.LabelName, "label_glob", "", "only", part, "sort", "longest")...)}
}

// FlowTargets is a count of the targets in a flow.
func (q *question) FlowTargets(f query.Flow, name, part string, count int64) figure {
	return figure{name, count, q.Behind("flow-targets", append(q.within(f.Period), "only", part, "sort", "longest")...)}
}

// within returns the changes that narrow the filter's period to one of a trend's, if any.
func (q *question) within(period *string) (changes []string) {
	if period == nil {
		return nil
	}
	span := q.spanOf(*period)
	if q.Query.Get("period") != "" {
		changes = []string{"period", "", "since", when.Format(q.filter.Since), "until", typedEnd(cmp.Or(q.filter.Until, q.now))}
	}
	if span.First.After(q.filter.Since) {
		changes = append(changes, "since", q.date(span.First))
	}
	if q.filter.Until.IsZero() || span.Last.Before(q.filter.Until) {
		changes = append(changes, "until", q.date(span.Last))
	}
	return changes
}

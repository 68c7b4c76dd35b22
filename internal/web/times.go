package web

import (
	"cmp"
	"math"

	"labeltrail/internal/query"
	"labeltrail/internal/when"
)

// gauge is a median and a 90th percentile, as shares of the longest in their table.
type gauge struct{ Median, P90 percent }

// gauges draws lengths on a log scale. A length is nil if every one behind it is a guess.
func gauges[T any](items []T, lengths func(T) (median, p90 *float64)) []gauge {
	scale := func(seconds float64) float64 { return math.Log1p(seconds / 3600) }
	longest := scale(3600)
	for _, item := range items {
		if _, p90 := lengths(item); p90 != nil {
			longest = max(longest, scale(*p90))
		}
	}
	all := make([]gauge, len(items))
	for i, item := range items {
		if median, p90 := lengths(item); median != nil && p90 != nil {
			all[i] = gauge{percent(max(100*scale(*median)/longest, 2)), percent(max(100*scale(*p90)/longest, 2))}
		}
	}
	return all
}

// times is the time spent in each label.
type times struct {
	query.LabelTimes
	Gauges []gauge
}

func timesCard(q *question, answer query.LabelTimes) card[times] {
	for _, t := range answer.Items {
		q.Form.suggest(t.LabelName)
	}
	return newCard(q, times{answer, gauges(answer.Items, func(t query.LabelTime) (_, _ *float64) { return t.Median, t.P90 })})
}

func answerTimes(q *question) (any, error) {
	answer, err := q.site.Answers.Times(q.Context(), q.Scope, q.filter)
	return timesCard(q, answer), err
}

// flows is the time from one milestone to another.
type flows struct {
	query.Flows
	Gauges []gauge
}

func answerFlow(q *question) (any, error) {
	answer, err := q.site.Answers.Flow(q.Context(), q.Scope, q.filter)
	return newCard(q, flows{answer, gauges(answer.Items, func(f query.Flow) (_, _ *float64) { return f.Median, f.P90 })}), err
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
	return figure{name, count, q.List("label-intervals", append(q.within(t.Period), "label", t.LabelName, "label_glob", "", "only", part)...)}
}

// FlowTargets is a count of the targets in a flow.
func (q *question) FlowTargets(f query.Flow, name, part string, count int64) figure {
	return figure{name, count, q.List("flow-targets", append(q.within(f.Period), "only", part)...)}
}

// within returns the changes that narrow the filter's period to one of a trend's, if any.
func (q *question) within(period *string) (changes []string) {
	if period == nil {
		return nil
	}
	span, _ := when.Parse(*period, q.now) // a month or a date, as the store wrote it
	if q.filter.By == query.Week {
		sunday, _ := when.Parse(q.date(span.First.Add(6*day+day/2)), q.now) // noon is safe from a change of the clocks
		span.Last = sunday.Last
	}
	if q.Query.Get("period") != "" {
		changes = []string{"period", "", "since", when.Format(q.filter.Since), "until", when.Format(cmp.Or(q.filter.Until, q.now))}
	}
	if span.First.After(q.filter.Since) {
		changes = append(changes, "since", q.date(span.First))
	}
	if q.filter.Until.IsZero() || span.Last.Before(q.filter.Until) {
		changes = append(changes, "until", q.date(span.Last))
	}
	return changes
}

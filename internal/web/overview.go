package web

import (
	"fmt"
	"slices"

	"labeltrail/internal/query"
	"labeltrail/internal/when"
)

// overviewSize is how much of each list the overview shows.
const overviewSize = 12

var overviewFilters = slices.Concat(query.DayFilters, []string{"trust", "sign", "opening"})

// overview is the first page of a repository, an owner or the whole store.
type overview struct {
	*question
	Chart  *chart
	Times  card[times]
	Signs  card[signs]
	Latest []query.HistoryRow
}

// choosePeriod gives the period a start if it has none, so that the boxes hold what is
// shown: 90 days, up to now or to the last action of a scope that has long been quiet.
func choosePeriod(q *question) error {
	oldest, err := q.site.Answers.History(q.Context(), q.Scope, query.Filter{}, query.Page{Limit: 1})
	if err != nil {
		return err
	}
	newest, err := q.site.Answers.Latest(q.Context(), q.Scope, query.Filter{}, 1)
	if err != nil {
		return err
	}
	if values := q.Query.values; !values.Has("since") && !values.Has("period") {
		if !values.Has("until") && len(newest) > 0 && newest[0].Timestamp.Before(q.now.AddDate(0, 0, -query.DefaultDays)) {
			values.Set("until", q.date(newest[0].Timestamp))
		}
		if until, err := when.Parse(values.Get("until"), q.now); err == nil {
			values.Set("since", q.date(until.Last.In(q.now.Location()).AddDate(0, 0, 1-query.DefaultDays)))
		} else {
			values.Set("since", fmt.Sprint(query.DefaultDays, "d"))
		}
	}
	q.Form.Presets = []preset{q.Query.preset("30 days", "30d", ""), q.Query.preset("90 days", "90d", ""), q.Query.preset("A year", "1y", "")}
	if len(oldest.Items) > 0 {
		q.Form.Presets = append(q.Form.Presets, q.Query.preset("All", q.date(oldest.Items[0].Timestamp), ""))
	}
	return foldOpening(q)
}

func answerOverview(q *question) (any, error) {
	answers, p := q.site.Answers, overview{question: q}
	// One report after another, since every visitor shares the few that may run at once.
	ctx := q.Context()
	days, err := answers.Days(ctx, q.Scope, q.charted(), q.now)
	if err != nil {
		return nil, err
	}
	spent, err := answers.Times(ctx, q.Scope, q.filter)
	if err != nil {
		return nil, err
	}
	found, err := findSigns(ctx, q, overviewSize)
	if err != nil {
		return nil, err
	}
	if p.Latest, err = answers.Latest(ctx, q.Scope, q.filter, overviewSize); err != nil {
		return nil, err
	}
	p.Chart = newChart(days)
	p.Times, p.Signs = timesCard(q, spent), newCard(q, found)
	return p, q.findTitles(append(found.targets(), targetsOf(p.Latest)...))
}

// charted is the filter with as much of its period as a chart can hold.
func (q *question) charted() query.Filter {
	f := q.filter
	if f.Until.IsZero() || f.Until.After(q.now) {
		f.Until = q.now
	}
	if limit := f.Until.AddDate(0, 0, 1-query.MaxDays); f.Since.Before(limit) {
		f.Since = limit
	}
	return f
}

// ChartDownload leads to the chart's figures.
func (p overview) ChartDownload() download {
	f := p.charted()
	values := p.Query.keeping(query.DayFilters).changed("period", "", "since", p.date(f.Since), "until", p.date(f.Until))
	return download{Path: p.downloadPath("label-days", values)}
}

// OpenWith is the path of the targets that were open with a label at the end of a day, or "". The
// chart goes by their status now, and that list by their status then, so it cannot obey a status.
func (p overview) OpenWith(label, day string) string {
	if len(p.filter.Statuses) > 0 {
		return ""
	}
	return p.Behind("labels", "label", label, "label_glob", "", "at", day, "period", "", "since", "", "until", "", "status", "open")
}

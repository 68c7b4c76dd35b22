package query_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"labeltrail/internal/query"
)

// checkTargets asks for the review queue, now and on a past day.
func (b bed) checkTargets(scope query.Scope, all []*recorded) {
	blocks := func(name string) bool {
		return strings.HasPrefix(name, "blocked-by") || name == "WIP" || name == "merge-conflict"
	}
	for _, at := range []string{"now", "2024-10-15"} {
		f := b.filter("status=open&without=blocked-by*&without=wip&without=merge-conflict&not_author=user-100019&at=" + at)
		moment := cmp.Or(f.At.Last, time.Now())
		var want []string
		for _, r := range all {
			var labels []string
			for _, s := range r.replayed {
				if s.holds(moment) {
					labels = append(labels, s.label)
				}
			}
			slices.Sort(labels)
			if (stretch{start: r.Created, end: r.Closed}).holds(moment) && r.Author.Login != "user-100019" && !slices.ContainsFunc(labels, blocks) {
				want = append(want, strings.TrimSpace(fmt.Sprint(r.Number, " open ", strings.Join(labels, ","))))
			}
		}
		b.wantLines("the review queue at "+at, each(collect(b, b.Answers.StreamTargets, scope, f), targetLine), want)
	}
}

// officeSeconds looks at the clock on the wall once an hour. It serves for a zone whose offsets are whole hours.
func officeSeconds(from, until time.Time, zone *time.Location) (seconds float64) {
	for t := from; t.Before(until); {
		next := t.Truncate(time.Hour).Add(time.Hour)
		if local := t.In(zone); local.Weekday() != time.Saturday && local.Weekday() != time.Sunday && local.Hour() >= 9 && local.Hour() < 17 {
			seconds += min(next.Sub(t), until.Sub(t)).Seconds()
		}
		t = next
	}
	return seconds
}

// checkWorkingHours asks about weeks in which New York's clocks go back.
func (b bed) checkWorkingHours(scope query.Scope, all []*recorded) {
	const office = "working_hours=Mon-Fri 09:00-17:00&tz=America/New_York&since=2024-09-02&until=2024-11-10&"
	f := b.filter(office + "to=t-*&to=CI&within=16h&by=week")
	inPeriod := func(t time.Time) bool { return !t.Before(f.Since) && !t.After(f.Until) }
	done, kept, lengths := map[string][]float64{}, map[string]map[string]int{}, map[string][]float64{}
	moment := b.filter(office + "at=2024-11-20").At.Last
	for _, r := range all {
		for _, s := range r.replayed {
			if inPeriod(s.start) && !s.start.After(cmp.Or(r.Closed, moment)) {
				lengths[s.label] = append(lengths[s.label], officeSeconds(s.start, s.start.Add(time.Duration(r.seconds(s, moment)*1e9)), f.Zone()))
			}
		}
		if !inPeriod(r.Created) {
			continue
		}
		local := r.Created.In(f.Zone())
		week := local.AddDate(0, 0, -(int(local.Weekday())+6)%7).Format(time.DateOnly)
		if kept[week] == nil {
			kept[week] = map[string]int{}
		}
		if i := slices.IndexFunc(r.replayed, func(s stretch) bool { return strings.HasPrefix(s.label, "t-") || s.label == "CI" }); i >= 0 {
			seconds := officeSeconds(r.Created, r.replayed[i].start, f.Zone())
			done[week] = append(done[week], seconds)
			kept[week][map[bool]string{true: "met", false: "missed"}[seconds <= 16*3600]]++
		} else if r.Closed.IsZero() {
			kept[week]["overdue"]++
		}
	}
	flows, err := b.Answers.Flow(b.Context(), scope, f)
	b.Must(err)
	b.wantLines("the promise", each(flows.Items, func(f query.Flow) string {
		return fmt.Sprintln(*f.Period, figures(f.Count, f.Median, f.P90), *f.Met, *f.Missed, *f.Overdue)
	}), each(slices.Sorted(maps.Keys(kept)), func(week string) string {
		return fmt.Sprintln(week, spread(done[week]), kept[week]["met"], kept[week]["missed"], kept[week]["overdue"])
	}))

	times, err := b.Answers.Times(b.Context(), scope, b.filter(office+"at=2024-11-20"))
	b.Must(err)
	slices.SortFunc(times.Items, func(x, y query.LabelTime) int { return cmp.Compare(x.LabelName, y.LabelName) })
	b.wantLines("working time in label", each(times.Items, func(t query.LabelTime) string {
		return fmt.Sprintln(t.LabelName, figures(t.Intervals, t.Median, t.P90))
	}),
		each(slices.Sorted(maps.Keys(lengths)), func(name string) string { return fmt.Sprintln(name, spread(lengths[name])) }))
}

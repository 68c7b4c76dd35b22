package query_test

import (
	"fmt"
	"strings"
	"testing"

	"labeltrail/internal/console"
	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
)

func targetLine(t query.LabelledTarget) string {
	return strings.TrimSpace(fmt.Sprint(t.TargetNumber, " ", console.Cell(t.Status), map[bool]string{true: " draft"}[t.Draft], " ", strings.ReplaceAll(t.Labels.String(), "; ", ",")))
}

func TestTargets(t *testing.T) {
	b := newBed(t)
	repo := b.Repo("acme/widgets")
	repo.Open(pr, bob, 1)
	repo.Open(pr, bob, 1).Add("t-meta", ann, 2).Add("blocked-by-core", ann, 3).Remove("blocked-by-core", ann, 6).Do(timeline.Ready, bob, 5)
	repo.Open(pr, robot, 1).Add("t-data", ann, 2).Add("why?", ann, 2).Do(timeline.Merge, ann, 6)
	repo.Open(issue, cy, 5).Add("t-data", ann, 5).Add("whys", ann, 5)
	repo.Open(pr, cy, 1).Show("blocked-by-batt").Do(timeline.Draft, cy, 7)
	repo.Read()
	repo.Rename("t-meta", "meta", 8)

	for params, want := range map[string]string{
		"":                                     "1 open; 2 open meta; 3 merged t-data,why?; 4 open t-data,whys; 5 open draft blocked-by-batt",
		"status=open&type=pr&without=Blocked*": "1 open; 2 open meta",
		"with=t-*":                             "3 merged t-data,why?; 4 open t-data,whys",
		"with=t-*&with=*s":                     "4 open t-data,whys",
		"with=why?":                            "3 merged t-data,why?", // a label has that very name
		"with=t-meta":                          "2 open meta",
		"not_author=robot,bob&draft=false":     "4 open t-data,whys",
		"draft=true":                           "5 open draft blocked-by-batt",
		"since=2025-03-04":                     "4 open t-data,whys",
		"at=2025-03-04&with=t-*":               "2 open draft blocked-by-core,t-meta; 3 open t-data,why?",
		"at=2025-03-04&draft=false&author=cy,bob":     "1 open; 5 open blocked-by-batt (estimated)",
		"at=2025-03-04&without=blocked*&without=why?": "1 open; 5 open blocked-by-batt (estimated)",
		"with=x-*&not_author=nobody":                  `! no label's name fits "x-*" ! no account named "nobody" is known in acme/widgets`,
	} {
		page, err := b.Answers.Targets(t.Context(), repo.Scope(), b.filter(params), query.All)
		b.Must(err)
		b.want(params, strings.TrimSpace(strings.Join(append([]string{lines(page.Items, targetLine)}, page.Warnings...), " ! ")), want)
	}
	page, err := b.Answers.Targets(t.Context(), repo.Scope(), b.filter("status=open"), query.Page{Limit: 1})
	b.Must(err)
	b.want("the total", console.Cell(page.Total), "4")
}

func hours(seconds *float64) string {
	if seconds == nil || *seconds > 1000*3600 {
		return days(seconds)
	}
	return fmt.Sprintf("%gh", *seconds/3600)
}

// 3 March 2025 is a Monday, and Berlin's clocks go forward on the 30th.
func TestClocks(t *testing.T) {
	b := newBed(t)
	repo := b.Repo("acme/widgets")
	repo.Open(pr, bob, 28.5).Add("review", ann, 28.5).Add("t-a", ann, 31.5).Remove("review", ann, 31.5)
	repo.Open(pr, bob, 3).Add("review", ann, 3).Do(timeline.Ready, bob, 4).Do(timeline.Draft, bob, 5).Do(timeline.Ready, bob, 6).Add("t-b", ann, 7).Remove("review", ann, 7)
	repo.Open(issue, bob, 3).Add("review", ann, 3).Do(timeline.Close, ann, 4).Do(timeline.Reopen, ann, 6).Do(timeline.Close, ann, 7)
	repo.Open(pr, bob, 3).Add("review", ann, 3).Remove("review", ann, 4).Add("review", ann, 5).Do(timeline.Draft, bob, 6)
	repo.Open(issue, bob, 3).Add("review", ann, 10)
	repo.Read()

	const office = "working_hours=Mon-Fri 09:00-17:00&tz=Europe/Berlin&"
	for params, want := range map[string][2]string{
		"":                           {"72h; 96h; 48h; 24h; long; long", "missed 72h; missed 96h; -; overdue long; overdue long"},
		office:                       {"9h; 32h; 16h; 8h; long; long", "met 9h; missed 32h; -; overdue long; overdue long"},
		"skip_drafts=true&":          {"72h; 48h; 48h; 24h; 24h; long", "missed 72h; missed 48h; -; overdue 72h; overdue long"},
		office + "skip_drafts=true&": {"9h; 16h; 16h; 8h; 8h; long", "met 9h; met 16h; -; overdue 24h; overdue long"},
	} {
		b.want("intervals by "+params, lines(collect(b, b.Answers.StreamIntervals, repo.Scope(), b.filter(params+"label=review")),
			func(i query.Interval) string { return hours(&i.Seconds) }), want[0])
		b.want("the flow by "+params, lines(collect(b, b.Answers.StreamFlowTargets, repo.Scope(), b.filter(params+"to=t-*&within=16h")),
			func(t query.FlowTarget) string {
				return strings.TrimSpace(console.Cell(t.Promise) + " " + hours(t.Seconds))
			}), want[1])
	}
	const both = office + "skip_drafts=true&"
	b.want("the queue", lines(collect(b, b.Answers.StreamWaiting, repo.Scope(), b.filter(both+"label=review")),
		func(w query.Wait) string {
			return fmt.Sprint(w.TargetNumber, " ", hours(&w.Seconds), " ", hours(&w.TotalSeconds))
		}), "5 long long; 4 8h 16h")
	b.want("the longest first", lines(collect(b, b.Answers.StreamFlowTargets, repo.Scope(), b.filter(both+"to=t-a&to=t-b&to=closed&sort=longest")),
		func(t query.FlowTarget) string { return fmt.Sprint(t.TargetNumber, " ", hours(t.Seconds)) }), "5 long; 3 32h; 4 24h; 2 16h; 1 9h")
	times, err := b.Answers.Times(t.Context(), repo.Scope(), b.filter(both+"label=review&at=2025-03-03"))
	b.Must(err)
	b.want("a day's times", lines(times.Items, func(t query.LabelTime) string { return fmt.Sprint(t.Intervals, " ", hours(t.Median)) }), "3 8h")

	lab := b.Repo("gitlab.com/acme/widgets")
	lab.Read()
	if flows, err := b.Answers.Flow(t.Context(), lab.Scope(), b.filter(both)); err != nil || !strings.Contains(fmt.Sprint(flows.Warnings), "no events for drafts") {
		t.Errorf("GitLab's drafts: %q, %v", flows.Warnings, err)
	}
}

package query_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/console"
	"labeltrail/internal/query"
	"labeltrail/internal/query/querytest"
	"labeltrail/internal/timeline"
)

// days writes a length in days. One that runs up to today is "long".
func days(seconds *float64) string {
	switch {
	case seconds == nil:
		return "-"
	case *seconds > 100*86400:
		return "long"
	}
	return fmt.Sprintf("%.4g", *seconds/86400)
}

func TestTimes(t *testing.T) {
	b := newBed(t)
	widgets, gears := b.Repo("acme/widgets"), b.Repo("acme/gears")
	widgets.Open(issue, bob, 1).Add("bug", ann, 2).Do(timeline.Close, ann, 3).Do(timeline.Reopen, ann, 23).Do(timeline.Close, ann, 24).Add("bug2", ann, 25)
	widgets.Open(issue, bob, 1).Add("bug", ann, 4)
	widgets.Open(issue, bob, 1).Add("docs", ann, 4).Drop("docs")
	gears.Open(pr, cy, 1).Add("bug", ann, 33).Remove("bug", ann, 39)
	widgets.Read()
	gears.Read()

	owner := query.Scope{Owner: "acme"}
	for params, want := range map[string]string{
		"":                         "bug 3 1 0 6 2 4; docs 1 0 1 - 1 -",
		"label=bug&at=2025-03-09":  "bug 2 1 0 3.5 1 1",
		"label=bug&by=month":       "2025-03 bug 2 1 0 long 1 2; 2025-04 bug 1 0 0 6 1 6",
		"by=week&type=pr":          "2025-03-31 bug 1 0 0 6 1 6",
		"author=bob&status=closed": "bug 1 0 0 2 1 2",
	} {
		times, err := b.Answers.Times(t.Context(), owner, b.filter(params))
		b.Must(err)
		b.want(params, lines(times.Items, func(t query.LabelTime) string {
			return strings.TrimSpace(fmt.Sprintln(console.Cell(t.Period), t.LabelName, t.Intervals, t.Running, t.Estimated, days(t.Median), t.Finished, days(t.FinishedMedian)))
		}), want)
	}
	for part, want := range map[string]string{"counted": "bug; bug; bug; docs", "running": "bug", "finished": "bug; bug; docs", "estimated": "docs"} {
		b.want(part, lines(collect(b, b.Answers.StreamIntervals, owner, b.filter("only="+part)), func(i query.Interval) string { return i.LabelName }), want)
	}

	counts, err := b.Answers.Days(t.Context(), owner, b.filter("since=2025-03-02&until=2025-03-05"), time.Now())
	b.Must(err)
	b.want("days", lines(counts.Items, func(s query.LabelSeries) string { return fmt.Sprint(s.LabelName, s.OpenTargets, s.Estimated) }),
		"bug[1 0 1 1] []; docs[0 0 1 1] [0 0 1 1]")
}

func TestWaiting(t *testing.T) {
	b := newBed(t)
	repo := b.Repo("acme/widgets")
	repo.Open(pr, bob, 1).Add("review", ann, 2).Remove("review", ann, 5).Add("review", ann, 10).Do(timeline.Draft, bob, 11)
	repo.Open(pr, bob, 1).Add("review", ann, 2).Do(timeline.Close, ann, 3).Do(timeline.Reopen, ann, 23) // its clock stood for 20 days
	repo.Open(pr, bob, 1).Add("review", ann, 2).Do(timeline.Merge, ann, 3)
	repo.Open(pr, bob, 1).Add("review", ann, 4).Add("Blocked", ann, 5)
	repo.Open(pr, bob, 1).Add("review", ann, 6).Add("Blocked", ann, 6).Remove("Blocked", ann, 7)
	repo.Open(pr, bob, 1).Show("review")
	repo.Read()

	line := func(w query.Wait) string {
		return fmt.Sprintf("%d %d +%.0f %t %t", w.TargetNumber, w.Stretches, (w.TotalSeconds-w.Seconds)/86400, w.Draft, w.Estimated)
	}
	b.want("the queue", lines(collect(b, b.Answers.StreamWaiting, repo.Scope(), b.filter("label=review&without=blocked")), line),
		"5 1 +0 false false; 1 2 +3 true false; 2 1 +0 false false; 6 1 +0 false true")
}

func TestFlow(t *testing.T) {
	b := newBed(t)
	repo, other := b.Repo("acme/widgets"), b.Repo("acme/gears")
	repo.Open(issue, bob, 1).Add("triaged", ann, 3).Remove("triaged", ann, 4).Add("triaged", ann, 9).Do(timeline.Close, ann, 10)
	repo.Open(issue, bob, 2)
	repo.Open(issue, bob, 2).Do(timeline.Close, ann, 3)
	repo.Open(issue, bob, 2).Show("triaged")
	repo.Open(pr, bob, 32).Do(timeline.Merge, ann, 33).Add("triaged", ann, 36).Add("merged", ann, 40)
	other.Open(issue, bob, 1).Add("triaged", ann, 13)
	for _, r := range []*querytest.Repo{repo, other} {
		r.Read()
	}
	other.Rename("triaged", "sorted", 20)

	owner := query.Scope{Owner: "acme"}
	for params, want := range map[string]string{
		"to=Triaged":                  "4 4 10.4 est 1 wait 1 left 1 rev 0",
		"to=triaged&by=month":         "2025-03 3 7 11 est 1 wait 1 left 1 rev 0; 2025-04 1 4 4 est 0 wait 0 left 0 rev 0",
		"":                            "3 1 7.4 est 0 wait 3 left 0 rev 0",
		"from=triaged&to=closed":      "1 7 7 est 0 wait 2 left 0 rev 1",
		"from=merged&to=label:merged": "1 7 7 est 0 wait 0 left 0 rev 0",
		"to=triaged&since=2025-04":    "1 4 4 est 0 wait 0 left 0 rev 0",
		"from=triagd":                 `0 - - est 0 wait 0 left 0 rev 0 no label is named "triagd"; did you mean "sorted" or "triaged"?`,
	} {
		flows, err := b.Answers.Flow(t.Context(), owner, b.filter(params))
		b.Must(err)
		b.want(params, strings.Join(append([]string{lines(flows.Items, func(f query.Flow) string {
			return strings.TrimSpace(fmt.Sprintln(console.Cell(f.Period), f.Count, days(f.Median), days(f.P90), "est", f.Estimated, "wait", f.Waiting, "left", f.Abandoned, "rev", f.Reversed))
		})}, flows.Warnings...), " "), want)
	}
	b.want("its targets", lines(collect(b, b.Answers.StreamFlowTargets, repo.Scope(), b.filter("to=triaged")), func(t query.FlowTarget) string { return t.Outcome + " " + days(t.Seconds) }),
		"done 2; waiting long; abandoned -; done -; done 4")
}

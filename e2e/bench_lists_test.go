//go:build bench

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/query"
)

// TestBenchLists times a page of each list in two repositories, of which one has a history ten
// times as long, and then measures each command's memory on the larger.
func TestBenchLists(t *testing.T) {
	targets := benchScale(t, 100_000)
	small, large := largeRepository(t, targets/10), largeRepository(t, targets)
	small.serve()
	large.serve()

	day := func(ago int) string { return time.Now().AddDate(0, 0, -ago).Format(time.DateOnly) }
	month := "since=" + day(120) + "&until=" + day(90)
	figure("the first and second page of 50 at %d events, against the same at %d (target at most 2 times)", 10*targets, targets)
	for _, list := range []string{
		"labels?", "labels?at=" + day(60), "labels?at=merged", "labels?at=merged&since=30d", "labels?at=merged&" + month, "labels?at=closed&since=30d",
		"targets?", "targets?since=30d", "targets?status=open&without=label-1*", "targets?status=open&with=label-1*&at=" + day(60),
		"label-events?", "label-events?since=30d", "label-events?" + month,
		"label-intervals?", "label-intervals?since=30d", "label-intervals?" + month, "label-intervals?since=9y",
		"signs?counts=false", "signs?counts=false&since=30d", "signs?counts=false&" + month,
	} {
		comparePages(small, large, list, 21)
	}
	figure("pages that must look at more than they show")
	for _, list := range []string{
		"label-intervals?since=1y", "signs?counts=false&sign=renamed",
		"label-events?actor=user-7", "waiting?label=label-3", "signs?since=30d", "signs?", "labels?counts=true",
	} {
		comparePages(small, large, list, 3)
	}

	figure("time and peak memory at %d events (target under 100 MB)", 10*targets)
	for _, command := range []string{
		"targets --json", "labels", "labels --at merged --json", "labels --at 60d --format csv", "report intervals", "report intervals --json", "report signs",
		"report signs --json", "report --json", "report times --by week --json", "report days --since 6y", "report waiting --json",
		"report flow --to label-3 --by week", "report flow-targets --json", "export", "export --json", "changes", "status", "verify --offline",
	} {
		took, mb := large.measure(append(strings.Fields(command), "acme/widgets")...)
		figure("  %-36s %5.1f s %4.0f MB", command, took.Seconds(), mb)
	}
}

// comparePages prints the median time of a list's first two pages. The two stores take turns.
func comparePages(small, large hubRig, list string, rounds int) {
	var times [2][2][]time.Duration // by page, then by store
	for range rounds {
		for store, r := range []hubRig{small, large} {
			cursor := ""
			for page := range 2 {
				var answer query.List[struct{}]
				took := timed(func() { answer = fetch[query.List[struct{}]](r.rig, widgetsAPI+"/"+list+"&cursor="+cursor) })
				if len(answer.Items) < 50 && page == 0 || len(answer.Warnings) > 0 {
					r.Fatalf("%s: %d items, %q", list, len(answer.Items), answer.Warnings)
				}
				if times[page][store] = append(times[page][store], took); answer.NextCursor != nil {
					cursor = *answer.NextCursor
				}
			}
		}
	}
	line := fmt.Sprintf("  %-60s", list)
	for _, page := range times {
		a, b := middle(page[1]).Seconds(), middle(page[0]).Seconds()
		line += fmt.Sprintf(" %7.1f ms / %6.1f ms = %4.1f;", 1000*a, 1000*b, a/b)
	}
	figure("%s", line)
}

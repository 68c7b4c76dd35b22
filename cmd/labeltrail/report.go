package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"labeltrail/internal/console"
	"labeltrail/internal/query"
	"labeltrail/internal/when"
)

func (a *app) reportCommand() *cobra.Command {
	cmd := a.overviewCommand()
	part := func(name, short string, filters []string, answer func(context.Context, question) error) {
		cmd.AddCommand(a.asking(&cobra.Command{Use: name + " [SCOPE]", Short: short, Args: cobra.MaximumNArgs(1)}, asks{parseScope, filters, anyFormat}, answer))
	}
	repoPart := func(name, short string, filters []string, answer func(context.Context, question) error) {
		cmd.AddCommand(a.asking(&cobra.Command{Use: name + " REPO", Short: short, Args: cobra.ExactArgs(1)}, asks{parseWholeRepo, filters, anyFormat}, answer))
	}
	repoPart("times", "Count, median and 90th percentile of the time in each label", query.TimeFilters, printTimes)
	part("intervals", "Each stretch for which a label was on, and who began and ended it", query.IntervalFilters, printIntervals)
	repoPart("days", "Open targets with each label, by day; the last 90 days by default", query.DayFilters, printDays)
	part("signs", "Leads that labels may have been gamed, newest first", query.SignFilters, func(ctx context.Context, q question) error {
		return printList(ctx, q, q.answers.StreamSigns, q.signsTable())
	})
	return cmd
}

func printTimes(ctx context.Context, q question) error {
	return printSummary(ctx, q, q.answers.Times, table[query.LabelTimes, query.LabelTime]{
		headings: []string{"LABEL", "INTERVALS", "RUNNING", "ESTIMATED", "MEDIAN", "90TH PERCENTILE"},
		row: func(t query.LabelTime) []string {
			return []string{t.LabelName, console.Count(t.Intervals), console.Count(t.Running), console.Count(t.Estimated), when.Length(t.Median), when.Length(t.P90)}
		},
	})
}

func printIntervals(ctx context.Context, q question) error {
	return printList(ctx, q, q.answers.StreamIntervals, table[query.IntervalPage, query.Interval]{
		headings: q.targetHeadings("LABEL", "FROM", "BY", "UNTIL", "BY", "LENGTH", "STATE", "NOTE"),
		row: func(i query.Interval) []string {
			return q.targetCells(i.On, i.LabelName, exactTime(&i.StartedAt), console.Cell(i.StartedByLogin),
				exactTime(i.EndedAt), console.Cell(i.EndedByLogin), when.Length(i.Seconds), string(i.State), i.Note())
		},
	})
}

func printDays(ctx context.Context, q question) error {
	days := func(ctx context.Context, scope query.Scope, f query.Filter) (query.LabelDays, error) {
		return q.answers.Days(ctx, scope, f, time.Now())
	}
	return printSummary(ctx, q, days, table[query.LabelDays, query.LabelDay]{
		headings: []string{"DAY", "LABEL", "OPEN TARGETS"},
		row:      func(d query.LabelDay) []string { return []string{d.Day, d.LabelName, console.Count(d.OpenTargets)} },
	})
}

func (q question) signsTable() table[query.SignPage, query.Sign] {
	return table[query.SignPage, query.Sign]{
		before: func(signs query.SignPage) {
			fmt.Println(signs.Note)
			if !signs.MaintainersKnown {
				fmt.Fprintln(os.Stderr, "The maintainers are not known yet, so nobody is shown as not_maintainer. A backfill reads them.")
			}
		},
		headings: append([]string{"TIME", "SIGN"}, q.targetHeadings("LABEL", "ACTOR", "EVENTS")...),
		row: func(s query.Sign) []string {
			events := s.Events.String()
			if s.Rename != nil {
				events += `, renamed from "` + s.Rename.OldName + `"`
			}
			return append([]string{exactTime(&s.Timestamp), string(s.Kind)}, q.targetCells(s.On, s.LabelName, console.Cell(s.ActorLogin), events)...)
		},
	}
}

package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"labeltrail/internal/console"
	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
)

func (a *app) reportCommand() *cobra.Command {
	cmd := a.overviewCommand()
	part := func(name, short string, filters []string, answer func(context.Context, question) error) {
		cmd.AddCommand(a.asking(&cobra.Command{Use: name + " [SCOPE]", Short: short, Args: cobra.MaximumNArgs(1)}, asks{parseScope, filters, anyFormat}, answer))
	}
	part("times", "Count, median and 90th percentile of the time in each label", query.TimeFilters, printTimes)
	part("intervals", "Each stretch for which a label was on, and who began and ended it", query.IntervalFilters, printIntervals)
	part("days", "Open targets with each label, by day; the last 90 days by default", query.DayFilters, printDays)
	part("signs", "Leads that labels may have been gamed, newest first", query.SignFilters, func(ctx context.Context, q question) error {
		return printList(ctx, q, q.answers.StreamSigns, q.signsTable())
	})
	part("waiting", "Open targets that have a label, the longest in it first", query.WaitingFilters, printWaiting)
	part("flow", "Count, median and 90th percentile of the time from one milestone to another", query.FlowFilters, printFlow)
	part("flow-targets", "The targets that flow counts, each with its time", query.FlowTargetFilters, printFlowTargets)
	return cmd
}

func printTimes(ctx context.Context, q question) error {
	return printSummary(ctx, q, q.answers.Times, table[query.LabelTimes, query.LabelTime]{
		headings: q.withPeriod(new("PERIOD"), "LABEL", "INTERVALS", "RUNNING", "ESTIMATED", "MEDIAN", "90TH PERCENTILE", "FINISHED", "THEIR MEDIAN", "THEIR 90TH"),
		row: func(t query.LabelTime) []string {
			return q.withPeriod(t.Period, t.LabelName, console.Count(t.Intervals), console.Count(t.Running), console.Count(t.Estimated), length(t.Median), length(t.P90),
				console.Count(t.Finished), length(t.FinishedMedian), length(t.FinishedP90))
		},
	})
}

func printWaiting(ctx context.Context, q question) error {
	return printList(ctx, q, q.answers.StreamWaiting, table[query.WaitingPage, query.Wait]{
		headings: q.targetHeadings("LABEL", "SINCE", "THIS TIME", "IN ALL", "STRETCHES", "AUTHOR", "NOTE", "TITLE"),
		row: func(w query.Wait) []string {
			note := notes(noteIf(w.Draft, "draft"), noteIf(w.State != timeline.Confirmed, string(w.State)))
			return q.targetCells(w.On, w.LabelName, exactTime(&w.Since), lengthOrGuess(w.Seconds, w.Estimated), lengthOrGuess(w.TotalSeconds, w.TotalEstimated),
				console.Count(w.Stretches), console.Cell(w.AuthorLogin), note, console.Cell(w.Title))
		},
	})
}

func printFlow(ctx context.Context, q question) error {
	return printSummary(ctx, q, q.answers.Flow, table[query.Flows, query.Flow]{
		headings: q.withPeriod(new("PERIOD"), "COUNT", "ESTIMATED", "MEDIAN", "90TH PERCENTILE", "WAITING", "ABANDONED", "REVERSED"),
		row: func(f query.Flow) []string {
			return q.withPeriod(f.Period, console.Count(f.Count), console.Count(f.Estimated), length(f.Median), length(f.P90),
				console.Count(f.Waiting), console.Count(f.Abandoned), console.Count(f.Reversed))
		},
	})
}

func printFlowTargets(ctx context.Context, q question) error {
	return printList(ctx, q, q.answers.StreamFlowTargets, table[query.FlowTargetPage, query.FlowTarget]{
		headings: q.targetHeadings("FROM", "TO", "OUTCOME", "LENGTH", "TITLE"),
		row: func(t query.FlowTarget) []string {
			return q.targetCells(t.On, exactTime(&t.StartedAt), exactTime(t.EndedAt), t.Outcome, length(t.Seconds)+noteIf(t.Estimated, "estimated"), console.Cell(t.Title))
		},
	})
}

func printIntervals(ctx context.Context, q question) error {
	bound := func(words string, t *time.Time) string { return noteIf(t != nil, words+exactTime(t)) }
	return printList(ctx, q, q.answers.StreamIntervals, table[query.IntervalPage, query.Interval]{
		headings: q.targetHeadings("LABEL", "FROM", "BY", "UNTIL", "BY", "LENGTH", "STATE", "NOTE"),
		row: func(i query.Interval) []string {
			return q.targetCells(i.On, i.LabelName, exactTime(&i.StartedAt), console.Cell(i.StartedByLogin),
				exactTime(i.EndedAt), console.Cell(i.EndedByLogin), lengthOrGuess(i.Seconds, i.Estimated), string(i.State),
				notes(i.Note(), bound("may have begun from ", i.EarliestStart), bound("may have ended from ", i.EarliestEnd)))
		},
	})
}

func printDays(ctx context.Context, q question) error {
	days := func(ctx context.Context, scope query.Scope, f query.Filter) (query.LabelDays, error) {
		return q.answers.Days(ctx, scope, f, time.Now())
	}
	return printSummary(ctx, q, days, table[query.LabelDays, query.LabelDay]{
		headings: []string{"DAY", "LABEL", "OPEN TARGETS", "ESTIMATED"},
		row: func(d query.LabelDay) []string {
			return []string{d.Day, d.LabelName, console.Count(d.OpenTargets), console.Count(d.Estimated)}
		},
	})
}

func (q question) signsTable() table[query.SignPage, query.Sign] {
	return table[query.SignPage, query.Sign]{
		before:   func(signs query.SignPage) { fmt.Println(signs.Note) },
		headings: append([]string{"TIME", "SIGN"}, q.targetHeadings("LABEL", "ACTOR", "ROLE", "EVENTS")...),
		row: func(s query.Sign) []string {
			events := s.Events.String() + noteIf(s.WithOpening, ", with the opening")
			if s.Rename != nil {
				events += `, renamed from "` + s.Rename.OldName + `"`
			}
			return append([]string{exactTime(&s.Timestamp), string(s.Kind)}, q.targetCells(s.On, s.LabelName, console.Cell(s.ActorLogin), s.RoleText(), events)...)
		},
	}
}

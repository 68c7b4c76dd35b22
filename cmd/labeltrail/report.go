package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"labeltrail/internal/query"
)

func (a *app) reportCommand() *cobra.Command {
	cmd := a.overviewCommand()
	part := func(name, short string, filters []string, answer func(context.Context, question) error) {
		cmd.AddCommand(a.asking(&cobra.Command{Use: name + " [SCOPE]", Short: short, Args: cobra.MaximumNArgs(1)}, asks{parseScope, filters, reportFormats}, answer))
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
	return printSummary(ctx, q, q.answers.Times, table[query.LabelTimes, query.LabelTime]{columns: q.layout().Times()})
}

func printWaiting(ctx context.Context, q question) error {
	return printList(ctx, q, q.answers.StreamWaiting, table[query.WaitingPage, query.Wait]{columns: q.layout().Waiting()})
}

func printFlow(ctx context.Context, q question) error {
	return printSummary(ctx, q, q.answers.Flow, table[query.Flows, query.Flow]{columns: q.layout().Flow()})
}

func printFlowTargets(ctx context.Context, q question) error {
	return printList(ctx, q, q.answers.StreamFlowTargets, table[query.FlowTargetPage, query.FlowTarget]{columns: q.layout().FlowTargets()})
}

func printIntervals(ctx context.Context, q question) error {
	return printList(ctx, q, q.answers.StreamIntervals, table[query.IntervalPage, query.Interval]{columns: q.layout().Intervals()})
}

func printDays(ctx context.Context, q question) error {
	days := func(ctx context.Context, scope query.Scope, f query.Filter) (query.LabelDays, error) {
		return q.answers.Days(ctx, scope, f, time.Now())
	}
	return printSummary(ctx, q, days, table[query.LabelDays, query.LabelDay]{columns: q.layout().Days()})
}

func (q question) signsTable() table[query.SignPage, query.Sign] {
	return table[query.SignPage, query.Sign]{columns: q.layout().Signs()}
}

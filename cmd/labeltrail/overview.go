package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"labeltrail/internal/console"
	"labeltrail/internal/export"
	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
)

// overviewSigns is how many signs the overview's table shows.
const overviewSigns = 20

func (a *app) overviewCommand() *cobra.Command {
	var json bool
	cmd := a.asking(&cobra.Command{
		Use: "report SCOPE", Short: "Show time in label, and signs of gaming",
		Example: "  labeltrail report acme/widgets --since 90d\n  labeltrail report signs acme/widgets --label bounty --trust dependabot\n  labeltrail report intervals acme/widgets#7\n" +
			"  labeltrail report waiting acme --label awaiting-review --without blocked\n  labeltrail report flow acme --from opened --to triaged --by month",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 2 && !strings.Contains(args[0], "/") {
				return fmt.Errorf("%.40q is not a kind of report: choose times, intervals, days, signs, waiting or flow", args[0])
			}
			return cobra.ExactArgs(1)(cmd, args)
		},
	}, asks{parse: parseScope, filters: slices.Concat(query.DayFilters, []string{"trust", "at"})}, func(ctx context.Context, q question) error {
		if at := q.filter.At; q.scope.IsTarget() && !at.IsPresent() {
			return timeline.Errorf(timeline.ErrInvalid, "one target's intervals take no --at: leave it out, or use `labeltrail report times`")
		} else if !at.Last.IsZero() && (q.filter.Until.IsZero() || q.filter.Until.After(at.Last)) {
			q.filter.Until = at.Last // the signs end there too
		}
		if json {
			q.format = export.JSON
			return printOverviewJSON(ctx, q)
		}
		return printOverview(ctx, q)
	})
	cmd.Flags().BoolVar(&json, "json", false, "print JSON in place of tables")
	return cmd
}

func printOverview(ctx context.Context, q question) error {
	q.format = export.Table
	fmt.Println("Time in label")
	printTime := printTimes
	if q.scope.IsTarget() {
		printTime = printIntervals
	}
	if err := printTime(ctx, q); err != nil {
		return err
	}
	signs, err := q.answers.Signs(ctx, q.scope, q.filter, query.Page{Limit: overviewSigns})
	if err != nil {
		return err
	}
	q.note(signs)
	fmt.Println("\nSigns of gaming")
	err = q.signsTable().writer()(signs, signs.Items)
	if signs.NextCursor != nil {
		fmt.Printf("These are the newest %d of %s. `labeltrail report signs` shows all.\n", len(signs.Items), console.Count(signs.Total()))
	}
	return err
}

// overview has intervals for a target, and times for anything wider.
type overview struct {
	Times     *query.LabelTimes   `json:"times,omitempty"`
	Intervals *query.IntervalPage `json:"intervals,omitempty"`
	Signs     query.SignPage      `json:"signs"`
}

// Noted returns the notes of the part that streams.
func (o overview) Noted() query.Notes { return o.Signs.Notes }

func printOverviewJSON(ctx context.Context, q question) (err error) {
	var o overview
	if q.scope.IsTarget() {
		o.Intervals = &query.IntervalPage{}
		*o.Intervals, err = q.answers.Intervals(ctx, q.scope, q.filter, query.All)
		q.note(o.Intervals)
	} else {
		o.Times = &query.LabelTimes{}
		*o.Times, err = q.answers.Times(ctx, q.scope, q.filter)
		q.note(o.Times)
	}
	if err != nil {
		return err
	}
	return printList(ctx, q, func(ctx context.Context, scope query.Scope, f query.Filter, emit query.Emit[overview, query.Sign]) error {
		return q.answers.StreamSigns(ctx, scope, f, func(signs query.SignPage, items []query.Sign) error {
			o.Signs = signs
			return emit(o, items)
		})
	}, table[overview, query.Sign]{})
}

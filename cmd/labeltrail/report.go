package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"labeltrail/internal/console"
	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

// overviewSigns is how many signs a report's overview shows.
const overviewSigns = 20

func (a *app) reportCommand() *cobra.Command {
	part := func(use, short string) *cobra.Command {
		return a.jsonFlag(&cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(1)})
	}
	cmd := a.asking(part("report REPO|TARGET", "Show time in label, and signs of gaming"), timeline.ParseRef, a.overview, "label", "period", "trust")
	cmd.Example = "  labeltrail report acme/widgets --since 90d\n  labeltrail report signs acme/widgets --label bounty --trust dependabot\n  labeltrail report intervals acme/widgets#7"
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 2 && !strings.Contains(args[0], "/") {
			return fmt.Errorf("%.40q is not a kind of report: choose times, intervals, days or signs", args[0])
		}
		return cobra.ExactArgs(1)(cmd, args)
	}
	cmd.AddCommand(
		a.asking(part("times REPO", "Count, median and 90th percentile of the time in each label"), parseWholeRepo,
			func(ctx context.Context, q question) error {
				times, err := q.answers.Times(ctx, q.scope, q.filter)
				return show(a, times, err, printTimes)
			}, "label", "period"),
		a.asking(part("intervals REPO|TARGET", "Each stretch for which a label was on, and who began and ended it"), timeline.ParseRef,
			func(ctx context.Context, q question) error {
				intervals, err := q.answers.Intervals(ctx, q.scope, q.filter, query.All)
				return show(a, intervals, err, printIntervals)
			}, "label", "period"),
		a.asking(part("days REPO", "Open targets with each label, by day; the last 90 days by default"), parseWholeRepo,
			func(ctx context.Context, q question) error {
				days, err := q.answers.Days(ctx, q.scope, q.filter, time.Now())
				return show(a, days, err, printDays)
			}, "label", "period"),
		a.asking(part("signs REPO|TARGET", "Leads that labels may have been gamed, newest first"), timeline.ParseRef,
			func(ctx context.Context, q question) error {
				signs, err := q.answers.Signs(ctx, q.scope, q.filter, query.All)
				return show(a, signs, err, printSigns)
			}, "label", "actor", "period", "sign", "trust"))
	return cmd
}

// show prints an answer, unless getting it failed.
func show[T any](a *app, answer T, err error, printTable func(T) error) error {
	switch {
	case err != nil:
		return err
	case a.json:
		return console.JSON(os.Stdout, answer)
	}
	return printTable(answer)
}

// overview has times for a repository, or intervals for a target.
type overview struct {
	Times     *query.LabelTimes   `json:"times,omitempty"`
	Intervals *query.IntervalPage `json:"intervals,omitempty"`
	Signs     query.SignPage      `json:"signs"`
}

func (a *app) overview(ctx context.Context, q question) (err error) {
	var o overview
	if q.scope.Target.Number == 0 {
		o.Times = &query.LabelTimes{}
		*o.Times, err = q.answers.Times(ctx, q.scope, q.filter)
	} else {
		o.Intervals = &query.IntervalPage{}
		*o.Intervals, err = q.answers.Intervals(ctx, q.scope, q.filter, query.All)
	}
	if page := query.All; err == nil {
		if !a.json {
			page.Limit = overviewSigns
		}
		o.Signs, err = q.answers.Signs(ctx, q.scope, q.filter, page)
	}
	return show(a, o, err, func(o overview) (err error) {
		fmt.Println("Time in label")
		if o.Times != nil {
			err = printTimes(*o.Times)
		} else {
			err = printIntervals(*o.Intervals)
		}
		if err != nil {
			return err
		}
		fmt.Println("\nSigns of gaming")
		return printSigns(o.Signs)
	})
}

func printTimes(times query.LabelTimes) error {
	table := console.NewTable(os.Stdout, "LABEL", "INTERVALS", "RUNNING", "ESTIMATED", "MEDIAN", "90TH PERCENTILE")
	for _, t := range times.Items {
		table.Row(t.LabelName, console.Count(t.Intervals), console.Count(t.Running), console.Count(t.Estimated), when.Length(t.Median), when.Length(t.P90))
	}
	return table.Flush()
}

func printIntervals(intervals query.IntervalPage) error {
	table := console.NewTable(os.Stdout, "TYPE", "NUMBER", "LABEL", "FROM", "BY", "UNTIL", "BY", "LENGTH", "STATE", "NOTE")
	for _, i := range intervals.Items {
		table.Row(string(i.TargetType), strconv.Itoa(i.TargetNumber), i.LabelName, exactTime(&i.StartedAt), console.Cell(i.StartedByLogin),
			exactTime(i.EndedAt), console.Cell(i.EndedByLogin), when.Length(i.Seconds), string(i.State), i.Note())
	}
	return table.Flush()
}

func printDays(days query.LabelDays) error {
	table := console.NewTable(os.Stdout, "DAY", "LABEL", "OPEN TARGETS")
	for i, day := range days.Days {
		for _, series := range days.Items {
			if n := series.OpenTargets[i]; n > 0 {
				table.Row(day, series.LabelName, console.Count(n))
			}
		}
	}
	return table.Flush()
}

func printSigns(signs query.SignPage) error {
	fmt.Println(signs.Note)
	if !signs.MaintainersKnown {
		fmt.Fprintln(os.Stderr, "The maintainers are not known yet, so nobody is shown as not_maintainer. A backfill reads them.")
	}
	table := console.NewTable(os.Stdout, "TIME", "SIGN", "TYPE", "NUMBER", "LABEL", "ACTOR", "EVENTS")
	for _, s := range signs.Items {
		var events []string
		for _, e := range s.Events {
			events = append(events, fmt.Sprintf("%s by %s (row %d)", e.Action, cmp.Or(console.Cell(e.ActorLogin), "unknown"), e.ID))
		}
		if s.Rename != nil {
			events = append(events, `renamed from "`+s.Rename.OldName+`"`)
		}
		table.Row(exactTime(&s.Timestamp), string(s.Kind), string(s.TargetType), strconv.Itoa(s.TargetNumber), s.LabelName, console.Cell(s.ActorLogin), strings.Join(events, ", "))
	}
	err := table.Flush()
	if signs.NextCursor != nil {
		fmt.Printf("These are the newest %d of %s. `labeltrail report signs` shows all.\n", len(signs.Items), console.Count(signs.Total()))
	}
	return err
}

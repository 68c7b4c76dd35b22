package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"labeltrail/internal/console"
	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

func (a *app) labelsCommand() *cobra.Command {
	return a.asking(a.jsonFlag(&cobra.Command{
		Use: "labels REPO|TARGET", Short: "Show the labels now or at any moment, and who applied them", Args: cobra.ExactArgs(1),
		Example: "  labeltrail labels acme/widgets#7 --at merged\n  labeltrail labels acme/widgets --at 2026-03-04 --label bug",
	}), timeline.ParseRef, a.labels, "at", "label")
}

func (a *app) labels(ctx context.Context, q question) error {
	labels, err := q.answers.Labels(ctx, q.scope, q.filter, query.All)
	if err != nil {
		return err
	}
	if a.json {
		return console.JSON(os.Stdout, labels)
	}
	if at := q.filter.At.Time; !at.IsZero() {
		fmt.Fprintln(os.Stderr, "as of", when.Format(at))
	}
	table := console.NewTable(os.Stdout, "TYPE", "NUMBER", "LABEL", "APPLIED BY", "ASSOCIATION", "AT", "STATE", "NOTE")
	for _, l := range labels.Items {
		table.Row(string(l.TargetType), strconv.Itoa(l.TargetNumber), l.Name, console.Cell(l.ActorLogin), console.Cell(l.Association),
			exactTime(l.AppliedAt), string(l.State), formerName(l.NameThen, l.Name))
	}
	return table.Flush()
}

// exactTime keeps GitLab's milliseconds, so that a time pasted into --at includes its action.
func exactTime(t *time.Time) string {
	if t == nil {
		return ""
	}
	return when.Format(*t)
}

func formerName(then, now string) string {
	if then == "" || then == now {
		return ""
	}
	return `then named "` + then + `"`
}

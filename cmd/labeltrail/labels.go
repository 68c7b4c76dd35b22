package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"labeltrail/internal/console"
	"labeltrail/internal/query"
	"labeltrail/internal/when"
)

func (a *app) labelsCommand() *cobra.Command {
	return a.asking(&cobra.Command{
		Use: "labels [SCOPE]", Short: "Show the labels now or at any moment, and who applied them", Args: cobra.MaximumNArgs(1),
		Example: "  labeltrail labels acme/widgets#7 --at merged\n  labeltrail labels acme/widgets --at 2026-03-04 --label bug",
	}, asks{parseScope, query.LabelFilters, anyFormat}, printLabels)
}

func printLabels(ctx context.Context, q question) error {
	return printList(ctx, q, q.answers.StreamLabels, table[query.LabelPage, query.PresentLabel]{
		before: func(query.LabelPage) {
			if at := q.filter.At.Time; !at.IsZero() {
				fmt.Fprintln(os.Stderr, "as of", when.Format(at))
			}
		},
		headings: q.targetHeadings("LABEL", "APPLIED BY", "ASSOCIATION", "AT", "STATE", "NOTE"),
		row: func(l query.PresentLabel) []string {
			return q.targetCells(l.On, l.Name, console.Cell(l.ActorLogin), console.Cell(l.Association), exactTime(l.AppliedAt), string(l.State), formerName(l.NameThen, l.Name))
		},
		after: func(page query.LabelPage) {
			fmt.Fprintf(os.Stderr, "total: %s (%s provisional)\n", console.Count(page.Total.Labels), console.Count(page.Total.Provisional))
		},
	})
}

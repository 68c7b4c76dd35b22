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
		Long: "Shows the labels now or at any moment, and who applied them.\nWith --at, it exits 3 if the answer has a warning.",
		Example: "  labeltrail labels acme/widgets#7 --at merged\n  labeltrail labels acme/widgets --at 2026-03-04 --label bug\n" +
			"  labeltrail labels acme --at merged --period 2026-03 --author ann --label-glob 'bounty*' --min-role triage",
	}, asks{parseScope, query.LabelFilters, reportFormats}, printLabels)
}

func printLabels(ctx context.Context, q question) error {
	err := printList(ctx, q, q.answers.StreamLabels, table[query.LabelPage, query.PresentLabel]{
		before: func(query.LabelPage) {
			if at := q.filter.At.Time; !at.IsZero() {
				fmt.Fprintln(os.Stderr, "as of", when.Format(at))
			}
		},
		columns: q.layout().Labels(),
		after: func(page query.LabelPage) {
			t := page.Total
			fmt.Fprintf(os.Stderr, "total: %s (%s provisional, %s unconfirmed, %s pending, %s estimated)\n",
				console.Count(t.Labels), console.Count(t.Provisional), console.Count(t.Unconfirmed), console.Count(t.Pending), console.Count(t.Estimated))
		},
	})
	if err == nil && q.filter.IsAsOf() {
		return q.doubt()
	}
	return err
}

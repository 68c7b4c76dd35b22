package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"labeltrail/internal/console"
	"labeltrail/internal/query"
)

func (a *app) targetsCommand() *cobra.Command {
	return a.asking(&cobra.Command{
		Use: "targets [SCOPE]", Short: "List issues and pull requests with their labels, now or at any moment", Args: cobra.MaximumNArgs(1),
		Long: "Lists issues and pull requests by number, each on one line with its labels, now or at any moment.\nA period selects by when they were opened.",
		Example: "  labeltrail targets acme/widgets --status open --type pr --draft=false --without 'blocked*' --without wip\n" +
			"  labeltrail targets acme --status open --with bug --at 2026-03-04 --not-author dependabot --format markdown",
	}, asks{parseScope, query.TargetFilters, reportFormats}, func(ctx context.Context, q question) error {
		return printList(ctx, q, q.answers.StreamTargets, table[query.TargetPage, query.LabelledTarget]{
			columns: q.layout().Targets(),
			after:   func(page query.TargetPage) { fmt.Fprintln(os.Stderr, "total:", console.Count(*page.Total)) },
		})
	})
}

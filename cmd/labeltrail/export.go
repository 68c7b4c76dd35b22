package main

import (
	"context"

	"github.com/spf13/cobra"

	"labeltrail/internal/query"
)

func (a *app) exportCommand() *cobra.Command {
	return a.asking(&cobra.Command{
		Use: "export [SCOPE]", Short: "Write the rows as CSV or JSON Lines, oldest first", Args: cobra.MaximumNArgs(1),
		Example: "  labeltrail export acme/widgets --label bounty --since 2026-03 --until 2026-03 > march.csv\n  labeltrail export --format jsonl | gzip > all.jsonl.gz",
	}, asks{parseScope, query.HistoryFilters, fileFormats}, func(ctx context.Context, q question) error {
		return printList(ctx, q, q.answers.Export, table[query.Notes, query.Record]{})
	})
}

package main

import (
	"context"
	"io"
	"os"

	"github.com/spf13/cobra"

	"labeltrail/internal/console"
	"labeltrail/internal/export"
	"labeltrail/internal/timeline"
)

func (a *app) exportCommand() *cobra.Command {
	var name string
	var format export.Format
	cmd := a.asking(&cobra.Command{
		Use: "export [REPO|TARGET]", Short: "Write the rows as CSV or JSON Lines, oldest first", Args: cobra.MaximumNArgs(1),
		Example: "  labeltrail export acme/widgets --label bounty --since 2026-03 --until 2026-03 > march.csv\n  labeltrail export --format jsonl | gzip > all.jsonl.gz",
		PreRunE: func(*cobra.Command, []string) (err error) {
			if format, err = export.ParseFormat(name); a.json {
				format = export.JSONL
			}
			return err
		},
	}, timeline.ParseRef, func(ctx context.Context, q question) error {
		file := export.NewWriter(dataOut(), format)
		if err := q.answers.Export(ctx, q.scope, q.filter, file.Write); err != nil {
			return err
		}
		return file.Close()
	}, "label", "actor", "period")
	cmd.Flags().StringVar(&name, "format", "csv", "csv or jsonl")
	cmd.Flags().BoolVar(&a.json, "json", false, "the same as --format jsonl")
	cmd.MarkFlagsMutuallyExclusive("format", "json")
	return cmd
}

// dataOut is stdout for lines of data: exact in a file or pipe, and harmless on a terminal.
func dataOut() io.Writer {
	if console.IsTerminal(os.Stdout) {
		return console.NewLines(os.Stdout)
	}
	return os.Stdout
}

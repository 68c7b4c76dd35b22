package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"labeltrail/internal/query"

	"github.com/spf13/cobra"
)

func (a *app) changesCommand() *cobra.Command {
	page, follow := query.Page{Limit: 1000}, false
	cmd := a.asking(&cobra.Command{
		Use: "changes [REPO]", Short: "Print the change feed as JSON Lines, for keeping a copy", Args: cobra.MaximumNArgs(1),
		Long: "Prints every row, or with --cursor what has changed since. Each batch ends with a line\n" +
			`{"next_cursor": …}, to be kept with your copy once the lines before it are applied.`,
		Example: "  labeltrail changes acme/widgets\n  labeltrail changes --cursor \"$(cat cursor)\" --follow",
	}, asks{parse: parseWholeRepo}, func(ctx context.Context, q question) error {
		err := printChanges(ctx, q, page, follow)
		if follow && errors.Is(ctx.Err(), context.Canceled) {
			return nil // the one way to stop following
		}
		return err
	})
	cmd.Flags().StringVar(&page.Cursor, "cursor", "", "go on from this next_cursor")
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "wait for more changes until interrupted")
	return cmd
}

func printChanges(ctx context.Context, q question, page query.Page, follow bool) error {
	out := bufio.NewWriter(dataOut())
	lines := json.NewEncoder(out)
	lines.SetEscapeHTML(false)
	stopWaiting := make(chan struct{})
	if !follow {
		close(stopWaiting)
	}
	for {
		batch, err := q.answers.Feed(ctx, q.scope, page, stopWaiting)
		if err != nil {
			return err
		}
		for _, change := range batch.Items {
			if err := lines.Encode(change); err != nil {
				return err
			}
		}
		if err := errors.Join(lines.Encode(batch.FeedMark), out.Flush()); err != nil {
			return err
		}
		if page.Cursor = batch.NextCursor; !follow && len(batch.Items) < page.Limit {
			if !batch.CaughtUp {
				fmt.Fprintln(os.Stderr, "Newer changes wait for an open transaction to end. Run this again with the last cursor.")
			}
			return nil
		}
	}
}

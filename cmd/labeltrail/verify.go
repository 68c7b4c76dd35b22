package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"labeltrail/internal/backfill"
	"labeltrail/internal/console"
	"labeltrail/internal/timeline"
	"labeltrail/internal/verify"
)

func (a *app) verifyCommand() *cobra.Command {
	var offline, repair bool
	cmd := &cobra.Command{
		Use: "verify REPO", Short: "List each difference between the store and the provider", Args: cobra.ExactArgs(1),
		Long: "Reads the whole repository afresh, and lists missing, extra and misattributed events and wrong\n" +
			"present labels. It exits 1 if any difference stands, and writes nothing without --repair.",
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.verify(cmd.Context(), args[0], offline, repair)
		},
	}
	cmd.Flags().BoolVar(&offline, "offline", false, "compare label_events with the stored evidence, and ask no provider")
	cmd.Flags().BoolVar(&repair, "repair", false, "mend what is found")
	return a.jsonFlag(cmd)
}

func (a *app) verify(ctx context.Context, arg string, offline, repair bool) error {
	db, scope, err := a.scope(ctx, timeline.ParseRef, arg)
	if err != nil {
		return err
	}
	progress := console.NewProgress(os.Stderr)
	options := verify.Options{Repair: repair, Progress: func(done, total int) { progress.Show("targets checked", done, total) }}
	if !offline {
		service, err := a.settings.Backfill(db, slog.New(slog.DiscardHandler))
		if err != nil {
			return err
		}
		if _, err := service.Source(scope.Repo.Repo); err != nil {
			return fmt.Errorf("%w; or use --offline", err)
		}
		options.Visit = &backfill.Visit{Service: service, Waiting: progress.Wait}
	}
	report, err := verify.Repo(ctx, db, scope.Repo, options)
	progress.Clear()
	switch {
	case err != nil && len(report.Differences) == 0:
		return err
	case err != nil:
		err = fmt.Errorf("the check stopped early: %w", err)
	case report.Left() > 0 && repair:
		err = fmt.Errorf("differences that could not be mended: %d", report.Left())
	case report.Left() > 0:
		err = errors.New("the store differs; add --repair to mend it")
	}
	return errors.Join(a.printVerify(report), err)
}

func (a *app) printVerify(r verify.Report) error {
	if a.json {
		return console.JSON(os.Stdout, r)
	}
	if len(r.Differences) > 0 {
		table := console.NewTable(os.Stdout, "KIND", "TARGET", "ROW", "DETAIL")
		for _, d := range r.Differences {
			var target, row string
			if d.Type != "" {
				target = fmt.Sprintf("%s #%d", d.Type, d.Number)
			}
			if d.RowID != 0 {
				row = strconv.FormatInt(d.RowID, 10)
			}
			if d.Mended {
				d.Detail += " (mended)"
			}
			table.Row(string(d.Kind), target, row, d.Detail)
		}
		if err := table.Flush(); err != nil {
			return err
		}
	}
	_, err := fmt.Printf("%s: %s targets and %s rows checked (%s provisional, %s unconfirmed); differences: %d found, %d mended; %d points spent\n",
		console.Text(r.Repo), console.Count(r.Targets), console.Count(r.Rows), console.Count(r.Provisional), console.Count(r.Unconfirmed),
		len(r.Differences), len(r.Differences)-r.Left(), r.Points)
	return err
}

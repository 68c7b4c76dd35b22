package main

import (
	"context"
	"errors"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"labeltrail/internal/console"
	"labeltrail/internal/dedup"
	"labeltrail/internal/timeline"
)

func (a *app) dedupCommand() *cobra.Command {
	var o dedup.Options
	var undo bool
	cmd := &cobra.Command{
		Use: "dedup", Short: "Convert a mirror's label_events in place, so that each action stands once", Args: cobra.NoArgs,
		Long: "Adopts a mirror's label_events, merges the rows that are surely one action, and archives every row\n" +
			"that it removes or alters. It needs DATABASE_URL and no network, and can be stopped and run again.\n" +
			"From then on, serve and backfill take in what the mirror writes.\n" +
			"Read docs/dedup.md first: adoption locks the table while it is rewritten.",
		Example: "  labeltrail dedup --dry-run\n  labeltrail dedup --repo acme/widgets\n  labeltrail dedup --undo",
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.dedup(cmd.Context(), o, undo) },
	}
	cmd.Flags().BoolVar(&o.DryRun, "dry-run", false, "report what would happen, and change nothing")
	cmd.Flags().StringArrayVar(&o.Repos, "repo", nil, "only this repository; may be repeated")
	cmd.Flags().BoolVar(&undo, "undo", false, "withdraw the import, and restore the mirror's rows")
	return a.jsonFlag(cmd)
}

func (a *app) dedup(ctx context.Context, o dedup.Options, undo bool) error {
	if a.settings.DatabaseURL == "" {
		return timeline.Errorf(timeline.ErrInvalid, "dedup converts a mirror's database: set DATABASE_URL to it")
	}
	for i, arg := range o.Repos {
		ref, err := a.settings.Hosts().ParseRef(arg)
		if err != nil {
			return err
		}
		if ref.Target.Number != 0 {
			return timeline.Errorf(timeline.ErrInvalid, "--repo takes a whole repository: write %s", ref.FullName)
		}
		o.Repos[i] = ref.FullName
	}
	db, err := a.connectToWrite(ctx)
	if err != nil {
		return err
	}
	// Batches leave much garbage and little else, so the collector can wait.
	debug.SetGCPercent(300)
	debug.SetMemoryLimit(120 << 20)
	progress := console.NewProgress(os.Stderr)
	out := dedup.NewPrinter(os.Stdout, a.json, o.DryRun, progress.Clear)
	o.Settings = a.settings
	o.Say, o.Progress, o.Changed = progress.Say, progress.Show, out.Change
	if undo {
		restored, err := dedup.Undo(ctx, db, o)
		return errors.Join(err, out.Restored(restored, err))
	}
	report, err := dedup.Run(ctx, db, o)
	return errors.Join(err, out.Report(report, err))
}

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/spf13/cobra"

	"labeltrail/internal/backfill"
	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/console"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

func (a *app) backfillCommand() *cobra.Command {
	var req schedule.Request
	cmd := &cobra.Command{
		Use: "backfill REPO...", Short: "Read repositories' label timelines from the provider", Args: cobra.MinimumNArgs(1),
		Long:    "Reads everything the first time, and after that what has changed. An interrupted read resumes.",
		Example: "  GITHUB_TOKEN=... labeltrail backfill acme/widgets https://gitlab.com/acme/gadgets",
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("days") && (req.Days < 1 || req.Days > 36500) {
				return timeline.Errorf(timeline.ErrInvalid, "--days must be from 1 to 36500")
			}
			return a.backfill(cmd.Context(), args, req)
		},
	}
	cmd.Flags().BoolVar(&req.Full, "full", false, "read every target again")
	cmd.Flags().IntVar(&req.Days, "days", 0, "read again the targets updated in this many days")
	cmd.MarkFlagsMutuallyExclusive("full", "days")
	return a.jsonFlag(cmd)
}

type backfillResult struct {
	Repo string `json:"repo_full_name"`
	store.Counts
	Warning string `json:"warning,omitempty"`
	Error   string `json:"error,omitempty"`
}

func (a *app) backfill(ctx context.Context, args []string, req schedule.Request) error {
	refs := make([]timeline.Ref, len(args))
	for i, arg := range args {
		var err error
		if refs[i], err = a.settings.Hosts().ParseRef(arg); err != nil {
			return err
		}
	}
	db, err := a.migrated(ctx)
	if err != nil {
		return err
	}
	service, err := a.settings.Backfill(db, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	var results []backfillResult
	var errs []error
	for _, ref := range refs {
		progress := console.NewProgress(os.Stderr)
		run, repo, err := service.Backfill(ctx, ref, req, backfill.Progress{
			Waiting: func(wait time.Duration, why error) { progress.Wait(wait, fmt.Errorf("%s: %w", ref.FullName, why)) },
			Stepped: func(run schedule.Run) {
				progress.Show(fmt.Sprintf("targets of %s read (%s)", ref.FullName, run.Phase), run.Counts.Targets, run.Total)
			},
		})
		if progress.Clear(); run.Warning != "" {
			progress.Say("warning: " + repo.FullName + ": " + run.Warning)
		}
		result := backfillResult{Repo: cmp.Or(repo.FullName, ref.FullName), Counts: run.Counts, Warning: run.Warning}
		if err != nil {
			result.Error, errs = err.Error(), append(errs, fmt.Errorf("%s: %w", ref.FullName, err))
		}
		if results = append(results, result); ctx.Err() != nil {
			break
		}
	}
	return errors.Join(append(errs, a.printBackfill(results))...)
}

func (a *app) printBackfill(results []backfillResult) error {
	if a.json {
		return console.JSON(os.Stdout, results)
	}
	for _, r := range results {
		if r.Error != "" && r.Targets == 0 {
			continue
		}
		_, err := fmt.Printf("%s: %d targets read; rows: %d new, %d confirmed, %d unchanged, %d updated, %d merged; %d points spent\n",
			console.Text(r.Repo), r.Targets, r.New, r.Confirmed, r.Unchanged, r.Updated, r.Merged, r.Points)
		if err != nil {
			return err
		}
	}
	return nil
}

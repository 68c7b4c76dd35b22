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
	"labeltrail/internal/dedup"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

func (a *app) backfillCommand() *cobra.Command {
	var req schedule.Request
	var all bool
	cmd := &cobra.Command{
		Use: "backfill REPO|OWNER...", Short: "Read repositories' label timelines from the provider",
		Args: func(cmd *cobra.Command, args []string) error {
			if all {
				return cobra.NoArgs(cmd, args)
			}
			return cobra.MinimumNArgs(1)(cmd, args)
		},
		Long: "Reads everything the first time, and after that what has changed. An interrupted read resumes.\n" +
			"An organisation, user or group is followed: its repositories now and later, but for forks.",
		Example: "  GITHUB_TOKEN=... labeltrail backfill acme/widgets https://gitlab.com/acme/gadgets\n  labeltrail backfill acme\n  labeltrail backfill --all",
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("days") && (req.Days < 1 || req.Days > 36500) {
				return timeline.Errorf(timeline.ErrInvalid, "--days must be from 1 to 36500")
			}
			return a.backfill(cmd.Context(), args, req)
		},
	}
	cmd.Flags().BoolVar(&req.Full, "full", false, "read every target again")
	cmd.Flags().IntVar(&req.Days, "days", 0, "read again the targets updated in this many days")
	cmd.Flags().BoolVar(&all, "all", false, "do one round of what serve does: new repositories, changes, and the full reads that are due")
	cmd.MarkFlagsMutuallyExclusive("full", "days", "all")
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
		if refs[i], err = a.settings.Hosts().ParseScope(arg); err != nil {
			return err
		}
	}
	db, err := a.migrated(ctx)
	if err != nil {
		return err
	}
	service, err := backfill.New(a.settings, db, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	results, errs := []backfillResult{}, []error{}
	keep := func(more []backfillResult, err error) { results, errs = append(results, more...), append(errs, err) }
	keep(nil, dedup.Intake{Store: db, Settings: a.settings}.Once(ctx)) // first, so that the reads confirm them
	if len(refs) == 0 {
		runs, err := service.QueueAll(ctx, console.NewProgress(os.Stderr).Wait)
		keep(nil, err)
		keep(finishRuns(ctx, service, runs))
	}
	named := service.BeginNamed(ctx, refs, req)
	for _, ref := range refs {
		if keep(backfillScope(ctx, service, named, ref, req)); ctx.Err() != nil {
			break
		}
	}
	return errors.Join(append(errs, a.printBackfill(results))...)
}

// backfillScope reads a repository, or an owner's.
func backfillScope(ctx context.Context, service *backfill.Service, named backfill.Named, ref timeline.Ref, req schedule.Request) ([]backfillResult, error) {
	var runs []schedule.OpenRun
	results, err := timeline.RepoOrOwner(ref,
		func() ([]backfillResult, error) { return backfillRepo(ctx, named, ref) },
		func() (_ []backfillResult, err error) {
			if runs, err = service.Follow(ctx, ref, req, console.NewProgress(os.Stderr).Wait); err != nil {
				return nil, fmt.Errorf("%s: %w", ref.Owner, err)
			}
			if len(runs) == 0 {
				fmt.Fprintf(os.Stderr, "%s is followed, and has no repository to read now.\n", console.Text(ref.Owner))
			}
			return nil, nil
		})
	if len(runs) == 0 {
		return results, err
	}
	return finishRuns(ctx, service, runs)
}

func backfillRepo(ctx context.Context, named backfill.Named, ref timeline.Ref) ([]backfillResult, error) {
	progress := console.NewProgress(os.Stderr)
	run, repo, err := named.Backfill(ctx, ref, backfill.Progress{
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
		result.Error, err = err.Error(), fmt.Errorf("%s: %w", ref.FullName, err)
	}
	return []backfillResult{result}, err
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

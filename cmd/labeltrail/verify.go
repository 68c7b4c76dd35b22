package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"labeltrail/internal/backfill"
	"labeltrail/internal/console"
	"labeltrail/internal/store"
	"labeltrail/internal/verify"
)

func (a *app) verifyCommand() *cobra.Command {
	var offline, repair bool
	cmd := &cobra.Command{
		Use: "verify REPO|OWNER", Short: "List each difference between the store and the provider", Args: cobra.ExactArgs(1),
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
	db, scope, repos, err := a.scope(ctx, arg)
	if err != nil {
		return err
	}
	if repair || !offline { // a read holds a lease, and a repair writes
		if err := db.DB.Server.Refusal(); err != nil {
			return err
		}
	}
	var service *backfill.Service
	if !offline {
		if service, err = backfill.New(a.settings, db, slog.New(slog.DiscardHandler)); err != nil {
			return err
		}
		if _, err := service.Source(repos[0].Repo); err != nil {
			return fmt.Errorf("%w; or use --offline", err)
		}
	}
	progress := console.NewProgress(os.Stderr)
	check := func(repo store.Repo, checked func(done, total int)) (*verify.Report, error) {
		options := verify.Options{Repair: repair, Progress: checked}
		if !offline {
			options.Visit = &backfill.Visit{Service: service, Waiting: progress.Wait}
		}
		defer progress.Clear()
		return verifyRepo(ctx, db, repo, options)
	}
	if scope.Owner == "" {
		report, err := check(repos[0], func(done, total int) { progress.Show("targets checked", done, total) })
		if report == nil {
			return err
		}
		return errors.Join(a.printVerify(*report), err)
	}
	reports, errs := []verify.Report{}, []error{}
	repos = slices.DeleteFunc(repos, func(r store.Repo) bool { return r.Tracking != store.Tracked && !offline })
	for i := 0; i < len(repos) && ctx.Err() == nil; i++ {
		progress.Show("repositories checked", i, len(repos))
		report, err := check(repos[i], func(int, int) {})
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", repos[i].FullName, err))
		}
		if report != nil && a.json {
			reports = append(reports, *report)
		} else if report != nil {
			errs = append(errs, a.printVerify(*report))
		}
	}
	if a.json {
		errs = append(errs, console.JSON(os.Stdout, reports))
	}
	return errors.Join(errs...)
}

// verifyRepo returns an error for any difference that stands, and no report if the check could not begin.
func verifyRepo(ctx context.Context, db *store.Store, repo store.Repo, options verify.Options) (*verify.Report, error) {
	report, err := verify.Repo(ctx, db, repo, options)
	switch {
	case err != nil && len(report.Differences) == 0:
		return nil, err
	case err != nil:
		err = fmt.Errorf("the check stopped early: %w", err)
	case report.Left() > 0 && options.Repair:
		err = fmt.Errorf("differences that could not be mended: %d", report.Left())
	case report.Left() > 0:
		err = errors.New("the store differs; add --repair to mend it")
	}
	return &report, err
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

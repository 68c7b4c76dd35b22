package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/console"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

func (a *app) purgeCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use: "purge REPO", Short: "Remove all that is stored of a repository, and untrack it", Args: cobra.ExactArgs(1),
		Long: "Removes a repository's history for good, and tells the change feed. What only its webhooks or a\n" +
			"mirror said cannot be read again. Without --yes it only says what would go.",
		RunE: func(cmd *cobra.Command, args []string) error { return a.purge(cmd.Context(), args[0], yes) },
	}
	cmd.Flags().BoolVar(&yes, "yes", false, "remove it")
	return a.jsonFlag(cmd)
}

type purgeResult struct {
	Repo   string `json:"repo_full_name"`
	Purged bool   `json:"purged"`
	store.Holdings
}

func (a *app) purge(ctx context.Context, arg string, yes bool) error {
	ref, err := a.settings.Hosts().ParseRef(arg)
	if err != nil {
		return err
	}
	if ref.Target.Number != 0 {
		return timeline.Errorf(timeline.ErrInvalid, "%.80q names one issue or pull request, and purge removes a whole repository: if you mean that, write %s", arg, ref.FullName)
	}
	db, err := a.open(ctx)
	if err != nil {
		return err
	}
	repo, err := db.Repo(ctx, ref.FullName)
	if err != nil {
		return err
	}
	if yes {
		if err := stopReading(ctx, db, repo.ID); err != nil {
			return err
		}
	}
	held, err := db.Holdings(ctx, repo.ID)
	if err == nil && yes {
		progress := console.NewProgress(os.Stderr)
		err = db.Purge(ctx, repo.ID, func(done int) { progress.Show("targets removed", done, held.Targets) })
		progress.Clear()
	}
	if err != nil {
		return err
	}
	return a.printPurge(purgeResult{repo.FullName, yes, held})
}

func stopReading(ctx context.Context, db *store.Store, id store.RepoID) error {
	if err := db.DB.Server.Refusal(); err != nil {
		return err
	}
	if err := schedule.New(db).Untrack(ctx, "", []store.Repo{{ID: id}}); err != nil {
		return err
	}
	return schedule.New(db).AwaitSteps(ctx)
}

func (a *app) printPurge(r purgeResult) error {
	if a.json {
		return console.JSON(os.Stdout, r)
	}
	var others string
	if r.ExternalRows > 0 {
		others = " (" + console.Count(r.ExternalRows) + " by other writers)"
	}
	what := fmt.Sprintf("issues and pull requests: %s; label actions: %s%s; labels: %s; people with a role: %s",
		console.Count(r.Targets), console.Count(r.Rows), others, console.Count(r.Labels), console.Count(r.People))
	format := "Purging %s would remove %s.\nNothing was changed. Add --yes to remove them for good.\n"
	if r.Purged {
		format = "Purged %s of %s.\nIt is untracked; `labeltrail backfill` would read it afresh.\n"
	}
	_, err := fmt.Printf(format, console.Text(r.Repo), what)
	return err
}

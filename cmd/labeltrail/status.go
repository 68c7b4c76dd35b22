package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/console"
	"labeltrail/internal/query"
	"labeltrail/internal/store"
)

func (a *app) statusCommand() *cobra.Command {
	var job int64
	cmd := &cobra.Command{
		Use: "status [REPO|OWNER]", Short: "Show the health of each repository's sync", Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("job") {
				return a.job(cmd.Context(), job)
			}
			return a.status(cmd.Context(), args)
		},
	}
	cmd.Flags().Int64Var(&job, "job", 0, "show one job, by the id that its request returned")
	return a.jsonFlag(cmd)
}

func (a *app) status(ctx context.Context, args []string) (err error) {
	var db *store.Store
	var repos []store.Repo
	if len(args) == 0 {
		db, err = a.open(ctx)
	} else {
		db, _, repos, err = a.scope(ctx, args[0])
	}
	if err != nil {
		return err
	}
	status, err := a.answers(db).StatusOf(ctx, repos)
	if err != nil {
		return err
	}
	if a.json {
		return console.JSON(os.Stdout, status)
	}
	for _, lease := range status.Leases {
		if lease.Stalled || len(lease.Waiting) > 0 {
			fmt.Fprintln(os.Stderr, console.Text(describeLease(lease)))
		}
	}
	for _, wait := range status.Waits {
		fmt.Fprintln(os.Stderr, console.Text(wait.String()+"."))
	}
	for _, w := range status.WaitingRows {
		fmt.Fprintln(os.Stderr, console.Text(fmt.Sprintf("%s rows of another writer wait to be taken in for %s. If they stay, %s.", console.Count(w.Rows), w.Repo, w.Remedy())))
	}
	if len(status.Repos) == 0 {
		fmt.Fprintln(os.Stderr, "No repository is tracked yet. Add one with `labeltrail backfill owner/name`, or send its webhooks to `labeltrail serve`.")
		return nil
	}
	table := console.NewTable(os.Stdout, "REPOSITORY", "TRACKING", "LAST GOOD READ", "PROGRESS", "PROVISIONAL", "UNCONFIRMED", "POINTS LEFT", "ROLES", "LAST ERROR")
	for _, r := range status.Repos {
		var jobs []string
		for _, run := range r.Jobs {
			jobs = append(jobs, describeRun(run))
		}
		if r.Marked > 0 {
			jobs = append(jobs, console.Count(r.Marked)+" marked")
		}
		table.Row(r.FullName, string(r.Tracking), console.Time(r.LastReadAt), strings.Join(jobs, "; "),
			console.Count(r.Provisional), console.Count(r.Unconfirmed), console.Cell(r.PointsLeft), describeRoles(r), console.Cell(r.LastError))
	}
	for _, r := range status.Repos {
		for _, part := range r.Unread {
			fmt.Fprintln(os.Stderr, console.Text(fmt.Sprintf("%s lacks %s", r.FullName, part)))
		}
		if r.RolesError != nil {
			fmt.Fprintln(os.Stderr, console.Text(fmt.Sprintf("The roles of %s could not be listed: %s", r.FullName, *r.RolesError)))
		} else if r.RolesGap != nil {
			fmt.Fprintln(os.Stderr, console.Text(fmt.Sprintf("In %s, %s", r.FullName, *r.RolesGap)))
		}
	}
	for _, account := range status.Accounts {
		if account.WaitUntil != nil {
			fmt.Fprintf(os.Stderr, "%s has told %s to wait until %s.\n", account.Host, account.Name, console.Time(account.WaitUntil))
		}
	}
	return table.Flush()
}

func describeRoles(r query.RepoStatus) string {
	switch {
	case !r.RolesKnown:
		return "unknown"
	case r.RolesError != nil:
		return "stale since " + console.Time(r.RolesListedAt)
	case r.RolesGap != nil:
		return "partly known"
	}
	return "known"
}

func describeLease(l schedule.LeaseStatus) string {
	text := fmt.Sprintf("%s is in use by %s", cmp.Or(l.Credential, "A credential"), l.Holder)
	if l.Stalled {
		text += fmt.Sprintf(", which has stopped answering and loses it after %s of that", schedule.LeaseTime)
	}
	if len(l.Waiting) > 0 {
		text += "; waiting for it: " + strings.Join(l.Waiting, ", ")
	}
	return text + "."
}

func describeRun(run schedule.Run) string {
	text := fmt.Sprintf("job %d, %s: %s, %s", run.ID, run.Kind, run.Phase, console.Count(run.Counts.Targets))
	if run.Total > 0 {
		text += " of " + console.Count(run.Total)
	}
	return text + " targets"
}

func (a *app) job(ctx context.Context, id int64) error {
	db, err := a.open(ctx)
	if err != nil {
		return err
	}
	run, repo, err := schedule.New(db).Run(ctx, id)
	if err != nil {
		return err
	}
	if a.json {
		return console.JSON(os.Stdout, run)
	}
	table := console.NewTable(os.Stdout, "REPOSITORY", "PROGRESS", "NEW", "CONFIRMED", "POINTS", "ERROR")
	table.Row(repo.FullName, describeRun(run), console.Count(run.Counts.New), console.Count(run.Counts.Confirmed), console.Count(run.Counts.Points), run.Error)
	return table.Flush()
}

package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/console"
)

func (a *app) untrackCommand() *cobra.Command {
	return &cobra.Command{
		Use: "untrack REPO|OWNER", Short: "Stop following a repository or an owner, and keep its history", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			db, scope, repos, err := a.scope(cmd.Context(), args[0])
			if err == nil {
				err = schedule.New(db).Untrack(cmd.Context(), scope.Owner, repos)
			}
			if err == nil {
				fmt.Printf("%s is untracked, and its history stays. `labeltrail backfill` tracks it again.\n", console.Text(scope.Name()))
			}
			return err
		},
	}
}

package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"labeltrail/internal/console"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

func (a *app) untrackCommand() *cobra.Command {
	return &cobra.Command{
		Use: "untrack REPO", Short: "Stop following a repository, and keep its history", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			db, scope, err := a.scope(cmd.Context(), timeline.ParseRef, args[0])
			if err == nil {
				err = db.SetTracking(cmd.Context(), scope.Repo.ID, store.Dropped)
			}
			if err == nil {
				fmt.Printf("%s is untracked, and its history stays. `labeltrail backfill` tracks it again.\n", console.Text(scope.Repo.FullName))
			}
			return err
		},
	}
}

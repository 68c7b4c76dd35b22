package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func (a *app) migrateCommand() *cobra.Command {
	return &cobra.Command{
		Use: "migrate", Short: "Bring the database's schema up to date", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			db, err := a.migrated(cmd.Context())
			if err != nil {
				return err
			}
			schema, err := db.Schema(cmd.Context())
			if err == nil {
				fmt.Printf("The schema is at version %d.\n", schema.Have)
			}
			return err
		},
	}
}

package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"labeltrail/internal/dedup"
)

func (a *app) migrateCommand() *cobra.Command {
	return &cobra.Command{
		Use: "migrate", Short: "Bring the database's schema up to date", Args: cobra.NoArgs,
		Long: "Brings the schema up to date. In a mirror's database it adopts label_events and maintainers,\nand converts no rows; see docs/dedup.md.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			db, err := a.connectToWrite(cmd.Context())
			if err != nil {
				return err
			}
			err = dedup.Adopt(cmd.Context(), db, func() {
				fmt.Fprintln(os.Stderr, dedup.Adopting+"; its rows stay as they are until `labeltrail dedup`")
			})
			if err != nil {
				return err
			}
			schema, err := db.DB.Schema(cmd.Context())
			if err == nil {
				fmt.Printf("The schema is at version %d.\n", schema.Have)
			}
			return err
		},
	}
}

package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"labeltrail/internal/console"
	"labeltrail/internal/doctor"
	"labeltrail/internal/localpg"
	"labeltrail/internal/timeline"
)

func (a *app) doctorCommand() *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use: "doctor [REPO]", Short: "Check the database, credentials, queries, webhooks and Valkey", Args: cobra.MaximumNArgs(1),
		Long: "Checks the settings against the real database, providers and Valkey, and prints the fix for\n" +
			"whatever fails. Queries are tried on REPO, or else on a tracked repository. It changes\n" +
			"nothing, and exits 1 only if something is broken.",
		RunE: func(cmd *cobra.Command, args []string) error { return a.doctor(cmd.Context(), args) },
	})
}

func (a *app) doctor(ctx context.Context, args []string) (err error) {
	var repo timeline.Ref
	if len(args) > 0 {
		if repo, err = a.settings.Hosts().ParseRef(args[0]); err != nil {
			return err
		}
	}
	if a.settings.DatabaseURL == "" && a.settings.DataDir == "" {
		if a.settings.DataDir, err = localpg.DefaultDir(); err != nil {
			return err
		}
	}
	report := doctor.Run(ctx, doctor.Options{Settings: a.settings, Repo: repo, Connect: a.connect})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if a.json {
		err = console.JSON(os.Stdout, report)
	} else {
		err = report.Print(os.Stdout)
	}
	if !report.OK {
		return errors.New("something is broken; each broken check has its fix")
	}
	return err
}

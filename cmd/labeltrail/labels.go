package main

import (
	"context"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"labeltrail/internal/console"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

func (a *app) labelsCommand() *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use: "labels REPO|TARGET", Short: "Show the present labels, and who applied them", Args: cobra.ExactArgs(1),
		Example: "  labeltrail labels acme/widgets#7\n  labeltrail labels acme/widgets",
		RunE:    func(cmd *cobra.Command, args []string) error { return a.labels(cmd.Context(), args[0]) },
	})
}

func (a *app) labels(ctx context.Context, arg string) error {
	db, scope, err := a.scope(ctx, timeline.ParseRef, arg)
	if err != nil {
		return err
	}
	labels, err := db.Labels(ctx, scope)
	if err != nil {
		return err
	}
	if a.json {
		return console.JSON(os.Stdout, struct {
			Items []store.PresentLabel `json:"items"`
		}{labels})
	}
	table := console.NewTable(os.Stdout, "TYPE", "NUMBER", "LABEL", "APPLIED BY", "ASSOCIATION", "AT", "STATE")
	for _, l := range labels {
		table.Row(string(l.TargetType), strconv.Itoa(l.TargetNumber), l.Name, console.Cell(l.ActorLogin), console.Cell(l.Association), console.Time(l.AppliedAt), string(l.State))
	}
	return table.Flush()
}

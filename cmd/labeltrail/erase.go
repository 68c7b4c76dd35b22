package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"labeltrail/internal/console"
	"labeltrail/internal/erase"
)

func (a *app) eraseCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use: "erase LOGIN", Short: "Replace one person's login and id with a stand-in, for good", Args: cobra.ExactArgs(1),
		Long: "Replaces an account's id and all its logins in every table and unsent alert, and in whatever comes\n" +
			"later. Its rows stay, and the change feed is told. Without --yes it only says what would change.\n" +
			"LOGIN may be id:123, and may follow a host: gitlab.com/bob.",
		RunE: func(cmd *cobra.Command, args []string) error { return a.erase(cmd.Context(), args[0], yes) },
	}
	cmd.Flags().BoolVar(&yes, "yes", false, "erase it")
	return a.jsonFlag(cmd)
}

func (a *app) erase(ctx context.Context, arg string, yes bool) error {
	name, err := erase.ParseName(arg)
	if err != nil {
		return err
	}
	db, err := a.open(ctx)
	if err == nil && yes {
		err = db.DB.Server.Refusal()
	}
	if err != nil {
		return err
	}
	progress := console.NewProgress(os.Stderr)
	report, err := erase.Run(ctx, db, erase.Options{
		Name: name, GitHubHost: a.settings.GitHub.Host, Write: yes,
		Progress: func(done, total int) { progress.Show("targets rewritten", done, total) },
	})
	if progress.Clear(); err != nil {
		return err
	}
	if a.json {
		return console.JSON(os.Stdout, report)
	}
	return printErase(report)
}

func printErase(r erase.Report) error {
	if len(r.Tables) == 0 {
		_, err := fmt.Printf("%s is erased already, and stands as %s.\n", console.Text(r.Account), r.StandIn)
		return err
	}
	table := console.NewTable(os.Stdout, "TABLE", "MENTIONS")
	for _, name := range slices.Sorted(maps.Keys(r.Tables)) {
		table.Row(name, console.Count(r.Tables[name]))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	who := r.Account
	if len(r.Logins) > 0 {
		who += " (" + strings.Join(r.Logins, ", ") + ")"
	}
	lines := []string{"Nothing was changed. Add --yes to replace " + who + " with a stand-in, for good."}
	if r.Erased {
		lines[0] = "Erased " + who + ". Its rows stay, under " + r.StandIn + "."
	}
	if len(r.SharedLogins) > 0 {
		lines = append(lines, "Another account has had the login "+strings.Join(r.SharedLogins, ", ")+" too. Its rows keep it, and so do any with no id.")
	}
	if len(r.Repos) > 0 {
		lines = append(lines, "Repositories keep their names: "+strings.Join(r.Repos, ", ")+". `labeltrail purge` removes one's history.")
	}
	for _, line := range lines {
		if _, err := fmt.Println(console.Text(line)); err != nil {
			return err
		}
	}
	return nil
}

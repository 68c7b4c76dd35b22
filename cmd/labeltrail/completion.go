package main

import (
	"cmp"
	"context"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"labeltrail/internal/pg"
	"labeltrail/internal/query"
	"labeltrail/internal/store"
)

// completionTimeout is how long a key press may wait for the database.
const completionTimeout = 2 * time.Second

// addCompletion completes the arguments that a command's usage calls REPO, TARGET or SCOPE.
func addCompletion(root *cobra.Command) {
	start := root.PersistentPreRunE
	root.PersistentPreRunE = func(cmd *cobra.Command, args []string) error {
		// A wrong setting must not break the shell that would be used to mend it.
		if cmd.Name() == cobra.ShellCompRequestCmd || (cmd.HasParent() && cmd.Parent().Name() == "completion") {
			return nil
		}
		return start(cmd, args)
	}
	_ = root.MarkPersistentFlagDirname("data-dir") // fails only if there is no such flag
	var walk func(*cobra.Command)
	walk = func(cmd *cobra.Command) {
		for _, sub := range cmd.Commands() {
			walk(sub)
		}
		switch {
		case cmd.ValidArgsFunction != nil || len(cmd.ValidArgs) > 0 || cmd.HasSubCommands():
		case strings.Contains(cmd.Use, "REPO") || takesTarget(cmd):
			cmd.ValidArgsFunction = completeRepo
		case !strings.Contains(cmd.Use, " "):
			cmd.ValidArgsFunction = cobra.NoFileCompletions
		}
	}
	walk(root)
}

func takesTarget(cmd *cobra.Command) bool {
	return strings.Contains(cmd.Use, "TARGET") || strings.Contains(cmd.Use, "SCOPE")
}

// completeRepo asks only a database that is named, since the private one may have to be started.
func completeRepo(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	directive := cobra.ShellCompDirectiveNoFileComp
	if takesTarget(cmd) {
		directive |= cobra.ShellCompDirectiveNoSpace // a number may follow
	}
	url := strings.TrimSpace(cmp.Or(cmd.Flag("database-url").Value.String(), os.Getenv("DATABASE_URL")))
	if url == "" || (len(args) > 0 && !strings.Contains(cmd.Use, "...")) {
		return nil, directive
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	db, err := pg.Open(ctx, url)
	if err != nil {
		return nil, directive
	}
	defer db.Close()
	names, _ := query.New(store.New(db, 0)).TrackedNames(ctx, typed) // there is nowhere to show an error
	return names, directive
}

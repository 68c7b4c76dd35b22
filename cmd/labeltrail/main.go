// Command labeltrail keeps the label history of issues and pull requests in PostgreSQL.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"labeltrail/internal/console"
	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
)

// version is set by the linker.
var version string

// heapFloor is never touched, so it takes no memory. It keeps the collector from running
// many times a second on a heap of a few megabytes, and unlike a higher GOGC it does not
// grow with the heap.
var heapFloor = make([]byte, 12<<20)

func main() {
	runtime.KeepAlive(heapFloor)
	time.Local = time.UTC // every time that we print or serve
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	// A closed pipe must be an error and not sudden death, or a private PostgreSQL is left running.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	os.Exit(run(ctx))
}

// run returns the exit code: 1 for a failure, 2 for a wrong call, 3 for an answer that is not safe to act on.
func run(ctx context.Context) int {
	a := &app{}
	cmd, err := a.root().ExecuteContextC(ctx)
	a.close()
	switch {
	case err == nil || errors.Is(err, syscall.EPIPE):
		return 0
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "labeltrail: interrupted; run the command again to go on")
		return 1
	}
	for line := range strings.SplitSeq(strings.TrimSpace(err.Error()), "\n") {
		fmt.Fprintln(os.Stderr, "labeltrail:", console.Text(strings.TrimSpace(line)))
	}
	if !a.started {
		fmt.Fprintf(os.Stderr, "See `%s --help`.\n", cmd.CommandPath())
	}
	if !a.started || errors.Is(err, timeline.ErrInvalid) {
		return 2
	}
	if errors.Is(err, query.ErrWarned) {
		return 3
	}
	return 1
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "labeltrail",
		Short: "The label history of GitHub and GitLab issues and pull requests, each action recorded once",
		Long: "labeltrail keeps the label history of GitHub and GitLab issues and pull requests in PostgreSQL,\n" +
			"with every action recorded exactly once. Try `labeltrail demo`.\n\n" +
			"Settings are environment variables; see docs/settings.md. With no DATABASE_URL, a private\nPostgreSQL is used.",
		Version: releaseVersion(), SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: a.start,
	}
	settingFlag(root.PersistentFlags(), "database-url", "DATABASE_URL", "PostgreSQL to use")
	settingFlag(root.PersistentFlags(), "data-dir", "LABELTRAIL_DATA_DIR", "where the private PostgreSQL lives")
	root.AddCommand(
		a.auditCommand(),
		a.backfillCommand(),
		a.changesCommand(),
		a.dedupCommand(),
		a.demoCommand(),
		a.doctorCommand(),
		a.eraseCommand(),
		a.exportCommand(),
		a.historyCommand(),
		a.labelsCommand(),
		a.migrateCommand(),
		a.payoutCommand(),
		a.purgeCommand(),
		a.recheckCommand(),
		a.reportCommand(),
		a.serveCommand(),
		a.statusCommand(),
		a.targetsCommand(),
		a.untrackCommand(),
		a.verifyCommand(),
		&cobra.Command{
			Use: "version", Short: "Print the version", Args: cobra.NoArgs,
			Run: func(*cobra.Command, []string) { fmt.Println("labeltrail", releaseVersion()) },
		})
	addCompletion(root)
	return root
}

// releaseVersion falls back on what `go install` records.
func releaseVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return cmp.Or(version, "dev")
}

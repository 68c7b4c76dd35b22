package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"labeltrail/internal/config"
	"labeltrail/internal/console"
	"labeltrail/internal/localpg"
	"labeltrail/internal/pg"
	"labeltrail/internal/query"
	"labeltrail/internal/store"
)

// app is what the commands share.
type app struct {
	started  bool // the command line was well formed
	settings config.Settings
	json     bool
	log      *slog.Logger // set by the commands that keep a log
	closers  []func()
}

const settingAnnotation = "setting"

// settingFlag adds a flag that stands in for an environment variable.
func settingFlag(flags *pflag.FlagSet, name, setting, usage string) {
	flags.String(name, "", usage+" ("+setting+")")
	flags.Lookup(name).Annotations = map[string][]string{settingAnnotation: {setting}}
}

func (a *app) jsonFlag(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&a.json, "json", false, "print JSON in place of a table")
	return cmd
}

func (a *app) start(cmd *cobra.Command, _ []string) (err error) {
	if err := cmd.ValidateFlagGroups(); err != nil {
		return err
	}
	a.started = true
	given := map[string]string{}
	cmd.Flags().Visit(func(f *pflag.Flag) {
		for _, setting := range f.Annotations[settingAnnotation] {
			given[setting] = f.Value.String()
		}
	})
	a.settings, err = config.Load(func(name string) string {
		if value, ok := given[name]; ok {
			return value
		}
		return os.Getenv(name)
	})
	return err
}

func (a *app) close() {
	for _, closer := range slices.Backward(a.closers) {
		closer()
	}
}

// newLog returns a structured log on stderr: text for a person, JSON for anything else.
func (a *app) newLog(level slog.Level) *slog.Logger {
	options := &slog.HandlerOptions{Level: level}
	if format := a.settings.LogFormat; format == "text" || (format == "" && console.IsTerminal(os.Stderr)) {
		return slog.New(slog.NewTextHandler(os.Stderr, options))
	}
	return slog.New(slog.NewJSONHandler(os.Stderr, options))
}

// connect opens the database, whatever its schema, and says which it is.
func (a *app) connect(ctx context.Context) (_ *store.Store, err error) {
	url, which := a.settings.DatabaseURL, ""
	if url == "" {
		if a.settings.DataDir == "" {
			if a.settings.DataDir, err = localpg.DefaultDir(); err != nil {
				return nil, err
			}
		}
		private, err := localpg.Open(ctx, a.settings.DataDir, localpg.Options{})
		if err != nil {
			return nil, err
		}
		a.closers = append(a.closers, func() {
			if err := private.Close(); err != nil {
				fmt.Fprintln(os.Stderr, "labeltrail:", err)
			}
		})
		url, which = private.URL(), "the private PostgreSQL in "+a.settings.DataDir
	}
	db, err := pg.Open(ctx, url)
	if err != nil {
		return nil, err
	}
	a.closers = append(a.closers, db.Close)
	if which == "" {
		which = db.Describe()
	}
	if a.log != nil {
		a.log.Info("database", "using", which)
	} else {
		fmt.Fprintln(os.Stderr, "database:", console.Text(which))
	}
	for _, check := range db.Server.Checks() {
		if check.Name == "encoding" && check.Problem != "" && !check.Fatal {
			a.warn(check.Problem)
		}
	}
	return store.New(db, a.settings.Window), nil
}

func (a *app) warn(text string) {
	if a.log != nil {
		a.log.Warn(text)
	} else {
		fmt.Fprintln(os.Stderr, "warning:", text)
	}
}

// connectToWrite is connect, but refuses a server that cannot keep the store.
func (a *app) connectToWrite(ctx context.Context) (*store.Store, error) {
	db, err := a.connect(ctx)
	if err != nil {
		return nil, err
	}
	return db, db.DB.Server.Refusal()
}

// migrated opens the database and brings its schema up to date.
func (a *app) migrated(ctx context.Context) (*store.Store, error) {
	db, err := a.connectToWrite(ctx)
	if err != nil {
		return nil, err
	}
	return db, db.Migrate(ctx)
}

// open opens the database for a command that changes no schema but the private one's.
func (a *app) open(ctx context.Context) (*store.Store, error) {
	if a.settings.DatabaseURL == "" {
		return a.migrated(ctx)
	}
	db, err := a.connect(ctx)
	if err != nil {
		return nil, err
	}
	schema, err := db.DB.Schema(ctx)
	if err != nil {
		return nil, err
	}
	return db, schema.Check()
}

// scope opens the database and finds the repository or owner that an argument names, and its
// repositories that labeltrail has stored.
func (a *app) scope(ctx context.Context, arg string) (*store.Store, query.Scope, []store.Repo, error) {
	ref, err := a.settings.Hosts().ParseScope(arg)
	if err != nil {
		return nil, query.Scope{}, nil, err
	}
	db, err := a.open(ctx)
	if err != nil {
		return nil, query.Scope{}, nil, err
	}
	scope, repos, err := query.New(db).Stored(ctx, ref)
	return db, scope, repos, err
}

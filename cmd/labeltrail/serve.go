package main

import (
	"context"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"labeltrail/internal/localpg"
	"labeltrail/internal/server"
	"labeltrail/internal/store"
)

func (a *app) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "serve", Short: "Take webhooks, keep the store complete, and serve the API and pages", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.serve(cmd.Context()) },
	}
	settingFlag(cmd.Flags(), "listen", "LISTEN_ADDR", "address to listen on; default 127.0.0.1:8080")
	settingFlag(cmd.Flags(), "allowed-owners", "ALLOWED_OWNERS", "accounts whose repositories are taken, with commas; default all")
	settingFlag(cmd.Flags(), "backfill-interval", "BACKFILL_INTERVAL", "time between incremental reads; default 15m")
	settingFlag(cmd.Flags(), "valkey-url", "VALKEY_URL", "Valkey or Redis to answer repeats from")
	return cmd
}

func (a *app) serve(ctx context.Context) error {
	if err := a.settings.CheckSecrets(); err != nil {
		return err
	}
	a.log = a.newLog(a.settings.LogLevel)
	db, err := a.migrated(ctx)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	var wg sync.WaitGroup
	defer wg.Wait()
	defer stop()
	if a.settings.DatabaseURL == "" {
		if err := a.settings.KeepSecrets(a.settings.DataDir, a.log); err != nil {
			return err
		}
		wg.Go(func() { a.revivePrivate(ctx, db) })
	}
	srv, err := server.Listen(a.settings, db, a.log, releaseVersion())
	if err != nil {
		return err
	}
	wg.Go(func() { srv.Monitor.Run(ctx) })
	return srv.Run(ctx)
}

// revivePrivate starts the private PostgreSQL again if it dies. Opening it does that, and
// it then runs on for as long as our first handle is open.
func (a *app) revivePrivate(ctx context.Context, db *store.Store) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(2 * time.Second):
		}
		if db.DB.Ping(ctx) == nil {
			continue
		}
		pg, err := localpg.Open(ctx, a.settings.DataDir, localpg.Options{})
		if err == nil {
			err = pg.Close()
		}
		if err != nil && ctx.Err() == nil {
			a.log.Error("the private PostgreSQL is down", "error", err)
		}
	}
}

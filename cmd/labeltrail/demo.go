package main

import (
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"labeltrail/internal/demo"
)

func (a *app) demoCommand() *cobra.Command {
	options := demo.Options{Out: os.Stdout, Progress: os.Stderr, Version: releaseVersion()}
	cmd := &cobra.Command{
		Use: "demo", Short: "Run against fake providers that lose, repeat and shuffle webhooks", Args: cobra.NoArgs,
		Long: "Runs the real server and backfill on a throwaway database, with no token and no network,\ncompares the store with what really happened, and then serves the pages.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			options.Log = a.newLog(slog.LevelError)
			if cmd.Flags().Changed("listen") || os.Getenv("LISTEN_ADDR") != "" {
				options.ListenAddr = a.settings.ListenAddr
			}
			return demo.Run(cmd.Context(), options)
		},
	}
	cmd.Flags().BoolVar(&options.Exit, "exit", false, "end after the comparison, with exit code 1 on any difference")
	cmd.Flags().StringVar(&options.Timelines, "timelines", "", "replay the recorded timelines in this file (JSON Lines) in place of made-up ones")
	cmd.Flags().Uint64Var(&options.Seed, "seed", 1, "decides the made-up history, and which webhooks go wrong")
	settingFlag(cmd.Flags(), "listen", "LISTEN_ADDR", "address to listen on; default 127.0.0.1:8080, or any free port if that is taken")
	return cmd
}

// Package demo runs the real server and backfill against fake providers, on a throwaway
// database, and compares the store with the truth.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"

	"golang.org/x/sync/errgroup"

	"labeltrail/internal/backfill"
	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/config"
	"labeltrail/internal/console"
	"labeltrail/internal/fake/audit"
	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/localpg"
	"labeltrail/internal/pg"
	"labeltrail/internal/query"
	"labeltrail/internal/server"
	"labeltrail/internal/store"
)

// Options set up a demo.
type Options struct {
	Timelines  string // a file to replay; empty for a made-up history
	Seed       uint64
	Exit       bool
	ListenAddr string // empty for the usual port, or any free one
	Version    string

	Out, Progress io.Writer
	Log           *slog.Logger
}

// Run runs the demo, and unless Exit is set serves its result until ctx ends.
func Run(ctx context.Context, o Options) (err error) {
	stage, err := newStage(o)
	defer stage.close()
	if err != nil {
		return err
	}

	dir, err := os.MkdirTemp("", "labeltrail-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	private, err := localpg.Open(ctx, dir, localpg.Options{Throwaway: true})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, private.Close()) }()
	fmt.Fprintln(o.Progress, "database: a throwaway PostgreSQL in", dir)

	// None of the user's own settings, so that no real token or database is touched.
	settings, err := config.Load(func(name string) string { return stage.settings[name] })
	if err != nil {
		return err
	}
	conn, err := pg.Open(ctx, private.URL())
	if err != nil {
		return err
	}
	defer conn.Close()
	db := store.New(conn, settings.Window)
	if stage.mirror != nil {
		fmt.Fprintln(o.Progress, "It begins as a mirror's, which dedup converts. The mirror writes on.")
		err = stage.mirror.convert(ctx, db, settings)
	} else {
		err = db.Migrate(ctx)
	}
	if err != nil {
		return err
	}
	srv, err := listen(settings, db, o)
	if err != nil {
		return err
	}
	serving, stop := context.WithCancel(ctx)
	stopped := make(chan error, 1)
	go func() { stopped <- srv.Run(serving) }()
	defer func() { stop(); err = errors.Join(err, <-stopped) }()

	report, err := play(ctx, stage, srv, db, o)
	if err != nil {
		return err
	}
	printReport(o.Out, stage, report)
	switch {
	case o.Exit && !report.OK():
		return errors.New("the store differs from the truth")
	case o.Exit:
		return nil
	case len(stage.plays) == 0:
		printTour(o.Out, stage, nil, srv.URL, dir)
		<-ctx.Done()
		return nil
	}
	stage.github.SetBehaviour(fakegithub.Behaviour{Lag: liveLag})
	live := stage.plays[0].openLive()
	printTour(o.Out, stage, live, srv.URL, dir)
	loops, ctx := errgroup.WithContext(ctx)
	loops.Go(func() error { return stage.plays[0].keepLive(ctx, live) })
	loops.Go(func() error { return stage.mirror.keepWriting(ctx) })
	return loops.Wait()
}

func listen(settings config.Settings, db *store.Store, o Options) (*server.Server, error) {
	if o.ListenAddr != "" {
		settings.ListenAddr = o.ListenAddr
	} else if !o.Exit {
		if srv, err := server.Listen(settings, db, o.Log, o.Version); err == nil {
			return srv, nil
		}
	}
	if o.ListenAddr == "" {
		settings.ListenAddr = "127.0.0.1:0"
	}
	return server.Listen(settings, db, o.Log, o.Version)
}

// play lets the history happen, with the server reading it meanwhile, and ends with one
// backfill that covers every webhook.
func play(ctx context.Context, stage *stage, srv *server.Server, db *store.Store, o Options) (result outcome, err error) {
	progress := console.NewProgress(o.Progress)
	defer progress.Clear()
	progress.Say("Sending webhooks: some lost, some repeated, some late, all shuffled.")
	for _, h := range stage.hosts {
		h.courier.SetURLs(srv.URL + h.hookPath)
	}
	for _, script := range stage.plays {
		if err := script.play(ctx); err != nil {
			return result, err
		}
	}
	if stage.mirror != nil {
		if err := stage.mirror.writeOn(ctx); err != nil {
			return result, err
		}
	}
	for _, h := range stage.hosts {
		if err := catchUp(ctx, srv, progress, h, h.repos()...); err != nil {
			return result, err
		}
	}
	if len(stage.plays) > 0 {
		first := stage.plays[0]
		first.promote()
		if err := catchUp(ctx, srv, progress, first.host, first.repo); err != nil {
			return result, err
		}
	}
	var truths []forge.Truth
	for _, h := range stage.hosts {
		truths = append(truths, h.truth())
	}
	if result.Report, err = audit.Compare(ctx, db.DB.Pool, truths...); err != nil {
		return result, err
	}
	status, err := query.New(db).Status(ctx, 0)
	for _, repo := range status.Repos {
		result.unconfirmed += int(repo.Unconfirmed)
	}
	return result, err
}

// catchUp sends a host's webhooks that are still on their way, and then reads repositories.
func catchUp(ctx context.Context, srv *server.Server, progress *console.Progress, h *host, repos ...*forge.Repo) error {
	if err := h.courier.Flush(ctx); err != nil {
		return err
	}
	for _, repo := range repos {
		if err := read(ctx, srv, repo, progress); err != nil {
			return err
		}
	}
	return nil
}

func read(ctx context.Context, srv *server.Server, repo *forge.Repo, progress *console.Progress) error {
	progress.Say("Reading the timelines of " + repo.FullName() + ".")
	ref, err := srv.Backfill.Hosts.ParseRef(repo.FullName())
	if err != nil {
		return err
	}
	_, _, err = srv.Backfill.Backfill(ctx, ref, schedule.Request{Full: true}, backfill.Progress{
		Waiting: progress.Wait,
		Stepped: func(run schedule.Run) {
			if run.Counts.Targets > 0 && run.Total > 500 {
				progress.Show("targets read", run.Counts.Targets, run.Total)
			}
		},
	})
	return err
}

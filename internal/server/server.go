// Package server puts the webhooks, the API, the pages and the jobs together.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"labeltrail/internal/access"
	"labeltrail/internal/api"
	"labeltrail/internal/backfill"
	"labeltrail/internal/config"
	"labeltrail/internal/dedup"
	"labeltrail/internal/doctor"
	"labeltrail/internal/httperr"
	"labeltrail/internal/jobs"
	"labeltrail/internal/live"
	"labeltrail/internal/metrics"
	"labeltrail/internal/notify"
	"labeltrail/internal/provider"
	"labeltrail/internal/query"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
	"labeltrail/internal/web"
)

// drainTimeout is how long requests in flight get to finish.
const drainTimeout = 25 * time.Second

// Server is a listening labeltrail.
type Server struct {
	URL      string
	Backfill *backfill.Service
	// Monitor is for the caller to run: the demo does not, since its providers' clocks are staged.
	Monitor *doctor.Monitor

	listener net.Listener
	http     *http.Server
	receiver *live.Receiver
	jobs     *jobs.Runner
	notifier *notify.Notifier
	intake   dedup.Intake
	webhooks *doctor.WebhookLog
	closing  context.CancelFunc
	log      *slog.Logger
}

// Listen binds the address. Requests wait until Run.
func Listen(s config.Settings, db *store.Store, log *slog.Logger, version string) (*Server, error) {
	hub, lab, err := s.Webhooks()
	if err != nil {
		return nil, err
	}
	alerts, err := notify.ParseSettings(s.Alerts)
	if err != nil {
		return nil, err
	}
	srv := &Server{log: log, jobs: jobs.New(db.DB, log), intake: dedup.Intake{Store: db, Settings: s}}
	if srv.Backfill, err = backfill.New(s, db, log); err != nil {
		return nil, err
	}
	srv.Backfill.Register(srv.jobs)
	registerRederive(srv.jobs, db)
	var gate *live.Gate
	if s.ValkeyURL != "" {
		if gate, err = live.NewGate(s.ValkeyURL, db, log); err != nil {
			return nil, err
		}
	}
	answers := query.New(db)
	answers.ReadInterval = s.Interval
	srv.notifier = &notify.Notifier{Settings: alerts, Store: db, Answers: answers, Hosts: s.Hosts(), Log: log}
	meter := metrics.New(answers, gate.State)
	srv.Monitor, srv.webhooks = doctor.NewMonitor(srv.Backfill, s), doctor.NewWebhookLog(db.DB, log)
	observe := func(platform timeline.Platform, outcome string, took time.Duration) {
		meter.Delivery(platform, outcome, took)
		srv.webhooks.Count(platform, outcome)
	}
	srv.receiver = live.New(live.Config{Store: db, Gate: gate, AllowedOwners: s.Owners, ClaimTTL: s.ClaimTTL, Log: log, Observe: observe})

	mux := http.NewServeMux()
	for path, hook := range map[string]provider.Webhook{"github": hub, "github-app": hub, "gitlab": lab} {
		mux.Handle("POST /webhooks/"+path, srv.receiver.Handler(hook))
		mux.HandleFunc("/webhooks/"+path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Allow", http.MethodPost)
			httperr.Write(w, http.StatusMethodNotAllowed, "this is the address to give the provider, which sends POST requests to it")
		})
	}
	var open context.Context
	open, srv.closing = context.WithCancel(context.Background())
	guard := access.Guard{Policy: s.Access, DB: db.DB}
	rest := api.New(api.Config{
		Store: db, Answers: answers, Hosts: s.Hosts(), Backfill: srv.Backfill, Access: guard, PublicURL: s.PublicURL.String(), Zone: s.Zone,
		Metrics: meter.Handler(), GateState: gate.State, Open: open, Version: version, Log: log,
	})
	// Webhooks have limits of their own, and health must answer whatever the callers do.
	admit := guard.Admit(web.AsksNothing)
	mux.Handle(api.HealthPath, rest)
	for _, path := range []string{"/api/", "/metrics", "/openapi.json"} {
		mux.Handle(path, admit(rest))
	}
	mux.Handle("/", admit(web.New(web.Config{
		Answers: answers, Access: guard, Hosts: s.Hosts(), GitHubHost: s.GitHub.Host, PublicURL: s.PublicURL,
		Zone: s.Zone, CanRead: srv.Backfill.CanRead, FailedChecks: srv.Monitor.FailedChecks, Version: version, Log: log,
	})))

	srv.http = &http.Server{
		Handler: underPath(s.PublicURL.Path, mux), ReadHeaderTimeout: 5 * time.Second, ReadTimeout: 15 * time.Second, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 32 << 10, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	if srv.listener, err = net.Listen("tcp", s.ListenAddr); err != nil {
		return nil, fmt.Errorf("%w: choose another address with --listen or LISTEN_ADDR", err)
	}
	srv.URL = "http://" + srv.listener.Addr().String()
	return srv, nil
}

// Run serves until ctx ends, and then finishes the requests in flight.
func (s *Server) Run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if s.notifier.URL != "" {
		if err := s.notifier.TurnOn(ctx); err != nil {
			return fmt.Errorf("turn alerts on: %w", err)
		}
	}
	// What deliveries lean on runs until the last request has been answered.
	afterDrain, drained := context.WithCancel(context.WithoutCancel(ctx))
	var wg sync.WaitGroup
	wg.Go(func() { s.receiver.Run(afterDrain) })
	wg.Go(func() { s.webhooks.Run(afterDrain) })
	wg.Go(func() { s.notifier.Run(ctx) })
	if gate := s.receiver.Gate; gate != nil {
		wg.Go(func() { gate.Run(afterDrain) })
	}
	var jobsErr, serveErr error
	wg.Go(func() { jobsErr = s.jobs.Run(ctx); stop() })
	wg.Go(func() { s.Backfill.Dispatch(ctx, s.jobs) })
	wg.Go(func() { s.Backfill.WatchOwners(ctx) })
	wg.Go(func() { s.intake.Run(ctx, s.log) })
	if len(s.Backfill.Sources) == 0 {
		s.log.Warn("no credentials: webhooks are stored, but cannot be confirmed; set GITHUB_TOKEN, GITHUB_APP_ID or GITLAB_TOKEN")
	}
	wg.Go(func() { serveErr = s.http.Serve(s.listener); stop() })
	s.log.Info("listening", "url", s.URL)

	<-ctx.Done()
	s.log.Info("stopping")
	s.closing()
	limit, cancel := context.WithTimeout(afterDrain, drainTimeout)
	defer cancel()
	if s.http.Shutdown(limit) != nil {
		s.log.Warn("requests were cut off", "after", drainTimeout)
		_ = s.http.Close()
	}
	drained()
	wg.Wait()
	if errors.Is(serveErr, http.ErrServerClosed) {
		serveErr = nil
	}
	return errors.Join(serveErr, jobsErr)
}

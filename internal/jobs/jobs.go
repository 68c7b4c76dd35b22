// Package jobs runs background work on River, for any package that has some.
//
// River's leader deletes and rescues every job in the tables that it is given, and only
// the leader's periodic jobs run. So our jobs have a schema to themselves (see
// pg.JobSchema), and every replica must register the same periodic jobs, whatever its
// settings. A replica that cannot do a kind of job leaves that job's queue to the others.
package jobs

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivertype"

	"labeltrail/internal/pg"
)

// Queue is for the jobs that any replica can do.
const Queue = "labeltrail"

// Client inserts jobs.
type Client = river.Client[pgx.Tx]

// Runner is a replica's River client. Register its workers, queues and periodic jobs, and
// then Run it. It always works Queue.
type Runner struct {
	db      *pg.DB
	log     *slog.Logger
	config  river.Config
	client  *Client
	started chan struct{}
}

// New returns a runner with no jobs.
func New(db *pg.DB, log *slog.Logger) *Runner {
	return &Runner{db: db, log: log, started: make(chan struct{}), config: river.Config{
		Workers: river.NewWorkers(), Queues: map[string]river.QueueConfig{Queue: {MaxWorkers: 2}},
		FetchCooldown: 20 * time.Millisecond, FetchOnlyKnownKinds: true,
		RescueStuckJobsAfter:        time.Minute, // or after the job's own timeout, if that is longer
		CompletedJobRetentionPeriod: time.Minute, DiscardedJobRetentionPeriod: 24 * time.Hour,
		Logger: slog.New(warnings{log.Handler()}),
	}}
}

// Handle registers the worker for a kind of job. A job that a dead replica left running
// is rescued once its timeout has passed.
func Handle[T river.JobArgs](r *Runner, timeout time.Duration, work func(context.Context, *river.Job[T]) error) {
	river.AddWorker(r.config.Workers, &worker[T]{timeout: timeout, work: work})
}

type worker[T river.JobArgs] struct {
	river.WorkerDefaults[T]
	timeout time.Duration
	work    func(context.Context, *river.Job[T]) error
}

func (w *worker[T]) Timeout(*river.Job[T]) time.Duration               { return w.timeout }
func (w *worker[T]) Work(ctx context.Context, job *river.Job[T]) error { return w.work(ctx, job) }

// WorkQueue has this replica take the jobs of a queue, so many at a time.
func (r *Runner) WorkQueue(name string, workers int) {
	r.config.Queues[name] = river.QueueConfig{MaxWorkers: workers}
}

// Every inserts a job when a replica becomes the leader, and then once each period (of at
// least a second), unless the last one is unfinished.
func (r *Runner) Every(period time.Duration, queue string, args river.JobArgs) {
	r.config.PeriodicJobs = append(r.config.PeriodicJobs, river.NewPeriodicJob(river.PeriodicInterval(period),
		func() (river.JobArgs, *river.InsertOpts) {
			return args, &river.InsertOpts{Queue: queue, MaxAttempts: 1, UniqueOpts: river.UniqueOpts{ByArgs: true, ByState: Unfinished}}
		}, &river.PeriodicJobOpts{RunOnStart: true}))
}

// Unfinished is the states in which a unique job keeps its twin out.
var Unfinished = []rivertype.JobState{
	rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRetryable, rivertype.JobStateRunning, rivertype.JobStateScheduled,
}

// Client waits until Run has started the client. In a job, river.ClientFromContext serves too.
func (r *Runner) Client(ctx context.Context) (*Client, error) {
	select {
	case <-r.started:
		return r.client, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Run works jobs until ctx ends, which cancels those that are running. It tries to start
// until PostgreSQL refuses, since River reports some passing faults with errors of no type.
func (r *Runner) Run(ctx context.Context) error {
	var reported string
	for {
		err := r.start(ctx)
		switch {
		case err == nil:
			close(r.started)
			<-r.client.Stopped()
			return nil
		case ctx.Err() != nil: // we are stopping, so it is no fault
		case pg.Refused(err):
			return fmt.Errorf("start jobs: %w", err)
		case err.Error() != reported:
			reported = err.Error()
			r.log.Warn("the jobs did not start; trying again", "error", err)
		}
		select {
		case <-time.After(time.Second / 2):
		case <-ctx.Done():
			return nil
		}
	}
}

func (r *Runner) start(ctx context.Context) error {
	schema, err := r.db.JobSchema(ctx)
	if err != nil {
		return err
	}
	config := r.config
	config.Schema = schema
	if r.client, err = river.NewClient(riverpgxv5.New(r.db.Pool), &config); err != nil {
		return err
	}
	return r.client.Start(ctx)
}

// warnings passes on only what River has to warn of.
type warnings struct{ slog.Handler }

func (w warnings) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && w.Handler.Enabled(ctx, level)
}

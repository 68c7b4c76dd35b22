package backfill

import (
	"context"
	"fmt"
	"hash/crc32"
	"log/slog"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/pg"
	"labeltrail/internal/provider"
)

const (
	workers = 4
	tick    = 500 * time.Millisecond
	// turnLength is how long one credential keeps a worker while others may want it.
	turnLength = 10 * time.Second
	// turnLease is how long after a job's last sign of life another may be queued, which
	// is how soon a dead replica's work is taken over.
	turnLease  = 8 * time.Second
	jobTimeout = 15 * time.Minute
)

// turnArgs is a River job: do what is due for one credential. What is due, and how far
// it has come, is in our own tables, so a job that is lost or doubled does no harm.
type turnArgs struct{ provider.Account }

func (turnArgs) Kind() string { return "labeltrail_turn" }

// Serve keeps the store complete until ctx ends. Any number of replicas may run it.
func (s *Service) Serve(ctx context.Context) error {
	work := river.NewWorkers()
	river.AddWorker(work, river.WorkFunc(func(ctx context.Context, job *river.Job[turnArgs]) error {
		return s.takeTurn(ctx, job.Args.Account)
	}))
	river.AddWorker(work, river.WorkFunc(func(ctx context.Context, job *river.Job[redeliverArgs]) error {
		return s.redeliver(ctx, job.Args.Account)
	}))
	queues := map[string]river.QueueConfig{}
	for _, src := range s.Sources {
		queues[queueOf(src)] = river.QueueConfig{MaxWorkers: max(1, workers/len(s.Sources))}
	}
	client, err := river.NewClient(riverpgxv5.New(s.Store.DB.Pool), &river.Config{
		Queues: queues, Workers: work, MaxAttempts: 1, JobTimeout: jobTimeout, RescueStuckJobsAfter: jobTimeout + time.Minute,
		FetchCooldown: 20 * time.Millisecond, CompletedJobRetentionPeriod: time.Hour, DiscardedJobRetentionPeriod: 24 * time.Hour,
		Logger: slog.New(warnings{s.Log.Handler()}),
	})
	if err != nil {
		return fmt.Errorf("set up jobs: %w", err)
	}
	if err := s.start(ctx, client); err != nil {
		return fmt.Errorf("start jobs: %w", err)
	}
	defer func() { <-client.Stopped() }() // ending ctx cancels the jobs; each resumes from its last step

	var pruned, scanned time.Time
	for sleep(ctx, tick) == nil {
		for _, src := range s.Sources {
			s.report(ctx, s.queueDue(ctx, client, src))
		}
		if time.Since(scanned) >= s.redeliverEvery() {
			scanned = time.Now()
			s.report(ctx, s.scheduleRedelivery(ctx, client))
		}
		if time.Since(pruned) >= time.Hour {
			pruned = time.Now()
			s.report(ctx, s.Schedule.Prune(ctx))
		}
	}
	return nil
}

// start outlasts an outage of the database, as the jobs do once they run.
func (s *Service) start(ctx context.Context, client *river.Client[pgx.Tx]) error {
	for {
		err := s.Schedule.ShortenWaits(ctx, s.Interval)
		if err == nil {
			err = client.Start(ctx)
		}
		if err == nil || !pg.Unavailable(err) {
			return err
		}
		if err := sleep(ctx, tick); err != nil {
			return err
		}
	}
}

func (s *Service) report(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil && !pg.Unavailable(err) {
		s.Log.Error("schedule reads", "error", err)
	}
}

// queueOf names a queue that only the replicas with the same credential work on.
func queueOf(src provider.Source) string {
	return fmt.Sprintf("labeltrail_%08x", crc32.ChecksumIEEE([]byte(src.Host()+src.Account(0).Fingerprint)))
}

// queueDue queues a job for each of a source's credentials that has work and may do it.
// One that must wait gets none, so a wait holds no worker.
func (s *Service) queueDue(ctx context.Context, client *river.Client[pgx.Tx], src provider.Source) error {
	if err := s.Schedule.StartDueRuns(ctx, src.Host(), s.Interval, s.FullInterval); err != nil {
		return err
	}
	due, err := s.Schedule.DueWork(ctx, src.Host())
	if err != nil {
		return err
	}
	urgency := map[provider.Account]schedule.Priority{}
	for _, work := range due {
		account := src.Account(work.Installation)
		if known, ok := urgency[account]; !ok || work.Priority < known {
			urgency[account] = work.Priority
		}
	}
	for account, priority := range urgency {
		wait, err := s.wait(ctx, account, priority)
		if err != nil {
			return err
		}
		if wait > 0 {
			continue
		}
		reserved, err := s.Schedule.ReserveTurn(ctx, account, turnLease)
		if err == nil && reserved {
			_, err = client.Insert(ctx, turnArgs{account}, &river.InsertOpts{Queue: queueOf(src), Priority: 1 + int(priority)})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) sourceOf(account provider.Account) provider.Source {
	if i := slices.IndexFunc(s.Sources, func(src provider.Source) bool { return src.Account(account.Installation) == account }); i >= 0 {
		return s.Sources[i]
	}
	return nil
}

// takeTurn alternates between confirming deliveries and advancing runs, each time for
// the repository that has waited longest, so none can starve another.
func (s *Service) takeTurn(ctx context.Context, account provider.Account) error {
	src := s.sourceOf(account)
	if src == nil {
		return fmt.Errorf("this replica has no credential %s for %s", account.Fingerprint, account.Host)
	}
	for start, busy := time.Now(), true; busy && time.Since(start) < turnLength; {
		ran, err := s.Schedule.WithAccount(ctx, account, false, func() error {
			if err := s.Schedule.ExtendTurn(ctx, account, turnLease); err != nil {
				return err
			}
			confirmed, err := s.confirmNext(ctx, src, account)
			if err != nil {
				return err
			}
			advanced, err := s.advanceNext(ctx, src, account)
			busy = confirmed || advanced
			return err
		})
		if err != nil {
			return err
		}
		busy = busy && ran
	}
	return s.Schedule.ExtendTurn(ctx, account, 0)
}

func (s *Service) confirmNext(ctx context.Context, src provider.Source, account provider.Account) (bool, error) {
	if wait, err := s.wait(ctx, account, schedule.Confirming); err != nil || wait > 0 {
		return false, err
	}
	repo, found, err := s.Schedule.NextMarked(ctx, account)
	if !found {
		return false, err
	}
	_, err = s.do(ctx, src, repo, func(st *step) error {
		_, err := st.readMarked(ctx, time.Time{}, nil)
		return err
	})
	return true, err
}

func (s *Service) advanceNext(ctx context.Context, src provider.Source, account provider.Account) (bool, error) {
	for _, lowest := range []schedule.Priority{schedule.Background, schedule.Requested} {
		wait, err := s.wait(ctx, account, lowest)
		if err != nil {
			return false, err
		}
		if wait > 0 {
			continue
		}
		id, err := s.Schedule.NextRun(ctx, account, lowest)
		if id == 0 {
			return false, err
		}
		_, err = s.advance(ctx, src, account, id)
		return true, err
	}
	return false, nil
}

// warnings passes on only what River has to warn of.
type warnings struct{ slog.Handler }

func (w warnings) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && w.Handler.Enabled(ctx, level)
}

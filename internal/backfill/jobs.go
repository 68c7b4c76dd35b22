package backfill

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/jobs"
	"labeltrail/internal/pg"
	"labeltrail/internal/provider"
)

const (
	workers = 4
	// dispatchEvery is how often a replica looks for work that has come due.
	dispatchEvery = 500 * time.Millisecond
	// turnLength is the period in which a credential has one job. It bounds how long one
	// credential keeps a worker, and how long a dead replica's job keeps the next one out.
	turnLength  = 10 * time.Second
	turnTimeout = 15 * time.Minute
)

// turnArgs is a job: do what is due for one credential, until this period ends.
type turnArgs struct{ provider.Account }

func (turnArgs) Kind() string { return "labeltrail_turn" }

// pruneArgs is a periodic job: forget old runs and deliveries.
type pruneArgs struct{}

func (pruneArgs) Kind() string { return "labeltrail_prune" }

// Register adds the service's jobs to a runner. They need Dispatch to be running too.
func (s *Service) Register(runner *jobs.Runner) {
	jobs.Handle(runner, turnTimeout, func(ctx context.Context, job *river.Job[turnArgs]) error {
		return s.takeTurn(ctx, job.Args.Account)
	})
	jobs.Handle(runner, time.Minute, func(ctx context.Context, _ *river.Job[pruneArgs]) error { return s.Schedule.Prune(ctx) })
	jobs.Handle(runner, redeliverTimeout, s.redeliver)
	runner.Every(time.Hour, jobs.Queue, pruneArgs{})
	runner.Every(s.redeliverEvery(), redeliverQueue, redeliverArgs{})
	for _, src := range s.Sources {
		runner.WorkQueue(queueOf(src), max(1, workers/len(s.Sources)))
	}
	if src, _ := s.redeliverer(); src != nil {
		runner.WorkQueue(redeliverQueue, 1)
	}
}

// queueOf names a queue that only the replicas with the same credential work on.
func queueOf(src provider.Source) string {
	return fmt.Sprintf("%s_%08x", jobs.Queue, crc32.ChecksumIEEE([]byte(src.Host()+src.Account(0).Fingerprint)))
}

// Dispatch queues a turn for each credential that has work, until ctx ends.
func (s *Service) Dispatch(ctx context.Context, runner *jobs.Runner) {
	client, err := runner.Client(ctx)
	if err != nil || len(s.Sources) == 0 {
		return
	}
	shortened := false
	for ; ctx.Err() == nil; _ = sleep(ctx, dispatchEvery) {
		if !shortened {
			shortened = s.Schedule.ShortenWaits(ctx, s.Interval) == nil
		}
		for _, src := range s.Sources {
			if err := s.queueTurns(ctx, client, src); err != nil && ctx.Err() == nil && !pg.Unavailable(err) {
				s.Log.Error("schedule reads", "error", err)
			}
		}
	}
}

// queueTurns queues a turn for each of a source's credentials that has work and may do
// it. One that must rest gets none: a snoozed turn would keep out a more urgent one.
func (s *Service) queueTurns(ctx context.Context, client *jobs.Client, src provider.Source) error {
	ctx, cancel := context.WithTimeout(ctx, turnLength) // a suspended replica may be inserting the same job
	defer cancel()
	if err := s.Schedule.StartDueRuns(ctx, src.Host(), s.Interval, s.FullInterval); err != nil {
		return err
	}
	due, err := s.Schedule.DueWork(ctx, src.Host())
	if err != nil {
		return err
	}
	urgency := map[provider.Account]schedule.Priority{}
	for _, work := range due {
		account := src.Account(work.CredentialKey)
		if known, ok := urgency[account]; !ok || work.Priority < known {
			urgency[account] = work.Priority
		}
	}
	var turns []river.InsertManyParams
	for account, priority := range urgency {
		if rest, err := s.rest(ctx, account, priority); err != nil {
			return err
		} else if rest == 0 {
			turns = append(turns, river.InsertManyParams{Args: turnArgs{account}, InsertOpts: &river.InsertOpts{
				Queue: queueOf(src), Priority: 1 + int(priority), MaxAttempts: 1,
				UniqueOpts: river.UniqueOpts{ByArgs: true, ByPeriod: turnLength, ByState: jobs.Unfinished},
			}})
		}
	}
	if len(turns) > 0 {
		_, err = client.InsertMany(ctx, turns)
	}
	return err
}

// takeTurn alternates between confirming deliveries, listing roles and advancing runs, each time for
// the repository that has waited longest, so none can starve another.
func (s *Service) takeTurn(ctx context.Context, account provider.Account) error {
	i := slices.IndexFunc(s.Sources, func(src provider.Source) bool { return src.Account(account.CredentialKey) == account })
	if i < 0 {
		return fmt.Errorf("this replica has no credential %s for %s", account.Fingerprint, account.Host)
	}
	end := time.Now().Truncate(turnLength).Add(turnLength)
	for worked := true; worked; worked = worked && time.Now().Before(end) {
		err := s.withCredential(ctx, s.Sources[i], account, func(ctx context.Context, c *heldCredential) error {
			confirmed, err := c.confirmNext(ctx)
			if err != nil {
				return err
			}
			listed, err := c.listRolesNext(ctx)
			if err != nil {
				return err
			}
			advanced, err := c.listNextBatch(ctx)
			if !advanced && err == nil {
				advanced, err = c.advanceNext(ctx)
			}
			worked = listed || confirmed || advanced
			return err
		})
		if leaseTaken(err) {
			return nil // the worker goes to other credentials, and Dispatch queues another turn
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (c *heldCredential) confirmNext(ctx context.Context) (worked bool, err error) {
	if rest, err := c.rest(ctx, c.account, schedule.Confirming); err != nil || rest > 0 {
		return false, err
	}
	repo, found, err := c.Schedule.NextMarked(ctx, c.account)
	if !found {
		return false, err
	}
	_, err = c.runStep(ctx, repo, func(a *readAttempt) error {
		_, err := a.readMarked(ctx, time.Time{}, nil)
		return err
	})
	return true, err
}

func (c *heldCredential) advanceNext(ctx context.Context) (worked bool, err error) {
	for _, lowest := range []schedule.Priority{schedule.Background, schedule.Requested} {
		rest, err := c.rest(ctx, c.account, lowest)
		if err != nil {
			return false, err
		}
		if rest > 0 {
			continue
		}
		id, err := c.Schedule.NextRun(ctx, c.account, lowest)
		if id == 0 {
			return false, err
		}
		_, err = c.advanceRun(ctx, id)
		return true, err
	}
	return false, nil
}

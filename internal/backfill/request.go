package backfill

import (
	"cmp"
	"context"
	"errors"
	"time"

	"golang.org/x/sync/semaphore"

	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/provider"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// Request tracks a repository and returns the run that will read it. It asks the provider
// which repository has the name today, since that may no longer be the one stored under it.
// If it cannot ask, the stored one is read.
func (s *Service) Request(ctx context.Context, ref timeline.Ref, req schedule.Request) (schedule.Run, store.Repo, error) {
	return s.request(ctx, ref, req, func(time.Duration, error) {})
}

func (s *Service) request(ctx context.Context, ref timeline.Ref, req schedule.Request, waiting Waiting) (schedule.Run, store.Repo, error) {
	named := ref.Repo()
	if src, err := s.Source(named); err == nil {
		if named.Host = src.Host(); !s.Owners.Allow(named.Owner()) {
			return schedule.Run{}, store.Repo{}, notAllowed(named)
		}
	}
	stored, storedErr := s.Store.Repo(ctx, ref.FullName)
	if storedErr != nil && !errors.Is(storedErr, timeline.ErrNotFound) {
		return schedule.Run{}, stored, storedErr
	}
	if storedErr == nil {
		// A repeated request joins the open run, and costs nothing.
		if open, err := s.Schedule.HasOpenRun(ctx, stored.ID); err != nil {
			return schedule.Run{}, stored, err
		} else if open {
			run, err := s.Schedule.RequestRun(ctx, stored.ID, req, s.Interval)
			return run, stored, err
		}
	}
	named.CredentialKey = stored.CredentialKey
	run, repo, err := s.resolve(ctx, named, req, waiting)
	if err != nil && storedErr == nil && ctx.Err() == nil {
		repo = stored
		run, err = s.Schedule.RequestRun(ctx, stored.ID, req, s.Interval)
	}
	return run, repo, err
}

// resolveTimeout bounds the wait for the credential and the provider's answer. It outlasts
// the lease of a suspended process.
const resolveTimeout = schedule.LeaseTime + 10*time.Second

// resolving bounds the requests that hold or await a lease. Each needs a second connection
// for its work, so a pool full of them would never move.
var resolving = semaphore.NewWeighted(2)

func (s *Service) resolve(ctx context.Context, named timeline.Repo, req schedule.Request, waiting Waiting) (run schedule.Run, repo store.Repo, err error) {
	ctx, cancel := context.WithTimeout(ctx, resolveTimeout)
	defer cancel()
	if err := resolving.Acquire(ctx, 1); err != nil {
		return run, repo, err
	}
	defer resolving.Release(1)
	start := func(ctx context.Context, reader provider.Reader) error {
		found, err := s.catalogue(ctx, reader, named.FullName)
		if err != nil {
			return err
		}
		repo = found.stored
		if run, err = s.Schedule.RequestRun(ctx, repo.ID, req, s.Interval); err != nil || run.Phase != schedule.Queued {
			return err
		}
		if err := s.begin(ctx, &run, found, reader.Usage().Points); !errors.Is(err, schedule.ErrRunMoved) {
			return err
		}
		return nil
	}
	for {
		if err = s.withReader(ctx, named, s.Schedule.NoteUsage, start); !leaseTaken(err) {
			return run, repo, err
		}
		waiting(0, err)
	}
}

// Progress is told how a command's read goes.
type Progress struct {
	Stepped func(schedule.Run)
	Waiting Waiting
}

// Backfill reads a repository here and now, beside any server that works on it too.
// It returns the finished run, with the counts of all that it took.
func (s *Service) Backfill(ctx context.Context, ref timeline.Ref, req schedule.Request, progress Progress) (schedule.Run, store.Repo, error) {
	if _, err := s.Source(ref.Repo()); err != nil {
		return schedule.Run{}, store.Repo{}, err
	}
	asked, err := s.Store.DB.Now(ctx)
	if err != nil {
		return schedule.Run{}, store.Repo{}, err
	}
	var earlier store.Counts
	for {
		var run schedule.Run
		var repo store.Repo
		err := retry(ctx, progress.Waiting, func() (err error) {
			run, repo, err = s.request(ctx, ref, req, progress.Waiting)
			return err
		})
		if err == nil {
			run, repo, err = s.drive(ctx, run.ID, progress)
		}
		run.Counts.Add(earlier)
		if err != nil {
			return run, repo, err
		}
		if !run.StartedAt.Before(asked) {
			return run, repo, s.Store.RelabelAll(ctx, time.Hour)
		}
		// That run was resumed, so it passed some targets before we asked. Catch up on them.
		earlier, req = run.Counts, schedule.Request{}
	}
}

// drive takes a run's steps until it ends.
func (s *Service) drive(ctx context.Context, id int64, progress Progress) (schedule.Run, store.Repo, error) {
	for {
		run, repo, err := s.Schedule.Run(ctx, id)
		if err != nil || run.Phase == schedule.Done {
			return run, repo, err
		}
		if run.Phase == schedule.Failed {
			return run, repo, errors.New(run.Error)
		}
		src, err := s.Source(repo.Repo)
		if err != nil {
			return run, repo, err
		}
		var wait time.Duration
		err = s.withCredential(ctx, src, src.Account(repo.CredentialKey), func(ctx context.Context, c *heldCredential) error {
			pace, err := s.Schedule.Pace(ctx, repo.ID)
			if err != nil {
				return err
			}
			if wait, err = s.rest(ctx, c.account, schedule.Requested); err != nil {
				return err
			}
			if wait = max(wait, pace.Wait); wait > 0 {
				return nil
			}
			back, err := c.advanceRun(ctx, id)
			if back.cause != nil && hopeless(back.cause, back.failures) {
				return back.cause
			}
			return err
		})
		switch {
		case leaseTaken(err):
			progress.Waiting(0, err)
		case err != nil:
			return run, repo, err
		case wait >= time.Second:
			progress.Waiting(wait, errors.New(cmp.Or(run.Error, "the rate limit is down to its reserve")))
		}
		progress.Stepped(run)
		if err := sleep(ctx, wait); err != nil {
			return run, repo, err
		}
	}
}

package backfill

import (
	"context"
	"errors"
	"time"

	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/provider"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// Request tracks a repository and returns the run that will read it. It asks the provider
// which repository has the name today, since that may no longer be the one stored under it.
// If it cannot ask, the stored one is read.
func (s *Service) Request(ctx context.Context, ref timeline.Ref, req schedule.Request) (schedule.Run, store.Repo, error) {
	named := timeline.Repo{Platform: ref.Platform, FullName: ref.FullName}
	if src, err := s.Source(named); err == nil {
		if named.Host = src.Host(); !s.Owners.Allow(named.Owner()) {
			return schedule.Run{}, store.Repo{}, timeline.Errorf(timeline.ErrInvalid, "the owner %q is not in ALLOWED_OWNERS: add it first", named.Owner())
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
	named.Installation = stored.Installation
	run, repo, err := s.resolve(ctx, named, req)
	if err != nil && storedErr == nil && ctx.Err() == nil {
		repo = stored
		run, err = s.Schedule.RequestRun(ctx, stored.ID, req, s.Interval)
	}
	return run, repo, err
}

// resolveTimeout bounds the wait for a busy credential and the provider's answer.
const resolveTimeout = 30 * time.Second

func (s *Service) resolve(ctx context.Context, named timeline.Repo, req schedule.Request) (run schedule.Run, repo store.Repo, err error) {
	ctx, cancel := context.WithTimeout(ctx, resolveTimeout)
	defer cancel()
	err = s.use(ctx, named, s.Schedule.NoteUsage, func(reader provider.Reader) error {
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
	})
	return run, repo, err
}

// Progress is told of a run after each step, and of any wait before the next.
type Progress func(run schedule.Run, wait time.Duration)

// maxFailures is how many passing failures in a row a waiting person sits through.
const maxFailures = 7

// retry calls fn until it succeeds, waiting out rate limits and a few passing failures.
func retry(ctx context.Context, waiting func(time.Duration, error), fn func() error) error {
	for failures := 0; ; {
		err := fn()
		wait := time.Second / 4 << failures
		if limit := rateLimited(err); limit != nil {
			wait = limit.Wait // if it is zero, the next call learns the wait
		} else if failures++; err == nil || ctx.Err() != nil || errors.Is(err, ErrNoCredentials) || errors.Is(err, timeline.ErrInvalid) || hopeless(err, failures) {
			return err
		}
		waiting(wait, err)
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
}

func hopeless(err error, failures int) bool {
	return failures >= maxFailures || (permanent(err) && failures >= giveUpAfter)
}

// Backfill reads a repository here and now, beside any server that works on it too.
// It returns the finished run, with the counts of all that it took.
func (s *Service) Backfill(ctx context.Context, ref timeline.Ref, req schedule.Request, progress Progress) (schedule.Run, store.Repo, error) {
	if _, err := s.Source(timeline.Repo{Platform: ref.Platform, FullName: ref.FullName}); err != nil {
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
		waiting := func(wait time.Duration, err error) {
			progress(schedule.Run{Phase: schedule.Queued, Error: err.Error()}, wait)
		}
		err := retry(ctx, waiting, func() (err error) {
			run, repo, err = s.Request(ctx, ref, req)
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
		account := src.Account(repo.Installation)
		var wait time.Duration
		_, err = s.Schedule.WithAccount(ctx, account, true, func() error {
			pace, err := s.Schedule.Pace(ctx, repo.ID)
			if err != nil {
				return err
			}
			if wait, err = s.wait(ctx, account, schedule.Requested); err != nil {
				return err
			}
			if wait = max(wait, pace.Wait); wait > 0 {
				return nil
			}
			back, err := s.advance(ctx, src, account, id)
			if back.cause != nil && hopeless(back.cause, back.failures) {
				return back.cause
			}
			return err
		})
		if err != nil {
			return run, repo, err
		}
		progress(run, wait)
		if err := sleep(ctx, wait); err != nil {
			return run, repo, err
		}
	}
}

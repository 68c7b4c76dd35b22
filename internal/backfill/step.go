package backfill

import (
	"cmp"
	"context"
	"errors"
	"time"

	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/provider"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// maxBackoff bounds the wait between tries at a repository that keeps failing.
const maxBackoff = 10 * time.Minute

// step is about one request's work on one repository, under its credential's lock.
type step struct {
	*Service
	source  provider.Source
	account provider.Account
	repo    store.Repo
	reader  provider.Reader
	size    int // how many targets to ask for
	billed  int // points already added to a run
}

// points returns what the step has spent since it last asked.
func (st *step) points() int {
	spent := st.reader.Usage().Points - st.billed
	st.billed += spent
	return spent
}

// setback is why a step failed. It has been logged, and the next step is paced for it.
type setback struct {
	cause    error // nil if the step went well
	failures int   // in a row
}

// do runs work as a step, and sets the pace of the next by how it went. It returns an
// error only if it could not do that.
func (s *Service) do(ctx context.Context, src provider.Source, repo store.Repo, work func(*step) error) (setback, error) {
	pace, err := s.Schedule.Pace(ctx, repo.ID)
	if err != nil {
		return setback{}, err
	}
	st := &step{Service: s, source: src, account: src.Account(repo.Installation), repo: repo, reader: src.Open(repo.Repo), size: src.PageSize()}
	if pace.PageSize >= 0 {
		st.size = min(pace.PageSize, st.size)
	}
	if st.account.Installation == 0 {
		err = st.locate(ctx) // the work itself belongs under that installation's lock
	} else if err = work(st); errors.Is(err, timeline.ErrNotFound) {
		_ = st.locate(ctx) // it may have moved to another installation; if not, err stands
	}
	if ctx.Err() != nil {
		return setback{}, ctx.Err()
	}
	limit := rateLimited(err)
	if err := s.Schedule.NoteUsage(ctx, st.account, st.reader.Usage(), limit); err != nil {
		return setback{}, err
	}

	next, message := schedule.Pace{PageSize: st.size, Failures: pace.Failures}, ""
	switch {
	case err == nil:
		next.PageSize, next.Failures = st.size+st.size/4+1, 0
	case limit != nil:
		s.Log.Warn("rate limited", "repo", repo.FullName, "reason", limit.Reason, "wait", limit.Wait)
	case errors.Is(err, schedule.ErrRunMoved):
	case errors.Is(err, provider.ErrTooHeavy) && st.size > 0:
		next.PageSize = st.size / 2
		s.Log.Debug("asking for less", "repo", repo.FullName, "size", next.PageSize, "error", err)
	default:
		if errors.Is(err, provider.ErrForbidden) {
			next.PageSize = st.size / 2 // it may concern one target, which a smaller page can get past
		}
		next.Failures++
		next.Wait, message = min(time.Second/2<<min(pace.Failures, 20), maxBackoff), err.Error()
		s.Log.Warn("read failed", "repo", repo.FullName, "retry_in", next.Wait, "error", err)
	}
	if next.PageSize >= src.PageSize() {
		next.PageSize = -1
	}
	if next != pace {
		if err := s.Schedule.SetPace(ctx, repo.ID, next, message); err != nil {
			return setback{}, err
		}
	}
	return setback{err, next.Failures}, nil
}

// locate asks which installation reaches the repository, if the source has them.
func (st *step) locate(ctx context.Context) error {
	locator, ok := st.source.(provider.Locator)
	if !ok {
		return nil
	}
	installation, err := locator.Locate(ctx, st.repo.Repo)
	if err != nil {
		return err
	}
	return st.Store.SetInstallation(ctx, st.repo.ID, installation)
}

// readMarked reads a batch of the targets that are due by a time, for run if it is not
// nil. It reports whether there were any.
func (st *step) readMarked(ctx context.Context, dueBy time.Time, run *schedule.Run) (bool, error) {
	began, err := st.Store.DB.Now(ctx)
	if err != nil {
		return false, err
	}
	keys, err := st.Schedule.MarkedTargets(ctx, st.repo.ID, cmp.Or(dueBy, began), max(st.size, 1))
	if err != nil || len(keys) == 0 {
		return false, err
	}
	outcomes, err := st.reader.Read(ctx, keys)
	if len(keys) == 1 && errors.Is(err, provider.ErrTooHeavy) {
		outcomes = []provider.Outcome{{Err: err}} // no smaller page can tell the target's fault from the provider's
	} else if err != nil {
		return true, err
	}

	reads := store.Reads{Repo: st.repo.ID, BeganAt: began}
	var failed []timeline.TargetKey
	var failure, limited error
	for i, o := range outcomes {
		switch {
		case rateLimited(o.Err) != nil:
			limited = o.Err
		case o.Err != nil:
			failed, failure = append(failed, keys[i]), o.Err
		default:
			reads.Add(keys[i], o)
		}
	}
	if len(failed) > 0 {
		putOff, err := st.Schedule.FailTargets(ctx, st.repo.ID, failed)
		if err != nil {
			return true, err
		}
		if putOff > 0 {
			st.Log.Warn("targets put off", "repo", st.repo.FullName, "count", putOff, "error", failure)
			if run != nil {
				run.Counts.Failed += putOff
				run.Warning = failure.Error()
			}
		}
		if putOff > 0 || len(failed) < len(keys) {
			failure = nil // the repository itself is readable
		}
	}
	if run != nil {
		run.Counts.Points += st.points()
	}
	_, err = st.Schedule.ApplyReads(ctx, reads, run)
	return true, cmp.Or(err, limited, failure)
}

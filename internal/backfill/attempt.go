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

// readAttempt is one try at a step: about one request's work on one repository.
type readAttempt struct {
	*heldCredential
	repo   store.Repo
	reader provider.Reader
	size   int // how many targets to ask for
	billed int // points already added to a run
}

// points returns what the step has spent since it last asked.
func (a *readAttempt) points() int {
	spent := a.reader.Usage().Points - a.billed
	a.billed += spent
	return spent
}

// setback is why a step failed. It has been logged, and the next step is paced for it.
type setback struct {
	cause    error // nil if the step went well
	failures int   // in a row
}

// runStep runs work as a step, and sets the pace of the next by how it went. It returns an
// error only if it could not do that.
func (c *heldCredential) runStep(ctx context.Context, repo store.Repo, work func(*readAttempt) error) (setback, error) {
	pace, err := c.Schedule.Pace(ctx, repo.ID)
	if err != nil {
		return setback{}, err
	}
	a := &readAttempt{heldCredential: c, repo: repo, reader: c.source.Open(repo.Repo), size: c.source.PageSize()}
	if pace.PageSize >= 0 {
		a.size = min(pace.PageSize, a.size)
	}
	if a.account.Installation == 0 {
		err = a.locate(ctx) // the work itself belongs under that installation's lease
	} else if err = work(a); errors.Is(err, timeline.ErrNotFound) {
		_ = a.locate(ctx) // it may have moved to another installation; if not, err stands
	}
	if err := c.lease.Renew(ctx); err != nil {
		return setback{}, err
	}
	limit := rateLimited(err)
	if err := c.Schedule.NoteUsage(ctx, a.account, a.reader.Usage(), limit); err != nil {
		return setback{}, err
	}

	next, message := schedule.Pace{PageSize: a.size, Failures: pace.Failures}, ""
	switch {
	case err == nil:
		next.PageSize, next.Failures = a.size+a.size/4+1, 0
	case limit != nil:
		c.Log.Warn("rate limited", "repo", repo.FullName, "reason", limit.Reason, "wait", limit.Wait)
	case errors.Is(err, schedule.ErrRunMoved):
	case errors.Is(err, provider.ErrTooHeavy) && a.size > 0:
		next.PageSize = a.size / 2
		c.Log.Debug("asking for less", "repo", repo.FullName, "size", next.PageSize, "error", err)
	default:
		if errors.Is(err, provider.ErrForbidden) {
			next.PageSize = a.size / 2 // it may concern one target, which a smaller page can get past
		}
		next.Failures++
		next.Wait, message = schedule.StepBackoff.After(next.Failures), err.Error()
		c.Log.Warn("read failed", "repo", repo.FullName, "retry_in", next.Wait, "error", err)
	}
	if next.PageSize >= c.source.PageSize() {
		next.PageSize = -1
	}
	if next != pace {
		if err := c.Schedule.SetPace(ctx, repo.ID, next, message); err != nil {
			return setback{}, err
		}
	}
	return setback{err, next.Failures}, nil
}

// locate asks which installation reaches the repository, if the source has them.
func (a *readAttempt) locate(ctx context.Context) error {
	locator, ok := a.source.(provider.Locator)
	if !ok {
		return nil
	}
	installation, err := locator.Locate(ctx, a.repo.Repo)
	if err != nil {
		return err
	}
	return a.Store.SetInstallation(ctx, a.repo.ID, installation)
}

// readMarked reads a batch of the targets that are due by a time, for run if it is not
// nil. It reports whether there were any.
func (a *readAttempt) readMarked(ctx context.Context, dueBy time.Time, run *schedule.Run) (bool, error) {
	began, err := a.Store.DB.Now(ctx)
	if err != nil {
		return false, err
	}
	keys, err := a.Schedule.MarkedTargets(ctx, a.repo.ID, cmp.Or(dueBy, began), max(a.size, 1))
	if err != nil || len(keys) == 0 {
		return false, err
	}
	if err := a.Schedule.AskForRoles(ctx, a.repo.ID, keys); err != nil {
		return true, err
	}
	outcomes, err := a.reader.Read(ctx, keys)
	if len(keys) == 1 && errors.Is(err, provider.ErrTooHeavy) {
		outcomes = []provider.Outcome{{Err: err}} // no smaller page can tell the target's fault from the provider's
	} else if err != nil {
		return true, err
	}

	reads := store.Reads{Repo: a.repo.ID, BeganAt: began}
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
		putOff, err := a.Schedule.FailTargets(ctx, a.repo.ID, failed)
		if err != nil {
			return true, err
		}
		if putOff > 0 {
			a.Log.Warn("targets put off", "repo", a.repo.FullName, "count", putOff, "error", failure)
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
		run.Counts.Points += a.points()
	}
	_, err = a.Schedule.ApplyReads(ctx, reads, run)
	return true, cmp.Or(err, limited, failure)
}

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

// readAttempt is one try at a step: about one request's work on one repository.
type readAttempt struct {
	*heldCredential
	repo   store.Repo
	reader provider.Reader
	pace   schedule.Pace
	size   int // how many targets to ask for
	billed int // points already added to a run

	asked   int  // how many targets it has asked for
	refused bool // and that request failed
}

// request makes the step's request for so many targets, by which the next is sized.
func (a *readAttempt) request(targets int, send func() error) error {
	err := send()
	a.asked, a.refused = max(targets, 1), err != nil
	return err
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
	before, err := c.Schedule.Pace(ctx, repo.ID)
	if err != nil {
		return setback{}, err
	}
	a := &readAttempt{heldCredential: c, repo: repo, reader: c.source.Open(repo.Repo), pace: before, size: c.source.PageSize()}
	if before.PageSize >= 0 {
		a.size = min(before.PageSize, a.size)
	}
	if a.account.CredentialKey == 0 {
		err = a.locate(ctx) // the work itself belongs under that credential's lease
	} else if err = work(a); errors.Is(err, timeline.ErrNotFound) {
		// It may have moved to another credential.
		if where := a.locate(ctx); errors.Is(where, provider.ErrOutOfReach) {
			err = where
		}
	}
	if err := c.lease.Renew(ctx); err != nil {
		return setback{}, err
	}
	if err := c.Schedule.NoteUsage(ctx, a.account, a.reader.Usage(), rateLimited(err)); err != nil {
		return setback{}, err
	}
	if message := a.adjustPace(err); a.pace != before {
		if err := c.Schedule.SetPace(ctx, repo.ID, a.pace, message); err != nil {
			return setback{}, err
		}
	}
	back := setback{err, a.pace.Failures}
	if permanent(err) && back.failures >= maxRefusals {
		return back, a.noteUnseen(ctx, err)
	}
	return back, nil
}

// adjustPace sets the size of the next step and the wait before it, by how this one ended.
// It returns what status is to show.
func (a *readAttempt) adjustPace(err error) (message string) {
	pace := &a.pace
	pace.Wait = 0
	// A failure that does not say so is taken for too heavy once it is no longer the first.
	tooHeavy := a.refused && MayBeTooHeavy(err) && (errors.Is(err, provider.ErrTooHeavy) || pace.Failures > 0 || pace.Ceiling.TooHeavy > 0)
	switch limit := rateLimited(err); {
	case err == nil:
		if pace.Failures = 0; a.asked > 0 {
			pace.PageSize = pace.Ceiling.Grow(a.size, a.asked, a.source.PageSize())
		}
		if pace.PageSize == a.source.PageSize() {
			pace.PageSize = -1
		}
	case limit != nil:
		a.Log.Warn("rate limited", "repo", a.repo.FullName, "reason", limit.Reason, "wait", limit.Wait)
	case errors.Is(err, schedule.ErrRunMoved):
	case tooHeavy && a.size > 0:
		pace.PageSize = pace.Ceiling.Shrink(a.asked)
		a.Log.Debug("asking for less", "repo", a.repo.FullName, "size", pace.PageSize, "error", err)
	default:
		pace.Failures++
		pace.Wait = schedule.StepBackoff.After(pace.Failures)
		a.Log.Warn("read failed", "repo", a.repo.FullName, "retry_in", pace.Wait, "error", err)
		return err.Error()
	}
	return ""
}

// How long a repository is asked for before it is released. No webhook tells an App or a
// repository hook of a deletion, and to a token it looks like access that may come back.
const (
	releaseOutOfReach = time.Hour
	releaseNotFound   = 7 * 24 * time.Hour
)

// noteUnseen hides a repository that the provider keeps refusing, and in time stops asking for it.
func (a *readAttempt) noteUnseen(ctx context.Context, cause error) error {
	var releaseAfter time.Duration
	if errors.Is(cause, provider.ErrOutOfReach) {
		releaseAfter = releaseOutOfReach
	} else if errors.Is(cause, timeline.ErrNotFound) {
		releaseAfter = releaseNotFound
	}
	released, err := a.Schedule.NoteUnseen(ctx, a.repo.ID, releaseAfter, cause.Error())
	if released {
		a.Log.Warn("repository released; a webhook or a backfill tracks it again", "repo", a.repo.FullName, "error", cause)
	}
	return err
}

// locate asks which credential reaches the repository, if the source has several.
func (a *readAttempt) locate(ctx context.Context) error {
	locator, ok := a.source.(provider.Locator)
	if !ok {
		return nil
	}
	key, err := locator.Locate(ctx, a.repo.Repo)
	if err != nil {
		return err
	}
	return a.Store.SetCredentialKey(ctx, a.repo.ID, key)
}

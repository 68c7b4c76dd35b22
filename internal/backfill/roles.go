package backfill

import (
	"context"
	"errors"
	"time"

	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

const (
	// rolesPause is the least time between two listings that webhooks bring on.
	rolesPause = 10 * time.Second
	// rolesPauseFactor lengthens that pause for a long list, which would otherwise keep
	// its credential busy: it is this many times as long as the listing took.
	rolesPauseFactor = 10
	// membersLifetime is how long one listing of an owner's members serves all its repositories.
	membersLifetime = time.Hour
)

var errNobodyListed = timeline.Errorf(provider.ErrForbidden, "the provider lists nobody with a role: give the credential access to the repository's people")

// listRolesNext lists the people of a repository for which a webhook has asked.
func (c *heldCredential) listRolesNext(ctx context.Context) (worked bool, err error) {
	if rest, err := c.rest(ctx, c.account, schedule.Confirming); err != nil || rest > 0 {
		return false, err
	}
	repo, found, err := c.Schedule.NextRolesDue(ctx, c.account)
	if !found {
		return false, err
	}
	_, err = c.runStep(ctx, repo, func(a *readAttempt) error {
		_, err := a.listRoles(ctx, nil)
		return err
	})
	return true, err
}

// listRoles stores who has which role now, for run if it is not nil. A listing that fails
// changes no role, and is no failure of the step: it is recorded, and returned as failure.
func (a *readAttempt) listRoles(ctx context.Context, run *schedule.Run) (failure, err error) {
	started := time.Now()
	began, err := a.Store.DB.Now(ctx)
	if err != nil {
		return nil, err
	}
	last, err := a.Schedule.Rosters(ctx, a.repo, began.Add(-membersLifetime))
	if err == nil && run != nil && run.Kind == schedule.Full && last.Access != nil {
		last, err = a.Schedule.Rosters(ctx, a.repo, run.CreatedAt) // reading in full again takes nothing on trust
	}
	if err != nil {
		return nil, err
	}
	people, failure := a.reader.People(ctx, last)
	if failure == nil && len(people.Grants) == 0 {
		failure = errNobodyListed
	}
	if err := a.lease.Renew(ctx); err != nil {
		return nil, err
	}
	if failure != nil {
		return failure, a.noteRolesFailed(ctx, failure)
	}
	setRoles := a.Store.SetRoles
	if people.Gap != "" {
		setRoles = a.Store.SetSomeRoles
	}
	if err := errors.Join(setRoles(ctx, a.repo.ID, began, people.Grants), a.Store.SetMaintainers(ctx, a.repo.ID, people.Maintainers)); err != nil {
		return nil, err
	}
	return nil, a.Schedule.NoteRolesListed(ctx, a.repo, began, people, max(rolesPause, rolesPauseFactor*time.Since(started)))
}

// noteRolesFailed returns the failure itself if it is a rate limit, which the credential must obey.
func (a *readAttempt) noteRolesFailed(ctx context.Context, failure error) error {
	if rateLimited(failure) != nil {
		return failure
	}
	isNew, err := a.Schedule.NoteRolesFailed(ctx, a.repo.ID, failure.Error(), !permanent(failure))
	if isNew {
		a.Log.Warn("roles not listed", "repo", a.repo.FullName, "error", failure)
	}
	return err
}

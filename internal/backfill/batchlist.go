package backfill

import (
	"cmp"
	"context"
	"errors"

	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/provider"
	"labeltrail/internal/slicex"
	"labeltrail/internal/store"
)

// listNextBatch takes the first two steps of many incremental runs, their catalogues and their lists
// of changes, with one request. A run for which that fails goes on by itself, and reports its own errors.
func (c *heldCredential) listNextBatch(ctx context.Context) (worked bool, err error) {
	lister, ok := c.source.(provider.BatchLister)
	if !ok || c.account.CredentialKey == 0 {
		return false, nil
	}
	size := cmp.Or(int(c.batchSize.Load()), lister.BatchSize())
	runs, err := c.Schedule.BatchableRuns(ctx, c.account, size)
	if err != nil || len(runs) < 2 {
		return false, err
	}
	if rest, err := c.rest(ctx, c.account, schedule.Requested); err != nil || rest > 0 {
		return false, err
	}
	began, err := c.Store.DB.Now(ctx)
	if err != nil {
		return false, err
	}
	changes, usage, failure := lister.ListBatch(ctx, slicex.Map(runs, func(r *schedule.RunOf) provider.Since {
		return provider.Since{Repo: r.Repo.Repo, Time: r.Run.Since}
	}))
	if err := cmp.Or(c.lease.Renew(ctx), c.Schedule.NoteUsage(ctx, c.account, usage, rateLimited(failure))); err != nil || rateLimited(failure) != nil {
		return true, err
	}
	switch {
	case failure == nil:
		c.batchSize.Store(int32(min(size+1, lister.BatchSize())))
	case MayBeTooHeavy(failure) && len(runs) >= 4:
		c.batchSize.Store(int32(len(runs) / 2))
		return true, nil
	}
	var alone []int64
	for i, r := range runs {
		if failure != nil || changes[i] == nil || c.beginFromChanges(ctx, r, catalogued{Catalogue: changes[i].Catalogue, began: began}, changes[i], usage.Points) != nil {
			alone = append(alone, r.Run.ID)
		} else {
			usage.Points = 0 // the first run has paid for all
		}
		if err := c.lease.Renew(ctx); err != nil {
			return true, err
		}
	}
	return true, c.Schedule.LeaveAlone(ctx, alone)
}

// beginFromChanges brings a run to the end of its listing. With nothing to read it also ends the
// run, which spares a search for the next run before each of those steps.
func (c *heldCredential) beginFromChanges(ctx context.Context, r schedule.RunOf, found catalogued, g *provider.RepoChanges, points int) (err error) {
	run := r.Run
	if found.stored, err = c.Store.ApplyCatalogue(ctx, found.began, r.Repo.FullName, found.Catalogue); err != nil {
		return err
	}
	if err := c.begin(ctx, &run, found, points); err != nil {
		return err
	}
	run.Phase = schedule.Listed
	if _, err := c.Schedule.ApplyReads(ctx, store.Reads{Repo: run.Repo, BeganAt: found.began, Stubs: g.Changed}, &run); err != nil || len(g.Changed) > 0 {
		return err
	}
	for range []schedule.Phase{schedule.Listed, schedule.Reading, schedule.Maintainers} {
		if rest, err := c.rest(ctx, c.account, schedule.Requested); err != nil || rest > 0 {
			return err
		}
		if back, err := c.advanceRun(ctx, run.ID); err != nil || back.cause != nil {
			return errors.Join(err, back.cause)
		}
	}
	return nil
}

package server

import (
	"context"
	"time"

	"github.com/riverqueue/river"

	"labeltrail/internal/jobs"
	"labeltrail/internal/reconcile"
	"labeltrail/internal/store"
)

// rederiveArgs is a job: derive again the targets that older rules derived. It recurs, since a
// replica with those rules may go on writing during an upgrade.
type rederiveArgs struct{}

func (rederiveArgs) Kind() string { return "labeltrail_rederive" }

func registerRederive(runner *jobs.Runner, db *store.Store) {
	jobs.Handle(runner, time.Minute, func(ctx context.Context, _ *river.Job[rederiveArgs]) error {
		err := db.RederiveOutdated(ctx, reconcile.Version)
		if ctx.Err() != nil {
			return river.JobSnooze(0) // it goes on where it stopped
		}
		return err
	})
	runner.Every(time.Minute, jobs.Queue, rederiveArgs{})
}

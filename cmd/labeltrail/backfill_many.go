package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"labeltrail/internal/backfill"
	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/console"
	"labeltrail/internal/store"
)

// finishRuns reads many repositories under one progress bar, and returns a result for each.
func finishRuns(ctx context.Context, service *backfill.Service, runs []schedule.OpenRun) (results []backfillResult, _ error) {
	progress, started := console.NewProgress(os.Stderr), time.Now()
	defer progress.Clear()
	done := 0
	show := func(now string) {
		what := "reads done"
		if done > 0 {
			what += fmt.Sprintf(", about %s left", (time.Since(started) / time.Duration(done) * time.Duration(len(runs)-done)).Round(time.Second))
		}
		progress.Show(what+now, done, len(runs))
	}
	var errs []error
	var last store.RepoID
	err := service.Finish(ctx, runs, backfill.Progress{
		Waiting: progress.Wait,
		Stepped: func(run schedule.Run) {
			if console.IsTerminal(os.Stderr) { // elsewhere each would be a line
				show("; " + console.Count(run.Counts.Targets) + " targets of this one")
			}
		},
	}, func(run schedule.Run, repo store.Repo, err error) {
		done++
		if repo.ID != last { // a repository's full read follows its incremental one
			last, results = repo.ID, append(results, backfillResult{Repo: repo.FullName})
			if err == nil && run.Warning == "" {
				show("")
			} else if err == nil {
				progress.Say("warning: " + repo.FullName + ": " + run.Warning)
			}
		}
		result := &results[len(results)-1]
		result.Add(run.Counts)
		if result.Warning = run.Warning; err != nil && result.Error == "" {
			result.Error, errs = err.Error(), append(errs, fmt.Errorf("%s: %w", repo.FullName, err))
		}
	})
	return results, errors.Join(append(errs, err)...)
}

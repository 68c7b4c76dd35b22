// Package backfill reads the providers' timelines into the store: in full, incrementally,
// and for the targets that deliveries have marked.
//
// All work is done in steps of about one request. A step holds its credential's lock, and
// commits its rows together with its run's checkpoint, so any process can take the next
// step and a crash repeats at most one.
//
// Why nothing is missed: a run's watermark is the moment that it began, and is stored only
// when the run ends. By then every target updated before that moment has been read, or is
// marked in the database. Whatever changed during the run is at or after the watermark, so
// the next run lists it. A mark is cleared only by a read that began after it was made.
package backfill

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/provider"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// Service reads repositories.
type Service struct {
	Store    *store.Store
	Schedule *schedule.Schedule
	Sources  []provider.Source // those that have credentials
	Owners   timeline.Owners
	Log      *slog.Logger

	Interval     time.Duration // between incremental reads
	FullInterval time.Duration // between full reads in the background
	Reserve      int           // the percentage of a credential's points left to its other users
}

// Source returns the source that can read a repository, or an error that names the settings.
func (s *Service) Source(repo timeline.Repo) (provider.Source, error) {
	for _, src := range s.Sources {
		if src.Platform() == repo.Platform && (repo.Host == src.Host() || repo.Host == "" && (repo.Platform == timeline.GitHub || strings.HasPrefix(repo.FullName, src.Host()+"/"))) {
			return src, nil
		}
	}
	settings := "GITHUB_TOKEN, or GITHUB_APP_ID and GITHUB_PRIVATE_KEY_PATH"
	if repo.Platform == timeline.GitLab {
		settings = "GITLAB_TOKEN, with GITLAB_URL if it is not gitlab.com (or GITHUB_API_URL, if that host is a GitHub)"
	}
	return nil, timeline.Errorf(ErrNoCredentials, "there are no credentials to read %s with: set %s", repo.FullName, settings)
}

// ErrNoCredentials is the kind of error for a repository that no source can read.
var ErrNoCredentials = errors.New("no credentials")

// wait returns how long a credential must rest before work of a priority.
func (s *Service) wait(ctx context.Context, account provider.Account, priority schedule.Priority) (time.Duration, error) {
	budget, err := s.Schedule.Budget(ctx, account)
	if s.downToReserve(budget.Left, budget.Limit, priority) {
		return max(budget.Wait, budget.ResetIn), err
	}
	return budget.Wait, err
}

// downToReserve stops less urgent work earlier, which keeps points for confirming deliveries.
func (s *Service) downToReserve(left, limit int, priority schedule.Priority) bool {
	floor := s.Reserve
	switch priority {
	case schedule.Requested:
		floor += (100 - s.Reserve) / 10
	case schedule.Background:
		floor += (100 - s.Reserve) / 2
	}
	return limit > 0 && left*100 <= limit*floor
}

// permanent reports whether an error will stay until a person acts.
func permanent(err error) bool {
	return errors.Is(err, timeline.ErrNotFound) || errors.Is(err, provider.ErrCredentials) || errors.Is(err, provider.ErrForbidden)
}

func rateLimited(err error) *provider.RateLimitError {
	limit, _ := errors.AsType[*provider.RateLimitError](err)
	return limit
}

// sleep waits, and reports ctx's error if that ends first.
func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

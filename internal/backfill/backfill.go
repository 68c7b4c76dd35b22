// Package backfill reads the providers' timelines into the store: in full, incrementally,
// and for the targets that deliveries have marked.
//
// All work is done in steps of about one request. A step holds its credential's lease, and
// commits its rows together with its run's checkpoint, so any process can take the next
// step and a crash repeats at most one.
//
// Why nothing is missed: a run's watermark is the moment that it began, and is stored only
// when the run ends. By then every target updated before that moment has been read, or is
// marked in the database. Whatever changed during the run is at or after the watermark, so
// the next run lists it. A mark is cleared only by a read that began after it was made.
//
// River queues the work: a credential's turn is a unique job, pruning and the scan of the
// delivery log are periodic jobs, and redeliveries are spaced by snoozing. The rest is ours,
// in package schedule, for these reasons:
//
//   - What is due. River drops a unique job while its twin runs, which would lose a mark
//     made during a read. So a job says only whose turn it is, and a lost or doubled one
//     does no harm.
//   - The look for what has come due (Dispatch), which writes nothing when nothing has.
//     Periodic jobs come from one elected replica, which may lack the credential, and
//     whose death would stop all reads until the next election.
//   - The lease and the backoff. The backfill and verify commands keep to both, and run no
//     River client. What fails is a repository or a target, and never the job, which goes
//     on with the others.
package backfill

import (
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/config"
	"labeltrail/internal/provider"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// Service reads repositories.
type Service struct {
	Store    *store.Store
	Schedule *schedule.Schedule
	Sources  []provider.Source // those that have credentials
	Hosts    provider.Hosts
	Owners   timeline.Owners
	Log      *slog.Logger

	Interval     time.Duration // between incremental reads
	FullInterval time.Duration // between full reads in the background
	Reserve      int           // the percentage of a credential's points left to its other users

	batchSize atomic.Int32 // how many repositories a shared request may ask about; zero for the most
}

// New returns the service that reads whichever providers have credentials.
func New(s config.Settings, db *store.Store, log *slog.Logger) (*Service, error) {
	sources, err := s.Sources()
	if err != nil {
		return nil, err
	}
	return &Service{
		Store: db, Schedule: schedule.New(db), Sources: sources, Hosts: s.Hosts(), Owners: s.Owners, Log: log,
		Interval: s.Interval, FullInterval: s.FullInterval, Reserve: s.Reserve,
	}, nil
}

// Source returns the source that can read a repository, or an error that names the settings.
func (s *Service) Source(repo timeline.Repo) (provider.Source, error) {
	if repo.Host == "" {
		named, _ := s.Hosts.ParseRef(repo.FullName) // a name that does not parse has no source
		repo.Host = named.Host
	}
	for _, src := range s.Sources {
		if src.Platform() == repo.Platform && src.Host() == repo.Host {
			return src, nil
		}
	}
	return nil, timeline.Errorf(ErrNoCredentials, "there are no credentials to read %s with: set %s", repo.FullName, s.Hosts.Site(repo.Platform).Settings)
}

// CanRead returns nil if there is a source for a repository, and else Source's error.
func (s *Service) CanRead(repo timeline.Repo) error {
	_, err := s.Source(repo)
	return err
}

// ErrNoCredentials is the kind of error for a repository that no source can read.
var ErrNoCredentials = errors.New("no credentials")

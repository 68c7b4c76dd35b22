// Package provider is the seam between the platforms and the rest: what live and
// backfill need from GitHub or GitLab, in terms of package timeline.
package provider

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"labeltrail/internal/timeline"
)

// AnyKey is the CredentialKey of a credential that serves its whole host.
const AnyKey = -1

// Account is one credential, with a rate limit of its own.
type Account struct {
	Host          string
	CredentialKey timeline.CredentialKey
	Fingerprint   string // tells credentials apart without revealing them
}

// Fingerprint returns a short, safe name for a token.
func Fingerprint(token string) string {
	sum := sha256.Sum256([]byte(token))
	return "token-" + hex.EncodeToString(sum[:4])
}

// Source is one host's API.
type Source interface {
	Platform() timeline.Platform
	Host() string
	// Account returns the credential that reads the repositories with a key.
	Account(key timeline.CredentialKey) Account
	// PageSize is the most targets worth asking for at once.
	PageSize() int
	// Open returns a reader for a repository, known by its id or else by its name.
	Open(repo timeline.Repo) Reader
}

// Locator is a Source whose credential depends on the repository. Until a repository's
// key is known it is zero, and so is that of its Account.
type Locator interface {
	// Locate returns the key of the credential that reaches a repository.
	Locate(ctx context.Context, repo timeline.Repo) (timeline.CredentialKey, error)
	// KeyName is the provider's word for what a key stands for.
	KeyName() string
}

// Reader reads one repository. It never waits or retries: it returns one of this
// package's errors and the caller decides. It is not safe for concurrent use.
type Reader interface {
	// Catalogue returns the repository's present identity and all its labels.
	Catalogue(ctx context.Context) (Catalogue, error)
	// List returns one page of a walk over the repository's targets.
	List(ctx context.Context, l Listing) (Page, error)
	// Read fetches targets afresh, and gives one Outcome for each, in order.
	Read(ctx context.Context, targets []timeline.TargetKey) ([]Outcome, error)
	// People lists those who have a role in the repository: all of them, or it fails.
	People(ctx context.Context, last Rosters) (People, error)
	// Usage returns what the calls so far have cost, the failed ones included.
	Usage() Usage
}

// TailReader is a Reader that can spare the beginning of a long timeline.
type TailReader interface {
	// ReadTail is Read for one target whose label events are stored up to the Order through.
	// Its snapshot may leave out events and states from before that one.
	ReadTail(ctx context.Context, target timeline.TargetKey, through int64) (Outcome, error)
}

// Catalogue is a repository and its labels.
type Catalogue struct {
	Repo   timeline.Repo
	Labels []timeline.Label
	// LabelsPartial says that Labels may lack some that exist, so that it proves no deletion.
	LabelsPartial bool
	Targets       int       // the provider's count of those that a walk should meet; zero if unknown
	Now           time.Time // the provider's clock; zero if it did not say
}

// Listing asks for a page of targets.
type Listing struct {
	Since  time.Time // only those updated at or after it; zero for all
	Cursor string    // the previous Page.Next, good across restarts; empty to begin
	Size   int       // the most targets to fetch whole; zero to get past one that cannot be
}

// Page is part of a walk. A provider gives whole targets where that is cheaper than
// reading them one by one, and otherwise only names them.
type Page struct {
	Snapshots []timeline.Snapshot
	Stubs     []timeline.Target // with at least key and UpdatedAt; still to be read
	Links     []timeline.Links  // for the snapshots, of this page or an earlier one, that have LinksFollow
	// Gaps describes the entries that the provider withholds, and that cannot even be named.
	Gaps []string
	Next string // empty after the last page
}

// Outcome is the result of reading one target: a snapshot, its absence, or an error
// that concerns it alone. With none of them it is hidden for now, as when issues are off.
type Outcome struct {
	Snapshot *timeline.Snapshot
	Gone     timeline.Gone // only if the rest of its kind can still be read
	Err      error
}

// Usage is rate-limit points spent, and what the provider last said is left.
type Usage struct {
	Points  int
	Left    int
	Limit   int           // zero if the provider did not say
	ResetIn time.Duration // until Left is Limit again; a duration, since clocks differ
}

// Attempt is one try at a webhook delivery, from the provider's log.
type Attempt struct {
	ID         int64
	DeliveryID string
	At         time.Time
	Succeeded  bool
}

// Redeliverer is a provider's log of deliveries.
type Redeliverer interface {
	// Attempts returns one page of the log, newest first, without the events that
	// could have no effect. next is empty once the log ends or passes since.
	Attempts(ctx context.Context, since time.Time, cursor string) (page []Attempt, next string, err error)
	// Redeliver asks for an attempt to be made again.
	Redeliver(ctx context.Context, attemptID int64) error
}

package provider

import (
	"context"
	"time"

	"labeltrail/internal/timeline"
)

// ListedRepo is an entry of a list of repositories.
type ListedRepo struct {
	timeline.Repo
	Fork     bool // and nobody has chosen it by name
	Archived bool
}

// Extent is how much of a list is wanted.
type Extent int

// The extents.
const (
	WholeList Extent = iota
	FirstPage        // enough to show that the list can be read
)

// Directory is a Source that lists repositories.
type Directory interface {
	// FindOwner returns the owner that has an id, or with none the one that has a name today.
	FindOwner(ctx context.Context, known timeline.Account) (timeline.Account, error)
	// OwnerRepos lists those of an owner, as FindOwner gave it, that the credential can see.
	OwnerRepos(ctx context.Context, owner timeline.Account, extent Extent) ([]ListedRepo, error)
}

// Grantee is a Directory whose credential is given to owners, as an App is installed.
type Grantee interface {
	// Grantors returns the owners that have given it access.
	Grantors(ctx context.Context) ([]timeline.Account, error)
}

// BatchLister is a Source that can begin the incremental reads of many repositories with one request.
type BatchLister interface {
	// BatchSize is the most repositories worth asking about at once.
	BatchSize() int
	// ListBatch takes repositories of one credential, and gives one result for each, in order:
	// nil where that repository needs requests of its own.
	ListBatch(ctx context.Context, repos []Since) ([]*RepoChanges, Usage, error)
}

// Since asks what has changed in a repository from a time on.
type Since struct {
	Repo timeline.Repo
	Time time.Time
}

// RepoChanges is a repository's whole catalogue, and all its targets that have changed.
type RepoChanges struct {
	Catalogue
	Changed []timeline.Target // as a Page's Stubs
}

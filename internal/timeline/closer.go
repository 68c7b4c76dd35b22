package timeline

import "time"

// CloseReason is why an issue was closed. It is empty where the provider does not say.
type CloseReason string

// The reasons for a close.
const (
	Completed  CloseReason = "completed"
	NotPlanned CloseReason = "not_planned"
	Duplicate  CloseReason = "duplicate"
)

// PullKey identifies a pull request on a host. It is zero for none.
type PullKey struct {
	RepoID int64 // the provider's number
	Number int64
}

// Closer is a merged pull request that closed an issue, or is linked to it. It is described
// here because it may be in a repository that is not stored.
type Closer struct {
	CloseID int64 // the ID of the close event that names it; zero if it is only linked
	PullKey
	RepoName   string
	Author     Actor
	MergedBy   Actor
	BaseBranch string
	MergedAt   time.Time
}

// Links is the merged pull requests that are linked to an issue.
type Links struct {
	Issue   TargetKey
	Closers []Closer
}

package timeline

import (
	"fmt"
	"math"
	"time"
)

// TargetType tells issues from pull and merge requests.
type TargetType string

// The kinds of target.
const (
	Issue TargetType = "issue"
	PR    TargetType = "pr"
)

// MaxNumber is the largest target number that label_events can hold.
const MaxNumber = math.MaxInt32

// TargetKey is a target's identity within its repository.
type TargetKey struct {
	Type   TargetType
	Number int
}

func (k TargetKey) String() string { return fmt.Sprintf("%s %d", k.Type, k.Number) }

// Status is where a target stands in its life.
type Status string

// The statuses of a target.
const (
	Open   Status = "open"
	Closed Status = "closed"
	Merged Status = "merged"
)

// Gone says why a target is no longer in its repository. It is empty if it is.
type Gone string

// The ways in which a target goes.
const (
	Deleted     Gone = "deleted"
	Transferred Gone = "transferred"
	Converted   Gone = "converted" // made a discussion
	Missing     Gone = "missing"   // absent from a readable repository, reason unknown
)

// Target is an issue, pull request or merge request as described at UpdatedAt.
type Target struct {
	TargetKey
	Title        string
	Author       Actor
	Status       Status
	Draft        bool
	Confidential bool
	CreatedAt    time.Time
	UpdatedAt    time.Time
	ClosedAt     time.Time
	MergedAt     time.Time
	MovedInAt    time.Time // when it came from another repository

	// Only a pull request has these.
	BaseBranch string // the branch that it goes into
	Head       string // the hash of its newest commit
	MergedBy   Actor
}

// Snapshot is one complete fetch of a target: its whole timeline and present labels.
type Snapshot struct {
	Target
	Events       []Event
	Labels       []Label
	Through      int64 // the Order of the newest event that Labels reflects
	States       []StateReport
	StateHistory StateHistory // how much States holds
	ForcedPushes []time.Time
	Closers      []Closer
	LinksFollow  bool // the issue's linked pull requests come later in the walk, as Links
	// Settled says that UpdatedAt was at least Lag old by the provider's clock, so
	// the target need not be read again while UpdatedAt stays the same.
	Settled bool
	Gone    Gone // set for a target that is gone and can still be read
}

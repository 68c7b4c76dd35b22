package timeline

import "time"

// Derived is what a target's evidence yields beside its rows. The views answer from it.
type Derived struct {
	Life      Life
	States    []StateChange
	Intervals []Interval
	Signs     []Sign
}

// Life is where a target stands, and when it was not open.
type Life struct {
	Status   Status // empty if nothing has described it
	Draft    bool
	ClosedAt time.Time // the last close, if it is not open
	MergedAt time.Time
	MergedBy Actor
	Closed   []Period // oldest first
}

// Period is the time from From until just before Until. A zero Until has not come.
type Period struct{ From, Until time.Time }

// StateChange is one state action: a row of label_target_events.
type StateChange struct {
	Seq    int64 // its place in the target's history
	Action Action
	Actor  Actor
	At     time.Time
	State  State
	Order  int64 // its event's place among the label events of its instant; zero if that is not known

	// Where only a later description proves the change, At is a guess between these two.
	Earliest, Latest time.Time
	// A close or merge that counts was the target's Life.ClosedAt from ClosedAt until ClosedUntil,
	// which is zero while it still is.
	ClosedAt, ClosedUntil time.Time

	Reason CloseReason // of an issue's close
	Closer PullKey     // the merged pull request behind that
}

// EndReason says how a label came off a target.
type EndReason string

// The ways in which a label comes off.
const (
	Removed      EndReason = "unlabeled"
	Lapsed       EndReason = "lapsed" // a read no longer showed it
	LabelDeleted EndReason = "label_deleted"
	TargetGone   EndReason = "target_gone"
)

// Interval is a stretch for which a label was on a target. With no EndedAt, it is a present label.
//
// Where no action marks an end, that end is a guess with two bounds:
//
//	EarliestStart ··· StartedAt ━━━━━━ EarliestEnd ··· EndedAt
//	             maybe on       surely on         maybe on
//
// An add that finds the label on only takes over the credit. It gets an Interval of its
// own, which Continues the one before and has the same end.
type Interval struct {
	Label     LabelID
	Seq       int64 // its place among the label's
	Continues bool

	EarliestStart time.Time // zero unless the start is a guess
	StartedAt     time.Time
	CreditUntil   time.Time // when the next add took over; zero if none did
	EarliestEnd   time.Time // zero unless the end is a guess
	EndedAt       time.Time
	// Each is set if that end of the credit shares its instant with a close or merge, and follows it.
	StartsAfterClose, EndsAfterClose bool

	// The add that has the credit. All but State are zero if there is none.
	RowID       int64
	Actor       Actor
	AppliedAt   time.Time
	State       State
	SeenName    string
	ByWebhook   bool // so SeenName was the label's name at AppliedAt
	WithOpening bool

	// PushedSince says whether a pull request's code changed between the add and the merge, or
	// now if there has been none. It is unknown for a label that came off before then.
	PushedSince Maybe

	EndReason EndReason
	EndRowID  int64
	EndedBy   Actor
	EndState  State
}

// SignKind is a pattern that gaming leaves.
type SignKind string

// The signs that one target's evidence decides. The views add those that need a repository's
// roles or renames.
const (
	SignOwnTarget   SignKind = "own_target"
	SignAfterMerge  SignKind = "after_merge"
	SignAfterClose  SignKind = "after_close"
	SignPutBack     SignKind = "put_back"
	SignUnconfirmed SignKind = "unconfirmed"
)

// Sign is a sign of gaming on one row.
type Sign struct {
	RowID       int64
	Kind        SignKind
	Label       LabelID
	Actor       Actor
	At          time.Time
	WithOpening bool
	// For SignPutBack: the removal before the row, and the add before that, if there is one.
	RemovalRowID, EarlierRowID int64
}

package timeline

import "time"

// The actions on a target itself, as the view label_target_events spells them.
const (
	Close  Action = "closed"
	Reopen Action = "reopened"
	Merge  Action = "merged"
	Draft  Action = "drafted"
	Ready  Action = "ready"
)

// StateReport is what a timeline, or one delivery, said about a state action.
type StateReport struct {
	ID         int64 // a timeline's number for the event; a delivery's is set when it is stored
	Order      int64 // rises in the timeline's own order
	Action     Action
	Actor      Actor
	At         time.Time // an adapter leaves it zero to mean ReceivedAt
	ReceivedAt time.Time // set when a delivery is stored; zero for a timeline's event
	Reason     CloseReason
}

// FromTimeline reports whether r is an event, and not a delivery's word.
func (r StateReport) FromTimeline() bool { return r.ReceivedAt.IsZero() }

// StateHistory says which state actions a read lists in full.
type StateHistory string

// The extents of a read's state history.
const (
	NoStates   StateHistory = ""
	ClosesOnly StateHistory = "closes" // closes, reopenings and merges, but no draft changes
	AllStates  StateHistory = "all"    // on one timeline with the label events, so their Orders compare
)

package timeline

import "time"

// State says how well a row is backed by the provider's timeline.
type State string

// The states of a row.
const (
	Provisional State = "provisional" // seen by webhook only, so far
	Confirmed   State = "confirmed"   // has the provider's id and time
	Unconfirmed State = "unconfirmed" // a covering read did not show it
)

// Row is one label action: a row of label_events.
type Row struct {
	ID         int64 // zero until stored
	Label      LabelID
	LabelName  string // the label's name now
	SeenName   string // its name in the row's evidence
	Action     Action
	Actor      Actor
	At         time.Time
	Seq        int64 // orders rows of equal At
	State      State
	EventID    int64 // zero unless confirmed
	NodeID     string
	SightingID int64 // the sighting paired with the event, or standing alone; else zero
}

// Equal reports whether r and o would be stored alike.
func (r Row) Equal(o Row) bool {
	same := r.At.Equal(o.At)
	r.At = o.At
	return same && r == o
}

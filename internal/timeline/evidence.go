// Package timeline holds the domain types: the evidence about a target's labels,
// and the rows derived from it. It imports no driver and knows no provider's JSON.
package timeline

import (
	"cmp"
	"time"
)

// Lag is how long a provider's API may take to show an action.
const Lag = time.Minute

// Action is what was done with a label, or to a target itself.
type Action string

// The two label actions.
const (
	Labeled   Action = "labeled"
	Unlabeled Action = "unlabeled"
)

// Actor is an account. The zero Actor is an unknown one.
type Actor struct {
	ID    int64
	Login string // a bot's ends in BotSuffix, whichever path named it
}

// Known reports whether anything is known about the account.
func (a Actor) Known() bool { return a != Actor{} }

// MayBe reports whether a and b can be one account. An unknown one can be any.
func (a Actor) MayBe(b Actor) bool {
	switch {
	case a.ID != 0 && b.ID != 0:
		return a.ID == b.ID
	case a.Login != "" && b.Login != "":
		return SameLogin(a.Login, b.Login)
	}
	return true
}

// Or returns a, with what it lacks taken from b if b can be the same account.
func (a Actor) Or(b Actor) Actor {
	if !a.MayBe(b) {
		return a
	}
	if a.ID == 0 && b.IsBot() {
		a.Login = b.Login // a mirror's backfill drops a bot's suffix along with its id
	}
	return Actor{ID: cmp.Or(a.ID, b.ID), Login: cmp.Or(a.Login, b.Login)}
}

// LabelID is the provider's number for a label. It is negative for a label known
// only by name (see NamedLabel), and zero for one that the provider no longer names.
type LabelID int64

// UnknownLabelName stands in for the name of label zero.
const UnknownLabelName = "(deleted label)"

// Label is a label of one repository.
type Label struct {
	ID      LabelID
	Name    string
	Color   string // six hex digits, or empty
	Deleted bool
}

// NamedLabel returns the label for evidence that has a name and no id.
func NamedLabel(name string) Label {
	return Label{ID: LabelID(StandInID(name)), Name: name}
}

// Labels is every label that a repository is known to have had, under its latest name.
type Labels map[LabelID]Label

// Sighting is what one delivery said about one label.
type Sighting struct {
	ID         int64 // see SightingID
	DeliveryID string
	Label      Label // as the delivery named it
	Action     Action
	Actor      Actor
	At         time.Time // the payload's time; a provider leaves it zero to mean ReceivedAt
	ReceivedAt time.Time
	// Initial marks a label that a delivery lists as given at the target's creation.
	// A hook's test button sends the same, at any time.
	Initial bool
	Head    string // a pull request's newest commit, as the delivery named it
}

// Event is one label action on the provider's timeline.
type Event struct {
	ID     int64  // the provider's number, or a StandInID
	NodeID string // the provider's id as text, unique across the database
	Order  int64  // rises in the provider's own order
	Label  Label  // as the timeline first named it
	Action Action
	Actor  Actor
	At     time.Time
}

// Import is a row that a mirror wrote, as it stood when dedup took it in.
type Import struct {
	ID        int64 // its id in label_events
	LabelName string
	Action    Action
	Actor     Actor
	At        time.Time // the provider's time if it is Copied, else when its webhook arrived
	Shared    bool      // it removes a label at the very instant that a row of another target does
	// ReceivedAt is when it was taken in from a running mirror. It is zero for dedup's rows, which are old.
	ReceivedAt time.Time
}

// Copied reports whether the row looks copied from a timeline, which has whole seconds
// and names a bot without its suffix. One webhook row in a thousand looks so too.
func (i Import) Copied() bool {
	return i.At.Nanosecond() == 0 && !i.Actor.IsBot()
}

// Read is what one complete fetch of a target showed beside its events.
type Read struct {
	BeganAt time.Time // by the database's clock
	Labels  []LabelID
	Through int64 // the Order of the newest event that Labels reflects
	States  StateHistory
}

// Observation is what one read showed of one label. It outlasts its read only where the
// events do not explain the label's coming or going, and it bounds the time of that.
type Observation struct {
	Label   LabelID   `json:"label"`
	Name    string    `json:"name"` // the label's at that time
	On      bool      `json:"on"`
	At      time.Time `json:"at"`      // the read's BeganAt
	Through int64     `json:"through"` // and its Through
}

// Covers reports whether the read must have shown the action behind s. A payload's time
// can be stale, so the read must also follow the delivery, unless that time is the creation's.
func (r *Read) Covers(s Sighting) bool {
	return r != nil && (s.Initial || r.BeganAt.After(s.ReceivedAt)) && !r.BeganAt.Before(s.At.Add(Lag))
}

// CoversImport reports whether the read must have shown the action behind i.
func (r *Read) CoversImport(i Import) bool {
	return r != nil && r.BeganAt.After(i.ReceivedAt) && !r.BeganAt.Before(i.At.Add(Lag))
}

// Evidence is everything known about one target.
type Evidence struct {
	Target                    // as the newest payload or read described it
	EarlierCloses []time.Time // the ClosedAt of older descriptions, oldest first
	Gone          Gone
	GoneAt        time.Time // when that was noticed

	Sightings []Sighting
	Events    []Event
	Imports   []Import
	States    []StateReport

	ForcedPushes []time.Time // oldest first
	Heads        []HeadSeen  // by hash
	Closers      []Closer

	Read         *Read // the one that began last; nil before any
	Observations []Observation
	CameWith     map[LabelID]string // if it was moved in, its labels' names at the first read

	Labels Labels
	// Unlisted is the labels that no list of the repository's labels has shown, though
	// they are not yet known to be deleted. Only imports need it.
	Unlisted []LabelID
}

package fakegithub

import (
	"iter"
	"math/rand/v2"
	"slices"
	"time"

	"labeltrail/internal/fake/forge"
)

// Flaws are lasting misbehaviours that GitHub's users have reported. Targets are given by
// number, in every repository.
type Flaws struct {
	NullInLists []int  // null in a list, and readable by number
	Null        []int  // null wherever they are asked for
	Poisoned    []int  // a query for the timeline fails whole, with an error that has no path
	NullLabel   string // null in its repository's list of labels
	// ForbidHidden gives a hidden event, or an event's hidden actor, as null with FORBIDDEN.
	ForbidHidden bool

	// Refused names fields that are FORBIDDEN: closer, mergedBy, closedByPullRequestsReferences.
	Refused []string

	StaleFilter bool // filterBy finds nothing
	OldNearTop  bool // a list by update time has its oldest entry in second place too
	ListedUpTo  int  // a list by creation time ends at this number, though the count does not; 0 for no end

	Pulls Pulls

	RESTSpent   bool          // others have used up REST's budget
	TokenDelay  time.Duration // for which a new installation token is refused
	ClientAhead time.Duration // how fast the client's clock is
	SAML        bool          // the token is not authorized for the organization
}

// Pulls is whether pull requests can be read. How GraphQL answers when they are turned
// off is not documented.
type Pulls int

// The possibilities.
const (
	PullsOn         Pulls = iota
	PullsOffEmpty         // the list is empty, and none resolves
	PullsOffRefused       // both are FORBIDDEN
	PullsDenied           // they are on, and the credential lacks the permission
)

// WithRandomFlaws returns b with some of the flaws that still let a reader learn everything.
// Seeds 0 and 1 have each of them between them, as do 2 and 3, and so on.
func (b Behaviour) WithRandomFlaws(seed uint64) Behaviour {
	pair := rand.New(rand.NewPCG(seed/2, 14))
	drawn := func() bool { return pair.Uint64N(2) == seed%2 }
	b.ForbidHidden, b.StaleFilter, b.OldNearTop = drawn(), drawn(), drawn()
	if size, fault := 12+pair.IntN(30), pair.IntN(4); drawn() {
		b.HeavyPage, b.HeavyFault = size, []Fault{Timeout504, ValidationTimeout, NoBody, Unexplained}[fault]
	}
	return b
}

const samlRefusal = "Resource protected by organization SAML enforcement. You must grant your Personal Access token access to this organization."

var forbidden = gqlError{Type: "FORBIDDEN", Message: "Resource not accessible by integration"}

func (x *exec) refuses(kind forge.TargetType) bool {
	return kind == forge.PR && (x.behaviour.Pulls == PullsOffRefused || x.behaviour.Pulls == PullsDenied)
}

// withheld writes null in place of an object that a flaw keeps back.
func (x *exec) withheld(v any) (hit bool) {
	inList := x.path[len(x.path)-1].key == ""
	switch v := v.(type) {
	case *forge.Target:
		hit = slices.Contains(x.behaviour.Null, v.Number) || (inList && slices.Contains(x.behaviour.NullInLists, v.Number))
	case labelView:
		hit = v.name == x.behaviour.NullLabel && inList && len(x.path) == len([]string{"repository", "labels", "nodes", "index"})
	case *forge.Event:
		if hit = v.Hidden; hit {
			x.report(forbidden)
		}
	}
	if hit {
		x.null()
	}
	return hit
}

func (x *exec) eventActor(e *forge.Event, _ args) any {
	if e.ActorHidden && x.behaviour.ForbidHidden {
		return forbidden
	}
	return actorOrNull(e.ShownActor())
}

// flawed is a list of targets with the flaws of its order.
func (x *exec) flawed(src source, order forge.Order) source {
	return func(descending bool, past *forge.Key) iter.Seq2[forge.Key, any] {
		return func(yield func(forge.Key, any) bool) {
			misplace := x.behaviour.OldNearTop && order == forge.ByUpdated && descending && past == nil
			for k, t := range src(descending, past) {
				if end := x.behaviour.ListedUpTo; (end > 0 && order == forge.ByCreated && t.(*forge.Target).Number > end) || !yield(k, t) {
					return
				}
				if !misplace {
					continue
				}
				misplace = false
				for _, oldest := range src(false, nil) {
					if !yield(k, oldest) {
						return
					}
					break
				}
			}
		}
	}
}

package match

import (
	"iter"
	"slices"
	"time"

	"labeltrail/internal/timeline"
)

const (
	// crowd is the most points in a window that a search takes one by one.
	crowd = 64
	// nearby is how many points of a crowded window a search takes from each lane, on each side.
	nearby = 4
)

// Point is what a search needs to know of an action.
type Point struct {
	At      time.Time
	Action  timeline.Action
	ActorID int64 // zero if it is not known
}

// Time implements Timed.
func (p Point) Time() time.Time { return p.At }

// Points returns the point of each element.
func Points[T any](list []T, point func(T) Point) []Point {
	points := make([]Point, len(list))
	for i, e := range list {
		points[i] = point(e)
	}
	return points
}

// Index finds the points that may pair with a given one, in a time that does not grow with
// their number in a window.
//
// It splits a crowded window into lanes: one for each action, and one for each action and
// actor. Within a lane a pair's cost grows with its gap, so the best partner is among the
// nearest of the lane of the same actor, of no actor, or of all actors.
type Index struct {
	points []Point
	usable func(int) bool
	window time.Duration
	lanes  map[laneKey]*lane // made when a crowd is first met
}

type laneKey struct {
	action    timeline.Action
	actorID   int64
	allActors bool
}

type lane struct {
	members []int // of the index's points, ascending
	// skipBack and skipOn say, for a member that is taken, how many beyond it are taken too.
	skipBack, skipOn []int
}

// NewIndex indexes points, which are in time order. It leaves out those that are not usable.
func NewIndex(points []Point, window time.Duration, usable func(i int) bool) *Index {
	return &Index{points: points, usable: usable, window: window}
}

// All is the filter that leaves nothing out of an Index.
func All(int) bool { return true }

// Near yields the points of p's action within the window of p: all of them, or the
// nearest of each lane if they are a crowd. A point may come twice.
func (x *Index) Near(p Point) iter.Seq[int] { return x.Search(p, nil) }

// Any reports whether fits accepts one of the points that Near yields.
func (x *Index) Any(p Point, fits func(i int) bool) bool {
	for i := range x.Near(p) {
		if fits(i) {
			return true
		}
	}
	return false
}

// Search is Near. Given taken, it also yields each lane's nearest points that are not
// taken, however many lie before them. A point that is taken must stay so.
func (x *Index) Search(p Point, taken func(int) bool) iter.Seq[int] {
	return func(yield func(int) bool) { x.search(p, taken, yield) }
}

func (x *Index) search(p Point, taken, yield func(int) bool) {
	lo, hi := Around(x.points, p.At, x.window)
	if hi-lo <= crowd {
		for i := lo; i < hi; i++ {
			if x.points[i].Action == p.Action && x.usable(i) && !yield(i) {
				return
			}
		}
		return
	}
	middle := lo + FirstAt(x.points[lo:hi], p.At)
	for _, l := range x.lanesOf(p) {
		start, _ := slices.BinarySearch(l.members, middle)
		for _, step := range [...]int{-1, +1} {
			at := start + min(step, 0)
			for n := 0; n < nearby || (taken != nil && n < 2*nearby); n, at = n+1, at+step {
				if n >= nearby {
					at = l.firstFree(at, step, taken)
				}
				if !l.has(at) || l.members[at] < lo || l.members[at] >= hi {
					break
				}
				if !yield(l.members[at]) {
					return
				}
			}
		}
	}
}

// lanesOf returns the lanes that hold p's partners, each once.
func (x *Index) lanesOf(p Point) []*lane {
	if x.lanes == nil {
		x.lanes = map[laneKey]*lane{}
		for i, o := range x.points {
			if x.usable(i) {
				x.join(laneKey{action: o.Action, allActors: true}, i)
				x.join(laneKey{action: o.Action, actorID: o.ActorID}, i)
			}
		}
	}
	all := x.lanes[laneKey{action: p.Action, allActors: true}]
	if all == nil {
		return nil
	}
	lanes := append(make([]*lane, 0, 3), all)
	for _, id := range [...]int64{p.ActorID, 0} {
		l := x.lanes[laneKey{action: p.Action, actorID: id}]
		if l != nil && len(l.members) < len(all.members) && !slices.Contains(lanes, l) {
			lanes = append(lanes, l)
		}
	}
	return lanes
}

func (x *Index) join(key laneKey, point int) {
	l := x.lanes[key]
	if l == nil {
		l = &lane{}
		x.lanes[key] = l
	}
	l.members, l.skipBack, l.skipOn = append(l.members, point), append(l.skipBack, 0), append(l.skipOn, 0)
}

func (l *lane) has(at int) bool { return 0 <= at && at < len(l.members) }

// firstFree walks back (step -1) or on (+1) to the first member that is not taken, or off
// the lane's end. It shortens the path for the next walk, as in a disjoint-set forest.
func (l *lane) firstFree(from, step int, taken func(int) bool) int {
	skip := l.skipOn
	if step < 0 {
		skip = l.skipBack
	}
	free := from
	for l.has(free) && taken(l.members[free]) {
		free += step * (1 + skip[free])
	}
	for from != free {
		next := from + step*(1+skip[from])
		skip[from], from = step*(free-from)-1, next
	}
	return free
}

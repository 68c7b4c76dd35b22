// Package match pairs two lists of timed things one to one, at the least cost. It serves
// both the pairing of sightings with events and the placing of a mirror's rows.
package match

import (
	"slices"
	"time"
)

const (
	// UsualSkew is how far a webhook's time lies from its event's, nine times in ten.
	UsualSkew = 5 * time.Second
	// MaxWalk bounds the events that a search outside the window looks past.
	MaxWalk = 128
)

// Timed is something that happened at one time.
type Timed interface{ Time() time.Time }

// FirstAt returns the index of the first element at or after t. The list is in time order.
func FirstAt[T Timed](list []T, t time.Time) int {
	i, _ := slices.BinarySearchFunc(list, t, func(e T, t time.Time) int { return e.Time().Compare(t) })
	return i
}

// FirstAfter returns the index of the first element after t.
func FirstAfter[T Timed](list []T, t time.Time) int { return FirstAt(list, t.Add(1)) }

// Around returns the range of the elements that are at most window from t.
func Around[T Timed](list []T, t time.Time, window time.Duration) (lo, hi int) {
	return FirstAt(list, t.Add(-window)), FirstAfter(list, t.Add(window))
}

// Within returns the elements that are at most window from t.
func Within[T Timed](list []T, t time.Time, window time.Duration) []T {
	lo, hi := Around(list, t, window)
	return list[lo:hi]
}

// Gap returns how far apart two times are.
func Gap(a, b time.Time) time.Duration { return a.Sub(b).Abs() }

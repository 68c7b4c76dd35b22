package reconcile

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"labeltrail/internal/timeline"
)

// trueHistory makes up one target's true events, and the sightings that reach us: some
// lost, some doubled, skewed by seconds and late by up to hours.
func trueHistory(r *rand.Rand, n int) (events []timeline.Event, sightings []timeline.Sighting) {
	on, now := map[timeline.LabelID]bool{}, 0
	for i := range n {
		now += []int{0, 0, 1, 8, 45, 4000}[r.IntN(6)]
		e := timeline.Event{
			ID: int64(i + 1), Order: int64(i + 1), At: sec(now), Action: timeline.Labeled,
			Label: timeline.Label{ID: timeline.LabelID(1 + r.IntN(2)), Name: "l"}, Actor: timeline.Actor{ID: 1 + r.Int64N(3)},
		}
		if on[e.Label.ID] && r.IntN(20) > 0 {
			e.Action = timeline.Unlabeled
		}
		on[e.Label.ID] = e.Action == timeline.Labeled
		events = append(events, e)
		at := sec(now + []int{0, 0, 0, -1, 2, 28}[r.IntN(6)])
		for range []int{0, 1, 1, 1, 2}[r.IntN(5)] {
			sightings = append(sightings, timeline.Sighting{
				ID: r.Int64() + 1, Label: e.Label, Action: e.Action, Actor: e.Actor, At: at,
				ReceivedAt: sec(now + []int{1, 2, 30, 9000}[r.IntN(4)]),
			})
		}
	}
	return events, sightings
}

// knownAt returns the evidence at a moment, given the moment of the last read.
func knownAt(events []timeline.Event, sightings []timeline.Sighting, now, read time.Time) timeline.Evidence {
	ev := timeline.Evidence{Read: &timeline.Read{BeganAt: read}}
	for _, s := range sightings {
		if s.ReceivedAt.Before(now) {
			ev.Sightings = append(ev.Sightings, s)
		}
	}
	for _, e := range events {
		if e.At.Before(read) {
			ev.Events, ev.Read.Through = append(ev.Events, e), e.Order
			ev.Read.Labels = slices.DeleteFunc(ev.Read.Labels, func(id timeline.LabelID) bool { return id == e.Label.ID })
			if e.Action == timeline.Labeled {
				ev.Read.Labels = append(ev.Read.Labels, e.Label.ID)
			}
		}
	}
	return ev
}

// applied returns stored rows after Diff's changes, in ID order.
func applied(stored []timeline.Row, c Changes, lastID *int64) []timeline.Row {
	for _, u := range c.Update {
		stored[slices.Index(stored, u.Old)] = u.New
	}
	for _, gone := range c.Remove {
		stored = slices.DeleteFunc(stored, func(r timeline.Row) bool { return r.ID == gone.Row.ID })
	}
	for _, r := range c.Insert {
		if r.ID == 0 {
			*lastID++
			r.ID = *lastID
		}
		stored = append(stored, r)
	}
	slices.SortFunc(stored, func(a, b timeline.Row) int { return int(a.ID - b.ID) })
	return stored
}

func sameResult(a, b Result) bool {
	return reflect.DeepEqual(a.Rows, b.Rows) && reflect.DeepEqual(a.Derived(), b.Derived()) && slices.Equal(a.MadeUp, b.MadeUp) && a.NextRead.Equal(b.NextRead)
}

func TestRowsEndEqualToTheTruth(t *testing.T) {
	for seed := range uint64(1500) {
		r := rand.New(rand.NewPCG(seed, 1))
		events, sightings := trueHistory(r, 1+r.IntN(25))
		var stored []timeline.Row
		var lastID int64
		var res Result
		read, end := epoch, events[len(events)-1].At.Add(3*time.Hour)
		for now := epoch; read.Before(end); {
			if now = now.Add(time.Duration([]int{2, 40, 9000}[r.IntN(3)]) * time.Second); r.IntN(2) == 0 {
				read = now
			}
			ev := knownAt(events, sightings, now, read)
			res = Target(ev, window)
			r.Shuffle(len(ev.Sightings), reflect.Swapper(ev.Sightings))
			r.Shuffle(len(ev.Events), reflect.Swapper(ev.Events))
			if !sameResult(res, Target(ev, window)) {
				t.Fatalf("seed %d: the order of the evidence changed the result", seed)
			}
			stored = applied(stored, Diff(stored, res.Rows), &lastID)
			if again := Diff(stored, Target(ev, window).Rows); !again.Empty() {
				t.Fatalf("seed %d: a second merge wants %+v", seed, again)
			}
		}

		if len(stored) != len(events) {
			t.Fatalf("seed %d: %d rows for %d actions: %s", seed, len(stored), len(events), describe(res))
		}
		want, got := map[timeline.LabelID]timeline.Actor{}, map[timeline.LabelID]timeline.Actor{}
		for i, e := range events {
			if row := res.Rows[i]; row.EventID != e.ID || row.Actor != e.Actor || !row.At.Equal(e.At) || row.State != timeline.Confirmed {
				t.Fatalf("seed %d: row %+v for event %+v", seed, row, e)
			}
			if want[e.Label.ID] = e.Actor; e.Action == timeline.Unlabeled {
				delete(want, e.Label.ID)
			}
		}
		for _, l := range Present(res.Derived().Intervals) {
			got[l.Label] = l.Actor
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: labels %v, want %v", seed, got, want)
		}
	}
}

// BenchmarkToggling is the worst case: one label toggled every second, each webhook doubled.
func BenchmarkToggling(b *testing.B) {
	for _, n := range []int{1000, 10000} {
		var events, sightings []byte
		for i := range n {
			events = fmt.Appendf(events, "%c%dA ", "+-"[i%2], i)
		}
		sightings = slices.Concat(events, events)
		ev := evidence(string(events), string(sightings), n+100, false)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				if rows := Target(ev, window).Rows; len(rows) != n {
					b.Fatalf("%d rows, want %d", len(rows), n)
				}
			}
		})
	}
}

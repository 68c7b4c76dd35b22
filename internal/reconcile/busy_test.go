package reconcile

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"labeltrail/internal/timeline"
)

// burst is one label toggled n times in 100 s, with a webhook for each, then read.
func burst(n int) timeline.Evidence {
	ev := evidence("", "", 1000, n%2 == 1)
	for i := range n {
		e := timeline.Event{
			ID: int64(i + 1), Order: int64(i + 1), Label: bug, At: sec(i * 100 / n),
			Action: []timeline.Action{timeline.Labeled, timeline.Unlabeled}[i%2], Actor: timeline.Actor{ID: int64(1 + i%3)},
		}
		ev.Events, ev.Read.Through = append(ev.Events, e), e.Order
		ev.Sightings = append(ev.Sightings, timeline.Sighting{
			ID: timeline.SightingID(fmt.Sprint(i), bug.ID, e.Action), Label: bug, Action: e.Action, Actor: e.Actor, At: e.At, ReceivedAt: e.At,
		})
	}
	return ev
}

func doubleSightings(ev *timeline.Evidence) {
	for _, s := range ev.Sightings {
		s.ID++
		ev.Sightings = append(ev.Sightings, s)
	}
}

func shiftSightings(ev *timeline.Evidence, by time.Duration) {
	for i := range ev.Sightings {
		s := &ev.Sightings[i]
		s.At, s.ReceivedAt = s.At.Add(by), s.ReceivedAt.Add(by)
	}
}

// bursts are the ways in which a burst can reach us. Each still has one row for each action.
var bursts = map[string]func(*timeline.Evidence){
	"plain":   func(*timeline.Evidence) {},
	"doubled": doubleSightings,
	"skewed":  func(ev *timeline.Evidence) { shiftSightings(ev, 15*time.Second) },
	"unread":  func(ev *timeline.Evidence) { ev.Events, ev.Read = nil, nil },
	"half read": func(ev *timeline.Evidence) {
		ev.Events = ev.Events[:len(ev.Events)/2]
		ev.Read.BeganAt, ev.Read.Through = sec(50), int64(len(ev.Events))
	},
	"hidden actors": func(ev *timeline.Evidence) {
		for i := 0; i < len(ev.Events); i += 3 {
			ev.Events[i].Actor = timeline.Actor{}
		}
	},
	"blanked and doubled": func(ev *timeline.Evidence) {
		doubleSightings(ev)
		for i := range ev.Events {
			ev.Events[i].Label = timeline.Label{}
		}
	},
	"one instant, unread": func(ev *timeline.Evidence) {
		ev.Events, ev.Read = nil, nil
		for i := range ev.Sightings {
			ev.Sightings[i].At = epoch
		}
	},
}

func TestABurstHasOneRowForEachAction(t *testing.T) {
	const n = 2000
	for name, reach := range bursts {
		ev := burst(n)
		reach(&ev)
		byActor := map[int64]int{}
		for _, r := range Target(ev, window).Rows {
			if r.SightingID == 0 || r.Label != bug.ID || (r.EventID != 0 && r.Actor.ID != 1+(r.EventID-1)%3) {
				t.Fatalf("%s: got %+v, want a row with its sighting, label and actor", name, r)
			}
			byActor[r.Actor.ID]++
		}
		if want := map[int64]int{1: 667, 2: 667, 3: 666}; !reflect.DeepEqual(byActor, want) {
			t.Errorf("%s: rows by actor %v, want %v", name, byActor, want)
		}
	}
}

func TestCrowdedHistoriesEndEqualToTheTruth(t *testing.T) {
	for seed := range uint64(30) {
		r := rand.New(rand.NewPCG(seed, 4))
		ev := burst(200 + r.IntN(400))
		sent := ev.Sightings
		ev.Sightings = nil
		for _, s := range sent {
			s.At = s.At.Add(time.Duration([]int{0, 0, 0, -1, 2, 28}[r.IntN(6)]) * time.Second)
			for range []int{0, 1, 1, 1, 2}[r.IntN(5)] {
				s.ID, s.ReceivedAt = r.Int64(), s.At.Add(time.Second)
				ev.Sightings = append(ev.Sightings, s)
			}
		}
		res := Target(ev, window)
		if len(res.Rows) != len(ev.Events) {
			t.Fatalf("seed %d: %d rows for %d actions", seed, len(res.Rows), len(ev.Events))
		}
		for i, e := range ev.Events {
			if row := res.Rows[i]; row.EventID != e.ID || row.Actor != e.Actor {
				t.Fatalf("seed %d: row %+v for event %+v", seed, row, e)
			}
		}
		r.Shuffle(len(ev.Sightings), reflect.Swapper(ev.Sightings))
		r.Shuffle(len(ev.Events), reflect.Swapper(ev.Events))
		if !reflect.DeepEqual(res.Rows, Target(ev, window).Rows) {
			t.Fatalf("seed %d: the order of the evidence changed the result", seed)
		}
	}
}

func BenchmarkBurst(b *testing.B) {
	for name, reach := range bursts {
		for _, n := range []int{4000, 16000} {
			ev := burst(n)
			reach(&ev)
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					Target(ev, window)
				}
			})
		}
	}
}

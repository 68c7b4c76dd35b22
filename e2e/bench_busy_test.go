//go:build bench

package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"labeltrail/internal/fake/forge"
)

// toggle adds the label, or removes it if it is on.
func (r *rig) toggle(target *forge.Target) {
	if r.World.AddLabel(target, r.Bug, r.Ann) == nil {
		r.World.RemoveLabel(target, r.Bug, r.Ann)
	}
}

// burst makes a target whose label was toggled n times in 100 s, each with its webhook.
func (r *rig) burst(n int) *forge.Target {
	target := r.Open(forge.PR)
	for range n {
		r.Pass(100 * time.Second / time.Duration(n))
		r.toggle(target)
	}
	r.Courier.SetPolicy(forge.Policy{Workers: 256})
	r.Flush()
	return target
}

func TestBenchBusyTarget(t *testing.T) {
	const events, perSecond = 4000, 300
	r := benchRig(t)
	server := r.seed().serve()
	busy := r.burst(events)
	r.backfill()
	total := benchScale(t, 30*perSecond)
	for range total {
		r.Pass(time.Second / perSecond)
		r.toggle(busy)
	}
	hooks := r.Courier.Take()

	// The other repository gets a delivery every 20 ms or so, each for a new issue.
	sent := 0
	beside := func(done func() bool) (times []time.Duration) {
		for !done() {
			sent++
			times = append(times, timed(func() { r.expect(r.post(server, labelDelivery(fmt.Sprint("other-", sent), sent)), 202, "true") }))
			time.Sleep(20 * time.Millisecond)
		}
		return times
	}
	alone := beside(func() bool { return sent == 200 })

	// Each webhook leaves on time, whether or not those before it have been answered.
	var wg sync.WaitGroup
	var refused, answered atomic.Int64
	busyTimes, start := make([]time.Duration, total), time.Now()
	wg.Go(func() {
		for i, d := range hooks {
			time.Sleep(time.Until(start.Add(time.Duration(i) * time.Second / perSecond)))
			wg.Go(func() {
				defer answered.Add(1)
				busyTimes[i] = timed(func() {
					if r.post(server, d).Status != http.StatusAccepted {
						refused.Add(1)
					}
				})
			})
		}
	})
	during := beside(func() bool { return answered.Load() == int64(total) })
	wg.Wait()
	r.Want("true", `SELECT count(*) >= $1 FROM lt_sightings`, events+total+sent-int(refused.Load()))

	a, b := middle(during), middle(alone)
	figure("%d webhooks, %d a second, on a target with %d events in one window; %d refused (target 0)", total, perSecond, events, refused.Load())
	figure("another repository's median reply: %s against %s alone; %.1f times (target at most 5); slowest %s", a, b, a.Seconds()/b.Seconds(), slices.Max(during))
	figure("the busy target's replies: median %s, slowest %s; peak memory %.0f MB", middle(busyTimes), slices.Max(busyTimes), peakMB(server.Pid))
}

func TestBenchTogglesInAWindow(t *testing.T) {
	const rounds = 15
	r := benchRig(t)
	r.seed().serve()
	var sizes []int
	var targets []*forge.Target
	actions := 0
	for _, full := range []int{2000, 4000, 8000, 16_000} {
		n := benchScale(t, full)
		sizes, targets, actions = append(sizes, n), append(targets, r.burst(n)), actions+n+rounds
	}
	read := timed(func() { r.backfill() })
	times := make([][]time.Duration, len(targets))
	for range rounds {
		r.Pass(time.Second)
		for i, target := range targets {
			r.toggle(target)
			d := r.Courier.Take()[0]
			times[i] = append(times[i], timed(func() { r.deliver(d) }))
		}
	}
	r.backfill()
	r.Want(fmt.Sprint(actions), countSQL)
	r.WantTruth()

	figure("the read that confirms all %d toggles: %s", actions-len(sizes)*rounds, read)
	figure("a delivery at %d toggles in 100 s: %s", sizes[0], middle(times[0]))
	for i := 1; i < len(sizes); i++ {
		a, b := middle(times[i]), middle(times[i-1])
		figure("at %d: %s; %.2f times as much (target at most 2.5)", sizes[i], a, a.Seconds()/b.Seconds())
	}
}

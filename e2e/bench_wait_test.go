//go:build bench

package e2e

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"labeltrail/internal/fake/forge"
	"labeltrail/internal/testrig"
)

func TestBenchFrozenValkey(t *testing.T) {
	r, gate := benchRig(t), testrig.Valkey(t)
	r.serveGated("VALKEY_URL=" + gate.URL())
	n := 0
	deliveries := func(count int) (times []time.Duration) {
		for range count {
			n++
			times = append(times, timed(func() { r.deliver(labelDelivery(fmt.Sprint(n), n)) }))
		}
		return times
	}
	var up, first, down []time.Duration
	for range 5 {
		r.awaitGate("up")
		up = append(up, deliveries(200)...)
		gate.Freeze()
		first, down = append(first, deliveries(1)...), append(down, deliveries(200)...)
		gate.Thaw()
	}
	figure("a delivery: %s with Valkey up; at most %s for the first after it freezes (target at most 50 ms more); %s after that", middle(up), slices.Max(first), middle(down))
}

func TestBenchConfirming(t *testing.T) {
	r := benchRig(t)
	targets := r.seed().Fill(5)
	r.backfill()
	r.World.Clock.UseRealTime()
	r.serve(r.credentials...)
	var times []time.Duration
	for _, target := range targets {
		r.World.AddLabel(target, r.Docs, r.Ann, forge.NullActor)
		r.Flush()
		times = append(times, timed(func() { r.Await("0", countSQL+` WHERE state <> 'confirmed'`) }))
	}
	figure("a provisional row is confirmed after at most %s (target about 10 s)", slices.Max(times))
}

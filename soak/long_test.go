//go:build soak

package soak

import (
	"flag"
	"math/rand/v2"
	"testing"
)

var (
	seed    = flag.Uint64("seed", 0, "the scenario; 0 draws one")
	actions = flag.Int("actions", 20_000, "how many label actions to make, at least")
	kills   = flag.Int("kills", 10, "how often to kill a replica")
)

func TestSoak(t *testing.T) {
	if *actions < 1000 || *kills < 0 {
		t.Fatal("ACTIONS must be at least 1000, and KILLS at least 0")
	}
	if *seed == 0 {
		*seed = 1 + rand.Uint64N(1e9)
	}
	run(t, scenario{seed: *seed, actions: *actions, kills: *kills})
}

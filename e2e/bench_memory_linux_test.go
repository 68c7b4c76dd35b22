//go:build bench

package e2e

import (
	"fmt"
	"testing"
)

func TestBenchLargeBodies(t *testing.T) {
	longest := benchScale(t, 100_000)
	r := benchRig(t)
	for _, large := range append(largeDeliveries,
		largeDelivery{fmt.Sprint(longest, " repositories"), "installation", func() []byte { return installationOf(longest) }, []int{202, 503}},
	) {
		counts := r.postTwelve(large)
		figure("twelve bodies of 24 MB with %s: %.0f MB (target: under 300); replies %v", large.name, peakMB(r.server.Pid), counts)
		r.server.Kill()
	}
}

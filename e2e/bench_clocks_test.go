//go:build bench

package e2e

import (
	"strings"
	"testing"
	"time"
)

// TestBenchClocks times each report with working hours, against the same without. They take turns.
func TestBenchClocks(t *testing.T) {
	targets := benchScale(t, 100_000)
	r := largeRepository(t, targets)
	clocks := [][]string{nil, {"--working-hours", "Mon-Fri 09:00-17:00"}, {"--skip-drafts"}}
	figure("reports at %d events: plain; with working hours (target at most 2 times); skipping drafts", 10*targets)
	for _, report := range []string{"times", "flow --to label-1* --within 16h --by week", "flow-targets --json", "waiting --json", "intervals --json"} {
		times := make([][]time.Duration, len(clocks))
		for range 3 {
			for i, clock := range clocks {
				took, _ := r.measure(append(strings.Fields("report "+report+" acme/widgets --tz Europe/Berlin"), clock...)...)
				times[i] = append(times[i], took)
			}
		}
		plain, working, drafts := middle(times[0]).Seconds(), middle(times[1]).Seconds(), middle(times[2]).Seconds()
		figure("  %-42s %5.2f s; %5.2f s = %.1f; %5.2f s = %.1f", report, plain, working, working/plain, drafts, drafts/plain)
	}
}

//go:build bench

package e2e

import (
	"strings"
	"testing"
	"time"

	"labeltrail/internal/query"
)

// TestBenchStatements times a month's payout and audit in two repositories, of which one has a
// history ten times as long.
func TestBenchStatements(t *testing.T) {
	targets := benchScale(t, 100_000)
	stores := []hubRig{largeRepository(t, targets/10), largeRepository(t, targets)}
	day := func(ago int) string { return time.Now().AddDate(0, 0, -ago).Format(time.DateOnly) }
	month := " acme --since " + day(40) + " --until " + day(10)
	// Every line must pass, or the command would exit 1.
	payout, audit := "payout"+month+" --label-glob label-1*", "audit"+month+" --require label-1 --forbid label-2 --allow missing,forbidden,no_right,self_applied,pushed_since"

	figure("a month at %d events, against the same at %d (target at most 2 times, in under 100 MB)", 10*targets, targets)
	for _, command := range []string{payout, audit} {
		var times [2][]time.Duration
		var peak float64
		for range 9 {
			for i, r := range stores {
				took, mb := r.measure(append(strings.Fields(command), "--json")...)
				times[i], peak = append(times[i], took), max(peak, mb)
			}
		}
		small, large := middle(times[0]).Seconds(), middle(times[1]).Seconds()
		lines := len(statementOf[query.List[struct{}]](stores[1].rig, 0, strings.Fields(command)...).Items)
		figure("  %-7s %4d lines %6.0f ms / %6.0f ms = %.1f; %.0f MB", strings.Fields(command)[0], lines, 1000*large, 1000*small, large/small, peak)
	}
	if paid := statementOf[query.Payout](stores[1].rig, 0, strings.Fields(payout)...); paid.Counts.Hold == 0 || len(paid.Totals) == 0 {
		t.Errorf("the payout has %+v, and %d totals", paid.Counts, len(paid.Totals))
	}
}

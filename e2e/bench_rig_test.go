//go:build bench

package e2e

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/testrig"
)

// The benchmarks print figures and their targets. They fail only if the work was not done.

// benchRig is a rig on a PostgreSQL of its own that syncs every commit to disk.
func benchRig(t *testing.T) hubRig {
	r := newHubRigOn(t, fakegithub.Options{Points: -1, Pad: true}, testrig.Cluster(t).URL())
	r.Want("on on", `SELECT current_setting('fsync'), current_setting('synchronous_commit')`)
	r.run("migrate")
	return r
}

// benchScale is the share of the full size to run at, from LABELTRAIL_BENCH_SCALE.
func benchScale(t *testing.T, full int) int {
	scale, err := strconv.ParseFloat(cmp.Or(os.Getenv("LABELTRAIL_BENCH_SCALE"), "1"), 64)
	if err != nil || scale <= 0 {
		t.Fatal("LABELTRAIL_BENCH_SCALE must be a number above 0, such as 0.1")
	}
	return max(1, int(float64(full)*scale))
}

func figure(format string, args ...any) { fmt.Printf("  "+format+"\n", args...) }

func middle[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

// bytesEach lists the size of each table, with its indexes, divided by a count.
func (r *rig) bytesEach(count int, tables ...string) string {
	return r.Query(`SELECT t, pg_total_relation_size(t::regclass) / $1 FROM unnest($2::text[]) t`, count, tables)
}

var highWater = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// peakMB is the most memory that a running process has held; 0 if the system does not say.
func peakMB(pid int) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if m := highWater.FindSubmatch(status); m != nil {
		kB, _ := strconv.ParseFloat(string(m[1]), 64)
		return kB / 1024
	}
	return 0
}

// measure runs a command that must succeed, and drops its output. Its memory is polled, since
// the figure that comes with an exit status includes this process's.
func (r *rig) measure(args ...string) (took time.Duration, mb float64) {
	var stderr strings.Builder
	cmd := testrig.Command(r.T, slices.Concat(r.env, r.credentials), args...)
	cmd.Stderr = &stderr
	start := time.Now()
	r.must(cmd.Start())
	exit := make(chan error)
	go func() { exit <- cmd.Wait() }()
	for {
		select {
		case err := <-exit:
			if err != nil {
				r.Fatalf("labeltrail %v: %v\n%s", args, err, &stderr)
			}
			return time.Since(start), mb
		case <-time.After(20 * time.Millisecond):
			mb = max(mb, peakMB(cmd.Process.Pid))
		}
	}
}

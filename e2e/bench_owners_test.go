//go:build bench

package e2e

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/fake/forge"
)

// TestBenchOrganisation has a server keep an organisation current, of whose repositories 2%
// change in each round of 15 minutes.
func TestBenchOrganisation(t *testing.T) {
	const rounds, roundsAnHour = 3, 4
	var work []float64
	for _, size := range []int{benchScale(t, 500), benchScale(t, 5000)} {
		r := benchRig(t)
		r.seed()
		repos := r.organisation(size)
		start := r.hub.Stats()
		took, _ := r.measure("backfill", "acme")
		r.Query(`VACUUM ANALYZE`)
		before := r.hub.Stats()
		fullPoints := before.Points - start.Points
		r.serve(r.credentials...)
		cpu := r.postgresSeconds()
		length := timed(func() {
			for round := range rounds {
				for i := round; i < len(repos); i += 50 {
					r.World.RemoveLabel(repos[i].Target(forge.Issue, 1), repos[i].Labels[0], r.Ann)
				}
				r.Courier.Take()
				r.Pass(15 * time.Minute)
				r.Query(`UPDATE lt_syncs SET next_read_at = now(), last_read_at = NULL`)
				r.Query(`UPDATE lt_owners SET next_list_at = now()`)
				listed := func() bool { return r.hub.Stats().Charged-before.Charged >= (round+1)*size/100 }
				for r.Query(`SELECT count(last_read_at) FROM lt_syncs`) != fmt.Sprint(size) || !listed() {
					time.Sleep(time.Second)
				}
			}
		})
		work = append(work, (r.postgresSeconds()-cpu)/float64(rounds*size))
		after := r.hub.Stats()
		r.WantTruth()
		perRound := (after.Points - before.Points) / rounds
		figure("%d repositories: first read in %s; a round in %s, for %d points and %d charged REST requests; %.0f MB (target under 100)",
			size, took.Round(time.Second), (length / rounds).Round(time.Second), perRound, (after.Charged-before.Charged)/rounds, peakMB(r.server.Pid))
		figure("  %d points an hour, and %d with the daily full read (target at most 2,500); PostgreSQL takes %.1f ms a repository",
			roundsAnHour*perRound, roundsAnHour*perRound+fullPoints/24, 1000*work[len(work)-1])
		r.server.Terminate()
	}
	figure("PostgreSQL's work a repository: %.2f times (target at most 1.5)", work[1]/work[0])
}

// postgresSeconds is the processor time of the database's processes so far, ended ones included.
func (r *rig) postgresSeconds() float64 {
	postmaster := r.Query(`SELECT split_part(pg_read_file('postmaster.pid'), E'\n', 1)`)
	children, err := os.ReadFile("/proc/" + postmaster + "/task/" + postmaster + "/children")
	if err != nil {
		r.Skipf("this system does not tell a process's children: %v", err)
	}
	ticks := 0
	for pid := range strings.FieldsSeq(postmaster + " " + string(children)) {
		stat, _ := os.ReadFile("/proc/" + pid + "/stat") // it may just have ended
		if _, after, ok := strings.Cut(string(stat), ") "); ok {
			for _, field := range strings.Fields(after)[11:15] {
				n, _ := strconv.Atoi(field)
				ticks += n
			}
		}
	}
	return float64(ticks) / 100
}

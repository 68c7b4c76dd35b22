package e2e

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/query"
	"labeltrail/internal/testrig"
)

type recordedAction struct {
	ID     int64
	Action string
	Label  string
	Actor  struct{ ID int64 }
	At     time.Time `json:"created_at"`
}

// recordedPull is a line of each of the two recordings.
type recordedPull struct {
	Number         int
	Author         struct{ ID int64 }
	Events, States []recordedAction
	Base           string
	ForcePushes    []time.Time `json:"force_pushes"`
}

// atMerge replays the pull request's events up to its merge, and returns the add behind each label.
func (p recordedPull) atMerge() (merge recordedAction, on map[string]recordedAction) {
	merge, on = p.States[slices.IndexFunc(p.States, func(s recordedAction) bool { return s.Action == "merged" })], map[string]recordedAction{}
	for _, e := range p.Events {
		if cmp.Or(e.At.Compare(merge.At), cmp.Compare(e.ID, merge.ID)) > 0 {
			break
		}
		if delete(on, e.Label); e.Action == "labeled" {
			on[e.Label] = e
		}
	}
	return merge, on
}

// naiveReasons judges a pull request with no help from the product.
func (p recordedPull) naiveReasons(require, forbid string) string {
	_, on := p.atMerge()
	add, required := on[require]
	_, forbidden := on[forbid]
	var reasons []string
	for reason, holds := range map[string]bool{
		"missing": !required, "forbidden": forbidden, "self_applied": required && add.Actor.ID == p.Author.ID,
		"pushed_since": required && slices.ContainsFunc(p.ForcePushes, add.At.Before),
	} {
		if holds {
			reasons = append(reasons, reason)
		}
	}
	slices.Sort(reasons)
	return strings.Join(reasons, " ")
}

func TestAuditOfARecordingEqualsANaiveReplay(t *testing.T) {
	t.Parallel()
	r, pulls := newHubRig(t, fakegithub.Options{}), map[int]*recordedPull{}
	var repo *forge.Repo
	for _, name := range []string{"bitcoin-core-gui-merges.jsonl", "bitcoin-core-gui.jsonl"} {
		recording, err := os.ReadFile(testrig.Reference(t, "snapshots", name))
		r.must(err)
		isTimelines := len(pulls) > 0
		for line := range bytes.Lines(recording) {
			var p recordedPull
			if r.must(json.Unmarshal(line, &p)); !isTimelines {
				pulls[p.Number] = &p
			} else if merged := pulls[p.Number]; merged != nil {
				merged.Author, merged.Events, merged.States = p.Author, p.Events, p.States
			}
		}
		if isTimelines {
			repos, err := r.World.LoadTimelines(bytes.NewReader(recording), false)
			r.must(err)
			repo = repos[0]
		}
	}
	labels := map[string]bool{}
	for number, p := range pulls {
		target := repo.Target(forge.PR, number)
		r.World.SetBase(target, p.Base)
		for _, at := range p.ForcePushes {
			r.World.AddRecordedForcePush(target, at)
		}
		_, on := p.atMerge()
		for name := range on {
			labels[name] = true
		}
	}
	r.Pass(time.Hour)
	counts := r.backfill()
	t.Logf("%d targets for %d points", counts.Targets, counts.Points)
	r.Query(`ANALYZE`)
	r.Want("305 136", `SELECT count(*), count(*) FILTER (WHERE pushed_since) FROM labels_at_merge WHERE NOT estimated`)
	r.Want("332 87", `SELECT count(*), count(*) FILTER (WHERE merged_by_github_id = author_github_id) FROM label_targets WHERE status = 'merged' AND base_branch IS NOT NULL`)

	r.serve()
	const forbid = "CI failed"
	delete(labels, forbid)
	for require := range labels {
		// The recording has no roles.
		audit := fetch[query.Audit](r.rig, "/api/v1/repos/bitcoin-core/gui/audit?"+strings.ReplaceAll("allow=no_right,unknown_applier&require="+require+"&forbid="+forbid, " ", "+"))
		if len(audit.Items) != len(pulls) {
			t.Fatalf("%s: %d lines for %d merges", require, len(audit.Items), len(pulls))
		}
		for _, line := range audit.Items {
			slices.Sort(line.Reasons)
			if got, want := line.Reasons.String(), pulls[line.Number].naiveReasons(require, forbid); got != want {
				t.Error(fmt.Sprint("#", line.Number), require, ": got", got, ", want", want)
			}
		}
	}
}

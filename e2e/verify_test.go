package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/testrig"
	"labeltrail/internal/verify"
)

// verify returns the kinds of difference found, sorted, and checks the exit code against them.
// Without --repair it runs on connections that cannot write.
func (r *rig) verify(flags ...string) string {
	r.Helper()
	env, repair := slices.Concat(r.env, r.credentials), slices.Contains(flags, "--repair")
	if !repair {
		env = append(env, "PGOPTIONS=-c default_transaction_read_only=on")
	}
	stdout, stderr, code := testrig.Run(r.T, env, append([]string{"verify", "--json", r.Repo.FullName()}, flags...)...)
	var report verify.Report
	if err := json.Unmarshal([]byte(stdout), &report); err != nil {
		r.Fatalf("verify %v: exit %d\n%s%s", flags, code, stdout, stderr)
	}
	var kinds []string
	for _, d := range report.Differences {
		kinds = append(kinds, string(d.Kind))
	}
	if want := len(kinds) > 0 && !repair; (code == 1) != want || code > 1 {
		r.Errorf("verify %v: exit %d\n%s%s", flags, code, stdout, stderr)
	}
	slices.Sort(kinds)
	return strings.Join(kinds, " ")
}

// wantMended checks that verify finds just these differences, and that --repair mends them.
func (r *rig) wantMended(what, kinds string, flags ...string) {
	r.Helper()
	for _, got := range []string{r.verify(flags...), r.verify(append(flags, "--repair")...)} {
		if got != kinds {
			r.Errorf("%s: verify %v found %q, want %q", what, flags, got, kinds)
		}
	}
	if got := r.verify(flags...); got != "" {
		r.Errorf("%s: after the repair, verify %v found %q", what, flags, got)
	}
	r.WantTruth()
}

func verifyFindsAndMends(r *rig) {
	r.serve()
	issue, pull := r.Open(forge.Issue), r.Open(forge.PR)
	r.World.AddLabel(issue, r.Bug, r.Ann)
	r.World.AddLabel(pull, r.Bug, r.Bob)
	r.Flush()
	r.Pass(time.Hour)
	if got := r.verify(); got != "" {
		r.Errorf("rows that only await confirmation differ: %s", got)
	}
	r.backfill()

	r.World.AddLabel(pull, r.Docs, r.Bob)
	r.Pass(time.Hour)
	if got := r.verify("--offline"); got != "" {
		r.Errorf("offline, a lost webhook gives %q", got)
	}
	r.wantMended("a lost webhook", "missing wrong_present")
	r.World.RenameLabel(r.Bug, "bounty", r.Ann)
	r.wantMended("a rename", "outdated")
	r.Query(`DELETE FROM label_events WHERE target_type = 'issue'`)
	r.wantMended("a deleted row", "missing")
}

func TestVerifyCatchesChangesByHand(t *testing.T) {
	t.Parallel()
	const columns = `repo_full_name, target_number, target_type, label_name, action, actor_github_id, actor_login, "timestamp"`
	const ours = columns + `, state, repo_id, target_id, label_id, event_id, seq, seen_name`
	const first = ` WHERE id = (SELECT min(id) FROM label_events WHERE target_number = 1 AND action = 'labeled')`
	for _, flags := range [][]string{nil, {"--offline"}} {
		t.Run(fmt.Sprint(flags), func(t *testing.T) {
			r := seeded(t, fakegithub.Behaviour{})
			pull := r.Open(forge.PR)
			r.World.AddLabel(pull, r.Bug, r.Bob)
			r.World.RemoveLabel(pull, r.Bug, r.Ann)
			r.World.AddLabel(r.Open(forge.PR), r.Docs, r.Ann)
			r.Pass(time.Hour)
			r.backfill()
			for _, c := range [][2]string{
				{`DELETE FROM label_events` + first, "missing"},
				{`INSERT INTO label_events (` + columns + `) SELECT ` + columns + ` FROM label_events` + first, "extra"},
				{`INSERT INTO label_events (` + ours + `) SELECT ` + ours + ` FROM label_events` + first, "extra"},
				{`INSERT INTO label_events (` + columns + `) VALUES ('acme/widgets', 77, 'pr', 'bounty', 'labeled', '1', 'eve', now())`, "extra"},
				{`UPDATE label_events SET actor_github_id = '1'` + first, "misattributed"},
				{`UPDATE label_events SET actor_login = 'eve'` + first, "altered"},
				{`UPDATE label_events SET label_name = 'bounty'` + first, "altered"},
				{`UPDATE label_events SET action = 'unlabeled'` + first, "altered"},
				{`UPDATE label_events SET "timestamp" = "timestamp" - interval '1 day'` + first, "altered"},
				{`UPDATE label_events SET state = 'provisional', github_node_id = NULL` + first, "altered"},
				{`UPDATE label_events SET target_number = 2` + first, "altered"},
				{`UPDATE label_events SET repo_full_name = 'eve/widgets'` + first, "altered"},
				{`UPDATE lt_intervals SET actor_id = 1 WHERE ended_at IS NULL`, "wrong_answer wrong_present"},
				{`DELETE FROM lt_intervals`, "wrong_answer wrong_answer wrong_present"},
				{`UPDATE lt_intervals SET ended_at = ended_at + interval '1 s'`, "wrong_answer"},
				{`DELETE FROM lt_signs`, "wrong_answer"},
				{`INSERT INTO lt_state_changes SELECT min(id), 0, now(), 1, 'eve', 'closed', 'confirmed' FROM lt_targets`, "wrong_answer"},
				{`UPDATE lt_targets SET closed_during = '{[2020-01-01,)}' WHERE number = 1`, "wrong_answer"},
				{`UPDATE lt_targets SET derived_merged_at = now() WHERE number = 1`, "wrong_answer"},
			} {
				r.Query(c[0])
				r.wantMended(c[0], c[1], flags...)
			}
		})
	}
}

func TestVerifyAgainstAMisbehavingGitHub(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	var issues []*forge.Target
	for range 90 {
		issues = append(issues, r.World.Open(r.Repo, forge.Issue, r.Bob, "A title", r.Bug))
	}
	r.Pass(time.Hour)
	r.backfill()
	r.World.SetHidden(issues[0].Events[0], true) // no difference: nothing is forgotten
	r.World.Delete(issues[1], r.Ann)
	r.Query(`UPDATE lt_events SET actor_id = 1 WHERE target_id = (SELECT max(id) FROM lt_targets)`)
	r.run("verify", "--offline", "--repair", "acme/widgets") // the rows now follow false evidence
	r.hub.SetBehaviour(fakegithub.Behaviour{HeavyPage: 40})
	r.hub.FailNext(fakegithub.RateLimited, fakegithub.NoFault, fakegithub.Empty200, fakegithub.NoFault, fakegithub.NullNode)
	r.wantMended("false evidence and a deleted issue", "misattributed outdated wrong_present wrong_present")
	if early := r.hub.Stats().Early; early > 0 {
		t.Errorf("%d requests did not wait as told", early)
	}

	r.Query(`DELETE FROM label_events WHERE target_number = 3`)
	if stdout, _, _ := r.try("verify", "https://github.com/ACME/widgets"); !strings.Contains(stdout, `issue #3`) || !strings.Contains(stdout, `labeled "bug" by bob`) {
		t.Errorf("the table does not say what is missing:\n%s", stdout)
	}
	if _, stderr, code := testrig.Run(t, r.env, "verify", "acme/widgets"); code != 1 || !strings.Contains(stderr, "--offline") {
		t.Errorf("with no token: exit %d, %s", code, stderr)
	}
}

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/testrig"
)

func TestBackfillFollowsNestedPages(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	for _, target := range r.Fill(2) {
		r.Deepen(target)
	}
	r.World.AddLabel(r.Open(forge.PR), r.Docs, r.Ann, forge.NullActor, forge.RecordedTwice)
	r.Pass(time.Hour)
	if out := r.run("backfill", " https://github.com/ACME/Widgets/pulls "); !strings.Contains(out, "784 new, 0 confirmed, 0 unchanged") || !strings.Contains(out, "points spent") {
		t.Errorf("the summary is %s", out)
	}
	r.WantTruth()
	r.Want("263", `SELECT count(*) FROM present_labels`)
}

func TestBackfillNamesWhatIsWrong(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{DenyCollaborators: true})
	r.Fill(1)
	for _, c := range []struct {
		env, repo string
		code      int
		says      string
	}{
		{"GITHUB_TOKEN=ghp_wrong", "acme/widgets", 1, "check GITHUB_TOKEN"},
		{"GITHUB_TOKEN=", "acme/widgets", 1, "set GITHUB_TOKEN"},
		{"X=", "acme/nothing", 1, "has no repository acme/nothing"},
		{"X=", "widgets", 1, "write owner/name"},
		{"X=", "acme/wid gets", 2, "owner/name"},
		{"ALLOWED_OWNERS=others", "acme/widgets", 2, "ALLOWED_OWNERS"},
	} {
		_, stderr, code := testrig.Run(t, slices.Concat(r.env, r.credentials, []string{c.env}), "backfill", c.repo)
		if code != c.code || !strings.Contains(stderr, c.says) || strings.Contains(stderr, "ghp_") {
			t.Errorf("%s backfill %s: exit %d, %s", c.env, c.repo, code, stderr)
		}
	}
	r.Want("0", `SELECT count(*) FROM lt_repos`)
	if _, stderr, code := r.try("backfill", "acme/widgets"); code != 0 || !strings.Contains(stderr, "warning: acme/widgets: maintainers") {
		t.Errorf("with collaborators denied: exit %d, %s", code, stderr)
	}
	r.WantTruth()
}

func TestMaintainersFollowTheProvider(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	const sql = `SELECT repo_full_name, login, association FROM maintainers ORDER BY 1, 2`
	r.World.SetCollaborators(r.Repo, r.Bob)
	r.World.NewRepo(r.Bob, "Own")
	for _, denied := range []bool{false, true} {
		r.hub.SetBehaviour(fakegithub.Behaviour{DenyMembers: denied})
		r.backfill()
		r.Want("acme/widgets ann MEMBER; acme/widgets bob COLLABORATOR; bob/own bob OWNER", sql)
	}
	r.World.SetCollaborators(r.Repo)
	r.backfill()
	r.Want("acme/widgets ann MEMBER; bob/own bob OWNER", sql)
}

func TestBackfillStoppedAfterEachPage(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.Deepen(r.Fill(320)[7])
	r.backfill()
	requests, points := r.hub.Stats().Requests, r.hub.Stats().Points
	const everything = `SELECT md5(string_agg(concat_ws(' ', target_type, target_number, label_name, action, actor_github_id, "timestamp", seq, state, github_node_id), ','
		ORDER BY github_node_id)), (SELECT count(*) FROM present_labels), (SELECT count(*) FROM maintainers), (SELECT watermark IS NOT NULL FROM lt_syncs) FROM label_events`
	whole := r.Query(everything)
	for stop := 1; stop <= requests; stop++ {
		r.Query(`TRUNCATE label_events, maintainers, lt_events, lt_targets, lt_intervals, lt_signs, lt_state_reports, lt_state_changes, lt_labels, lt_owner_rosters, lt_repos CASCADE`)
		before := r.hub.Stats()
		pid, stopped := make(chan int, 1), make(chan struct{})
		r.hub.Before(func(req fakegithub.Request) fakegithub.Fault {
			if req.N == before.Requests+stop {
				_ = syscall.Kill(<-pid, []syscall.Signal{syscall.SIGKILL, syscall.SIGINT}[stop%2])
				<-stopped
			}
			return fakegithub.NoFault
		})
		p := testrig.Start(t, slices.Concat(r.env, r.credentials), "backfill", "acme/widgets")
		pid <- p.Pid
		code := p.Wait()
		close(stopped)
		if code == 0 {
			t.Fatalf("it was not stopped at request %d", stop)
		}
		r.backfill()
		r.Want(whole, everything)
		// At most the step that was cut is repeated, and then what changed meanwhile is listed.
		if spent := r.hub.Stats().Points - before.Points; spent > points+9 {
			t.Errorf("stopped at request %d, it spent %d points against %d", stop, spent, points)
		}
	}
}

func TestMaintainersLeaveHalfOfRESTsBudget(t *testing.T) {
	t.Parallel()
	r := newHubRig(t, fakegithub.Options{Points: 10})
	r.seed().Fill(1)
	var members []*forge.Account
	for i := range 1200 {
		members = append(members, r.World.NewAccount(fmt.Sprint("member", i), forge.User))
	}
	r.World.SetMembers(r.Owner, members...)
	if _, stderr, code := r.try("backfill", "acme/widgets"); code != 0 || !strings.Contains(stderr, "only 4 of the credential's 10 REST requests") {
		t.Errorf("exit %d, %s", code, stderr)
	}
	r.WantTruth()
}

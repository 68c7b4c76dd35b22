package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/query"
	"labeltrail/internal/testrig"
)

// request asks for a read, and returns its job's id.
func (r *rig) request(route, body string) int64 {
	r.Helper()
	resp := r.call(http.MethodPost, "/api/v1/admin/"+route, body)
	var reply struct{ JobID int64 }
	if json.Unmarshal([]byte(resp.Body), &reply) != nil || resp.Status != http.StatusCreated {
		r.Fatalf("%s: %d %s", route, resp.Status, resp.Body)
	}
	return reply.JobID
}

func (r *rig) awaitJob(id int64) (run schedule.Run) {
	r.Helper()
	testrig.Eventually(r.T, testrig.Patience, "the job to end", func() bool {
		run = fetch[schedule.Run](r, fmt.Sprint("/api/v1/admin/jobs/", id))
		return run.Finished()
	})
	return run
}

func TestTwoReplicasConvergeByThemselves(t *testing.T) {
	t.Parallel()
	r := newHubRig(t, fakegithub.Options{Points: -1, Behaviour: fakegithub.Behaviour{HeavyPage: 40}})
	driver := forge.NewDriver(r.World, forge.DriverOptions{Seed: 4, Repos: 50, Targets: 200})
	env := append(r.credentials, "BACKFILL_INTERVAL=3s")
	survivor, victim := r.serve(env...), r.serve(env...)
	r.Courier.SetURLs(survivor.URL+r.hookPath, victim.URL+r.hookPath)
	r.Courier.SetPolicy(forge.Policy{Seed: 4, Lose: .2, Repeat: .05, Shuffle: true, Workers: 4})
	r.server = survivor
	for _, repo := range driver.Repos {
		r.request("repos/register", fmt.Sprintf(`{"repoFullName":%q}`, repo.FullName()))
	}

	// Every seventh request meets the next fault in turn, until each has been met.
	faults := fakegithub.AllFaults()
	var met atomic.Int32
	r.hub.Before(func(req fakegithub.Request) fakegithub.Fault {
		if n := int(met.Load()); req.GraphQL && req.N%7 == 0 && n < len(faults) {
			if met.Add(1); faults[n] != fakegithub.SecondaryBlind {
				return faults[n]
			}
		}
		return fakegithub.NoFault
	})
	for round := 0; round < 30 || int(met.Load()) < len(faults); round++ {
		driver.Steps(15)
		_ = r.Courier.Send(t.Context()) // half of them go to a dead replica
		time.Sleep(250 * time.Millisecond)
		if round == 20 {
			if s := r.hub.Stats(); s.PeakInFlight != 1 || s.Early > 0 {
				t.Errorf("stats %+v: want one request at a time, and none too early", s)
			}
			victim.Kill()
		}
	}
	r.Pass(time.Hour)
	r.AwaitTruth()
}

func TestDeadReplicasWorkIsTakenOver(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.Fill(400)
	victim, killed := r.serve(r.credentials...), make(chan struct{})
	r.hub.Before(func(req fakegithub.Request) fakegithub.Fault {
		if req.N == 4 {
			victim.Kill()
			close(killed)
		}
		return fakegithub.NoFault
	})
	job := r.request("backfill", `{"repoFullName":"acme/widgets"}`)
	<-killed
	r.serve(r.credentials...)
	if run := r.awaitJob(job); run.Phase != schedule.Done || run.Counts.New != 400 || r.hub.Stats().Points > 9 {
		t.Errorf("the job ended as %+v after %d points, want it resumed", run, r.hub.Stats().Points)
	}
	r.WantTruth()
}

func TestReserveIsLeftAndNoRepositoryStarves(t *testing.T) {
	t.Parallel()
	r := newHubRig(t, fakegithub.Options{Points: 30})
	r.seed().Fill(2500)
	huge, broken := r.Repo, r.World.NewRepo(r.Owner, "broken")
	r.Repo = r.World.NewRepo(r.Owner, "small")
	r.Bug = r.World.NewLabel(r.Repo, "bug", r.Ann)
	r.Fill(2)
	r.serve()
	for _, repo := range []*forge.Repo{huge, broken, r.Repo} {
		r.World.NewLabel(repo, "first sight", r.Ann)
	}
	r.Flush()
	r.World.SetAccessLost(broken, true)
	r.serve(append(r.credentials, "RATE_LIMIT_RESERVE=20")...)
	r.Await("true", `SELECT min(points_left) <= 8 FROM lt_accounts WHERE points_limit > 0`)
	r.Want("2", countSQL+` WHERE repo_full_name = 'acme/small'`)

	// What is left above the reserve is for confirming deliveries.
	r.World.AddLabel(r.Repo.Target(forge.Issue, 1), r.Repo.LabelNamed("first sight"), r.Ann)
	r.Flush()
	r.Await("3", countSQL+` WHERE repo_full_name = 'acme/small' AND state = 'confirmed'`)
	if spent := r.hub.Stats().Points; spent > 24 {
		t.Errorf("%d of 30 points were spent, with a fifth in reserve", spent)
	}

	var status query.Status
	r.must(json.Unmarshal([]byte(r.run("status", "--json")), &status))
	bad, small, big := status.Repos[0], status.Repos[1], status.Repos[2]
	if bad.LastError == nil || bad.LastReadAt != nil || small.LastReadAt == nil || *small.PointsLeft != 30-r.hub.Stats().Points ||
		big.Jobs[0].Total != 2500 || big.Jobs[0].Counts.Targets == 0 {
		t.Errorf("the status is %+v", status)
	}
	if table := r.run("status"); !strings.Contains(table, "of 2,500 targets") || !strings.Contains(table, "has no repository acme/broken") {
		t.Errorf("the table is\n%s", table)
	}
	r.expect(r.call(http.MethodGet, "/api/v1/admin/status?repo=ACME/broken", ""), 200, "has no repository acme/broken")
	for _, line := range []string{
		`labeltrail_repo_failing{repo="acme/broken"} 1`, `labeltrail_job_targets_total{kind="full",repo="acme/widgets"} 2500`,
		`labeltrail_deliveries_total{outcome="stored",platform="github"} 1`, `labeltrail_delivery_seconds_count{platform="github"} 1`,
		`labeltrail_repo_rows{repo="acme/small",state="provisional"} 0`, `labeltrail_points_left{`,
	} {
		r.expect(r.call(http.MethodGet, "/metrics", ""), 200, line)
	}
	for line := range strings.Lines(r.server.Logs()) {
		if !json.Valid([]byte(line)) || strings.Contains(line, fakegithub.Token) {
			t.Errorf("this line of the log is not JSON, or has the token: %s", line)
		}
	}
}

func TestRequestsCoalesceAndUntrackingSticks(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	pull := r.Fill(2)[1]
	r.serve()
	r.World.AddLabel(pull, r.Docs, r.Ann)
	r.Flush()
	const body = `{"repoFullName":"Acme/Widgets"}`
	job := r.request("backfill", body)
	if again := r.request("repos/register", body); again != job {
		t.Errorf("two requests made the jobs %d and %d", job, again)
	}
	r.expect(r.call(http.MethodPost, "/api/v1/admin/backfill", `{"repoFullName":"acme/widgets","days":0}`), 400, "days")
	r.serve(r.credentials...)
	r.expect(r.call(http.MethodPost, "/api/v1/admin/backfill", `{"repoFullName":"acme/nothing"}`), 404, "acme/nothing")
	r.awaitJob(job)
	if out := r.run("status", "--job", fmt.Sprint(job)); !strings.Contains(out, "done") {
		t.Errorf("the job shows as\n%s", out)
	}
	r.WantTruth()

	r.expect(r.call(http.MethodPost, "/api/v1/admin/repos/untrack", body), 200, `"tracked":false`)
	r.World.RemoveLabel(pull, r.Docs, r.Ann)
	d := r.Courier.Take()[0]
	r.expect(r.post(r.server, d), 202, "untracked")
	r.Want("untracked 3", `SELECT tracking, (`+countSQL+`) FROM lt_repos`)
	r.awaitJob(r.request("repos/register", body))
	r.expect(r.post(r.server, d), 202, "true")
	r.WantTruth()
}

func TestSuspendedBackfillHoldsUpNoRead(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	issue := r.Fill(200)[0]
	env := slices.Concat(r.env, r.credentials)
	pid, stopped := make(chan int, 1), make(chan struct{})
	r.hub.Before(func(req fakegithub.Request) fakegithub.Fault {
		if req.N == 2 { // the first page, whose reply then waits in the sleeper's socket
			_ = syscall.Kill(<-pid, syscall.SIGSTOP)
			close(stopped)
		}
		return fakegithub.NoFault
	})
	sleeper := testrig.Start(t, env, "backfill", "acme/widgets")
	pid <- sleeper.Pid
	<-stopped
	since, holder := time.Now(), fmt.Sprint("in use by labeltrail pid ", sleeper.Pid)
	r.serve(r.credentials...)
	second := testrig.Start(t, env, "backfill", "acme/widgets")
	testrig.Eventually(t, testrig.Patience, "the second backfill to say what it waits for", func() bool { return strings.Contains(second.Logs(), holder) })
	r.World.RemoveLabel(issue, r.Bug, r.Ann)
	r.Flush()
	r.Pass(time.Hour)
	testrig.Eventually(t, testrig.Patience, "the wait to show in status", func() bool {
		time.Sleep(time.Second)
		_, stderr, _ := r.try("status")
		return strings.Contains(stderr, holder) && strings.Contains(stderr, "stopped answering") && strings.Contains(stderr, fmt.Sprint("pid ", second.Pid))
	})
	r.AwaitTruth()
	if code := second.Wait(); code != 0 || time.Since(since) > time.Minute {
		t.Errorf("after %s the second backfill ended with %d: %s", time.Since(since), code, second.Logs())
	}

	before := r.Query(versionsSQL)
	r.must(syscall.Kill(sleeper.Pid, syscall.SIGCONT))
	if code := sleeper.Wait(); code != 0 {
		t.Errorf("the sleeper ended with %d: %s", code, sleeper.Logs())
	}
	r.WantTruth()
	r.Want(before, versionsSQL)
	r.Want("0 <nil>", `SELECT failures, last_error FROM lt_syncs`)
}

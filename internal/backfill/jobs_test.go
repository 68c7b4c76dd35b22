package backfill_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/testrig"
)

func TestLaggingAPIIsAskedAgain(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{Lag: 5 * time.Second})
	pull := r.Open(forge.PR)
	r.World.Clock.UseRealTime()
	r.serve(r.credentials...)
	r.backfill()
	r.World.AddLabel(pull, r.Bug, r.Ann)
	r.Flush()
	r.Await("labeled bug ann confirmed", rowsSQL)
	r.Want("1", `SELECT count(*) FROM lt_runs`)
}

func TestWebhookDuringAReadIsNotForgotten(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	pull := r.Open(forge.PR)
	r.backfill()
	proxy := testrig.Proxy(t, r.DBURL)
	other := r.serve().URL + "/webhooks/github"
	r.World.AddLabel(pull, r.Bug, r.Ann)
	r.Flush()
	// The read has its reply, and is about to store it.
	var once sync.Once
	r.hub.Before(func(fakegithub.Request) fakegithub.Fault {
		once.Do(func() {
			proxy.OnSend("pg_advisory_xact_lock_shared", func() testrig.Verdict {
				r.World.AddLabel(pull, r.Docs, r.Bob)
				r.Courier.SetURLs(other)
				r.Flush()
				return testrig.Forward
			})
		})
		return fakegithub.NoFault
	})
	r.serve(append(r.credentials, "DATABASE_URL="+proxy.URL())...)
	r.Await("labeled bug ann confirmed; labeled docs bob confirmed", rowsSQL)
	r.Want("1", `SELECT count(*) FROM lt_runs`)
}

func TestRollingFullReadCatchesWhatMovesNoUpdateTime(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	targets := r.Fill(3)
	r.backfill()
	r.World.DropLabel(targets[0], r.Bug)
	r.World.Delete(targets[2], r.Ann)
	r.backfill()
	r.Want("3", `SELECT count(*) FROM present_labels`)
	r.serve(append(r.credentials, "BACKFILL_INTERVAL=1s", "FULL_READ_INTERVAL=2s")...)
	r.AwaitTruth()
}

// TestWaitsHoldNoWorker has more credentials told to wait than there are workers.
func TestWaitsHoldNoWorker(t *testing.T) {
	r := newRig(t, fakegithub.Options{AppID: 7})
	r.Fill(2)
	r.hub.Before(func(req fakegithub.Request) fakegithub.Fault {
		if req.GraphQL && req.Variables["owner"] != "acme" {
			return fakegithub.SecondaryBlind
		}
		return fakegithub.NoFault
	})
	r.serve(r.credentials...)
	for i := range 6 {
		owner := r.World.NewAccount(fmt.Sprint("limited", i), forge.Org)
		r.World.NewRepo(owner, "repo")
		r.hub.Install(owner)
	}
	r.Flush()
	r.Await("6", `SELECT count(*) FROM lt_accounts WHERE not_before > now() + interval '30 seconds'`)
	r.hub.Install(r.Owner)
	r.Flush()
	r.AwaitTruth()
	if s := r.hub.Stats(); s.Faults[fakegithub.SecondaryBlind] != 6 || s.Early > 0 {
		t.Errorf("stats %+v: want each limited credential to have asked once", s)
	}
	if resting := r.status().Accounts[0]; resting.WaitUntil == nil || !strings.HasPrefix(resting.Name, "app-7/") {
		t.Errorf("the status of a limited credential is %+v", resting)
	}
}

func TestManyRequestsAtOnceDoNotFillThePool(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	service := r.service()
	var wg sync.WaitGroup
	for i := range 40 {
		ref := refOf(r.World.NewRepo(r.Owner, fmt.Sprint("r", i)))
		wg.Go(func() {
			if _, _, err := service.Request(t.Context(), ref, schedule.Request{}); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	r.Want("40", `SELECT count(*) FROM lt_runs WHERE phase = 'listing'`)
}

func TestLeaderWithoutCredentialsHoldsUpNoRead(t *testing.T) {
	r := newRig(t, fakegithub.Options{AppID: 7})
	r.Fill(2)
	r.Query(`INSERT INTO lt_redeliveries VALUES ('old', 1, now() - interval '1 year', false)`)
	r.serve()
	r.Await("0", `SELECT count(*) FROM lt_redeliveries`) // it leads, and has pruned
	r.hub.Install(r.Owner)
	r.Flush()
	r.serve(r.credentials...)
	r.AwaitTruth()
	r.Await("1", `SELECT count(scanned_at) FROM lt_accounts`)
}

package backfill_test

import (
	"strings"
	"sync"
	"testing"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/testrig"
)

func TestAppRenewsTokensAndRecoversDeliveries(t *testing.T) {
	r := newRig(t, fakegithub.Options{AppID: 7})
	r.Fill(200)
	r.World.Clock.UseRealTime()
	theirs := r.World.NewRepo(r.Bob, "own")
	r.World.Open(theirs, forge.Issue, r.Bob, "A title", r.World.NewLabel(theirs, "bug", r.Bob))
	var mu sync.Mutex
	readers, asked := map[string]bool{}, map[string]int{}
	r.hub.Before(func(req fakegithub.Request) fakegithub.Fault {
		mu.Lock()
		defer mu.Unlock()
		if req.GraphQL {
			readers[req.Credential] = true
			r.hub.Revoke(req.Token) // an unused one, once refused, would be waited for as too new
		} else if strings.HasSuffix(req.Path, "/attempts") {
			asked[req.Path]++
		}
		return fakegithub.NoFault
	})
	r.serve(append(r.credentials, "BACKFILL_INTERVAL=200ms", "ALLOWED_OWNERS=acme,bob")...)
	r.hub.Install(r.Owner)
	r.hub.Install(r.Bob)
	r.Flush()
	r.AwaitTruth()

	// One delivery is lost, and another is refused every time.
	r.hub.Install(r.Ann)
	r.Courier.SetPolicy(forge.Policy{Lose: 1})
	r.World.RenameLabel(r.Bug, "bounty", r.Bob)
	r.Courier.SetPolicy(forge.Policy{})
	testrig.Eventually(t, testrig.Patience, "the rename's actor, and three tries at the other", func() bool {
		_ = r.Courier.Send(t.Context())
		return r.Query(`SELECT old_name, new_name, actor_login FROM label_changes`) == "bug bounty bob" &&
			r.Query(`SELECT max(asked) FROM lt_redeliveries`) == "3"
	})
	r.Query(`UPDATE lt_redeliveries SET not_before = now()`)
	for range 2 {
		r.Await("true", `SELECT max(scanned_at) > $1::text::timestamptz FROM lt_accounts`, r.Query(`SELECT now()::text`))
	}
	r.Want("3", `SELECT max(asked) FROM lt_redeliveries`)
	mu.Lock()
	defer mu.Unlock()
	if tokens := r.hub.Stats().Tokens; len(readers) != 2 || tokens <= len(readers) || len(asked) < 2 {
		t.Errorf("read as %v with %d tokens, and asked for %v", readers, tokens, asked)
	}
}

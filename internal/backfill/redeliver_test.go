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
	r.fill(200)
	r.world.Clock.UseRealTime()
	theirs := r.world.NewRepo(r.bob, "own")
	r.world.Open(theirs, forge.Issue, r.bob, "A title", r.world.NewLabel(theirs, "bug", r.bob))
	var mu sync.Mutex
	readers, asked := map[string]bool{}, map[string]int{}
	r.hub.Before(func(req fakegithub.Request) fakegithub.Fault {
		mu.Lock()
		defer mu.Unlock()
		if req.GraphQL {
			readers[req.Credential] = true
			r.hub.ExpireTokens()
		} else if strings.HasSuffix(req.Path, "/attempts") {
			asked[req.Path]++
		}
		return fakegithub.NoFault
	})
	r.serve(append(r.credentials, "BACKFILL_INTERVAL=200ms", "ALLOWED_OWNERS=acme,bob")...)
	r.hub.Install(r.owner)
	r.hub.Install(r.bob)
	r.flush()
	r.awaitTruth()

	// One delivery is lost, and another is refused every time.
	r.hub.Install(r.ann)
	r.courier.SetPolicy(forge.Policy{Lose: 1})
	r.world.RenameLabel(r.bug, "bounty", r.bob)
	r.courier.SetPolicy(forge.Policy{})
	testrig.Eventually(t, patience, "the rename's actor, and three tries at the other", func() bool {
		_ = r.courier.Send(t.Context())
		return r.query(`SELECT old_name, new_name, actor_login FROM label_changes`) == "bug bounty bob" &&
			r.query(`SELECT max(asked) FROM lt_redeliveries`) == "3"
	})
	r.query(`UPDATE lt_redeliveries SET not_before = now()`)
	for range 2 {
		r.await("true", `SELECT max(scanned_at) > $1::text::timestamptz FROM lt_accounts`, r.query(`SELECT now()::text`))
	}
	r.want("3", `SELECT max(asked) FROM lt_redeliveries`)
	mu.Lock()
	defer mu.Unlock()
	if len(readers) != 2 || len(asked) < 2 {
		t.Errorf("read as %v, and asked for %v", readers, asked)
	}
}

package store_test

import (
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"labeltrail/internal/pg"
	"labeltrail/internal/slicex"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

func (b *bed) claim(d timeline.Delivery, want store.Outcome) store.Claim {
	b.Helper()
	claim, outcome, err := b.store.Claim(b.Context(), d, time.Hour)
	b.must(err)
	b.equal("claim of "+d.ID, outcome, want)
	return claim
}

func (b *bed) expire(d timeline.Delivery) {
	b.Exec(`UPDATE processed_events SET expires_at = now() WHERE event_id = $1`, d.ID)
}

func TestADeliveryTakesEffectOnce(t *testing.T) {
	b := newBed(t)
	first, second := b.hook(1, added(0, bug, ann, day(2))), b.hook(2, added(0, bug, ann, day(2)))
	b.equal("a batch with a copy", b.deliver(first, first), "[stored repeat]")
	b.equal("a later batch", b.deliver(first, second), "[repeat stored]")
	b.Want("2 2", `SELECT count(*), (SELECT count(*) FROM lt_sightings) FROM label_events`)
}

func TestSimultaneousCopiesAreStoredOnce(t *testing.T) {
	b := newBed(t)
	d := b.hook(1, added(0, bug, ann, day(2)))
	receipts, errs := make([][]store.Receipt, 8), make([]error, 8)
	var wg sync.WaitGroup
	for i := range receipts {
		wg.Go(func() {
			for again := true; again; again = pg.Contended(errs[i]) {
				receipts[i], errs[i] = b.store.DeliverTargets(t.Context(), []timeline.Delivery{d})
			}
		})
	}
	wg.Wait()
	b.must(errors.Join(errs...))
	outcomes := slicex.Map(slices.Concat(receipts...), func(r *store.Receipt) store.Outcome { return r.Outcome })
	notRepeats := slices.DeleteFunc(slices.Clone(outcomes), func(o store.Outcome) bool { return o == store.Repeat })
	if !slices.Equal(notRepeats, []store.Outcome{store.Stored}) {
		t.Errorf("got %v, want one stored among repeats", outcomes)
	}
	b.Want("1", `SELECT count(*) FROM lt_sightings`)
}

func TestAFailedDeliveryKeepsNoClaim(t *testing.T) {
	b := newBed(t)
	d := b.hook(1, added(0, bug, ann, day(2)))
	b.Exec(`ALTER TABLE label_events ADD CONSTRAINT refuse CHECK (false)`)
	if _, err := b.store.DeliverTargets(t.Context(), []timeline.Delivery{d}); err == nil {
		t.Fatal("the delivery was stored")
	}
	b.Exec(`ALTER TABLE label_events DROP CONSTRAINT refuse`)
	b.equal("its redelivery", b.deliver(d), "[stored]")
}

func TestAnUntrackedRepositoryKeepsNoClaim(t *testing.T) {
	b := newBed(t)
	action, rename := b.hook(1, added(0, bug, ann, day(2))), b.labelRename(bug, "bug", "bounty", ann)
	b.must(b.store.SetTracking(t.Context(), b.repo, store.Dropped))
	b.equal("writes", b.writesOf(func() {
		b.equal("an action and its copy", b.deliver(action, action), "[untracked untracked]")
		b.equal("a rename", b.change(rename), store.Untracked)
	}), "")
	b.must(b.store.SetTracking(t.Context(), b.repo, store.Tracked))
	b.equal("the action, once tracked", b.deliver(action), "[stored]")
}

func TestAPendingClaimHoldsOthersOff(t *testing.T) {
	b := newBed(t)
	d := b.hook(1, added(0, bug, ann, day(2)))
	claim := b.claim(d, store.Stored)
	b.claim(d, store.InProgress)
	b.equal("a batch", b.deliver(d, d), "[in_progress in_progress]")

	b.must(b.store.Release(t.Context(), claim))
	b.must(b.store.Complete(t.Context(), b.claim(d, store.Stored)))
	b.claim(d, store.Repeat)
	b.equal("a batch after completion", b.deliver(d), "[repeat]")
}

func TestAClaimThatWasTakenOverIsPowerless(t *testing.T) {
	b := newBed(t)
	d := b.delivery(timeline.Repo{Platform: timeline.GitHub}, ann)
	d.Account = &timeline.AccountChange{Host: "github.com", CredentialKey: 5, Track: []timeline.Repo{githubRepo(101, "acme/gadgets")}}
	slow := b.claim(d, store.Stored)
	b.expire(d)
	taker := b.claim(d, store.Stored)

	b.equal("the slow holder's writes", b.writesOf(func() {
		for _, err := range []error{b.store.ChangeAccount(t.Context(), slow, d), b.store.Complete(t.Context(), slow)} {
			if !errors.Is(err, store.ErrClaimLost) {
				t.Errorf("got %v, want ErrClaimLost", err)
			}
		}
		b.must(b.store.Release(t.Context(), slow))
	}), "")

	b.must(b.store.ChangeAccount(t.Context(), taker, d))
	b.must(b.store.Complete(t.Context(), taker))
	b.Want("acme/gadgets", `SELECT full_name FROM lt_repos WHERE installation = 5`)
}

func TestSweepRemovesOnlyExpiredPendingClaims(t *testing.T) {
	b := newBed(t)
	b.Exec(`INSERT INTO processed_events (event_id, platform, status, expires_at) VALUES
		('done', 'github', DEFAULT, now() - interval '1 year'), ('expired', 'github', 'pending', now()), ('live', 'github', 'pending', now() + interval '1 hour')`)
	swept, err := b.store.SweepClaims(t.Context())
	b.must(err)
	b.equal("swept", swept, int64(1))
	b.Want("done; live", `SELECT event_id FROM processed_events ORDER BY 1`)
}

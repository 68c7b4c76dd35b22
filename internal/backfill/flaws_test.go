package backfill_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"labeltrail/internal/backfill"
	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/verify"
)

type flaws = fakegithub.Flaws

func (r *rig) flaw(f flaws) { r.hub.SetBehaviour(fakegithub.Behaviour{Flaws: f}) }

var full = schedule.Request{Full: true}

// wantFailure reads, and must be told of each fragment in the error.
func (r *rig) wantFailure(req schedule.Request, fragments ...string) {
	r.Helper()
	_, err := r.tryBackfill(r.Context(), req)
	wantIn(r.T, "the error", fmt.Sprint(err), fragments...)
}

func wantIn(t *testing.T, what, text string, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if !strings.Contains(text, fragment) {
			t.Errorf("%s lacks %q: %s", what, fragment, text)
		}
	}
}

func (r *rig) unread() string { return strings.Join(r.status().Repos[0].Unread, "; ") }

// verify returns the differences that it finds, as text.
func (r *rig) verify() string {
	r.Helper()
	repo, err := r.store.Repo(r.Context(), r.repo.FullName())
	r.must(err)
	visit := &backfill.Visit{Service: r.service(), Waiting: func(time.Duration, error) {}}
	report, err := verify.Repo(r.Context(), r.store, repo, verify.Options{Visit: visit, Progress: func(int, int) {}})
	r.must(err)
	var found []string
	for _, d := range report.Differences {
		found = append(found, fmt.Sprint(d.Kind, " ", d.Number, " ", d.Detail))
	}
	return strings.Join(found, "; ")
}

func TestNullInAListIsReadByNumber(t *testing.T) {
	// Issues are odd: the first, one inside, two together, and the first and last of a page.
	r := seeded(t, fakegithub.Behaviour{Flaws: flaws{NullInLists: []int{1, 21, 41, 43, 147, 149, 200}}})
	r.fill(200)
	r.backfill()
	r.wantTruth()
}

func TestUnreadableTargetIsNamedAndHoldsUpNoOther(t *testing.T) {
	for name, f := range map[string]flaws{"null": {Null: []int{21}}, "it fails any query": {Poisoned: []int{21}}} {
		t.Run(name, func(t *testing.T) {
			r := seeded(t, fakegithub.Behaviour{Flaws: f})
			r.fill(200)
			r.wantFailure(schedule.Request{}, "issue 21: ")
			r.want("199", countSQL)
			wantIn(t, "status", r.unread(), "issue 21: ")
			if got := r.verify(); !strings.HasPrefix(got, "unreadable 21 ") || strings.Contains(got, "; ") {
				t.Errorf("verify found %s", got)
			}
			r.want("true", `SELECT read_due_at > now() - interval '1 minute' AND read_failures = 3 FROM lt_targets WHERE number = 21`)

			r.flaw(flaws{})
			r.serve(r.credentials...)
			r.awaitTruth()
			if r.unread() != "" {
				t.Errorf("status still has %s", r.unread())
			}
		})
	}
}

func TestGapIsNamedAndBringsOnAFullRead(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{Flaws: flaws{Pulls: fakegithub.PullsDenied}})
	r.fill(6)
	r.wantFailure(schedule.Request{}, "every pull request", "needs to read")
	r.want("3", countSQL)
	wantIn(t, "status", r.unread(), "every pull request")
	wantIn(t, "verify", r.verify(), "unreadable 0 every pull request")

	r.flaw(flaws{})
	run, err := r.tryBackfill(t.Context(), schedule.Request{})
	wantIn(t, "the next read's warning", fmt.Sprint(err, run.Warning), "<nil>", "every pull request")
	r.query(`UPDATE lt_syncs SET last_full_at = now() - interval '7 hours', next_read_at = now()`)
	r.serve(r.credentials...)
	r.awaitTruth()
	r.await("[]", `SELECT gaps FROM lt_syncs`)
}

func TestNullAmongTheChangedIsNamed(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	targets := r.fill(60)
	r.backfill()
	r.flaw(flaws{NullInLists: []int{3, 31}}) // #31 has not changed
	for _, i := range []int{0, 2, 4} {
		r.world.AddLabel(targets[i], r.docs, r.ann)
		r.pass(time.Second)
	}
	r.pass(time.Hour)
	r.wantFailure(schedule.Request{}, "the issue listed after #5")
	if strings.Count(r.unread(), "listed") != 1 {
		t.Errorf("status has %s", r.unread())
	}
	r.want("62", countSQL)
	r.read(full)
	r.wantTruth()
}

func TestForbiddenActorOrEventCostsNoOtherRow(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{Flaws: flaws{ForbidHidden: true}})
	targets := r.fill(2)
	r.world.AddLabel(targets[0], r.docs, r.ann, forge.NullActor)
	r.pass(time.Second)
	r.world.AddLabel(targets[1], r.docs, r.ann)
	r.world.SetHidden(targets[1].Events[0], true)
	r.pass(time.Hour)
	r.backfill()
	r.want("labeled bug bob confirmed; labeled docs <nil> confirmed; labeled docs ann confirmed", rowsSQL)
}

func TestLabelListThatProvesNothingDeletesNone(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.fill(2)
	r.backfill()
	const deleted = `SELECT count(deleted_at) FROM lt_labels`
	r.flaw(flaws{NullLabel: "bug"})
	r.backfill()
	r.want("0", deleted)
	r.flaw(flaws{})
	r.world.DeleteLabel(r.bug, r.ann)
	r.world.DeleteLabel(r.docs, r.ann)
	r.backfill()
	r.want("0", deleted) // an empty list
	r.world.NewLabel(r.repo, "sibling", r.ann)
	r.backfill()
	r.want("2", deleted)
}

func TestCeilingIsRecognisedAndRemembered(t *testing.T) {
	for _, fault := range []fakegithub.Fault{fakegithub.Timeout502, fakegithub.ValidationTimeout, fakegithub.NoBody, fakegithub.Unexplained} {
		t.Run(string(fault), func(t *testing.T) {
			r := seeded(t, fakegithub.Behaviour{HeavyPage: 40, HeavyFault: fault})
			r.fill(2000)
			r.backfill()
			r.want("2000", countSQL)
			if s := r.hub.Stats(); s.Faults[fault] > 5 || s.GraphQL > 71 {
				t.Errorf("%d of %d requests were too heavy", s.Faults[fault], s.GraphQL)
			}
		})
	}
}

func TestOrderAndFiltersAreNotTrusted(t *testing.T) {
	for name, f := range map[string]flaws{"stale filter": {StaleFilter: true}, "old entry near the top": {OldNearTop: true}} {
		for _, size := range []int{2, 74} {
			t.Run(fmt.Sprint(name, ", pages of ", size), func(t *testing.T) {
				r := seeded(t, fakegithub.Behaviour{Flaws: f})
				targets := r.fill(80)
				r.backfill()
				for _, target := range targets[20:44] {
					r.world.AddLabel(target, r.docs, r.ann)
					r.pass(time.Second)
				}
				r.pass(time.Hour)
				r.query(`UPDATE lt_syncs SET page_size = $1`, size)
				r.backfill()
				r.wantTruth()
			})
		}
	}
}

func TestFullReadChecksItselfAgainstTheCount(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{Flaws: flaws{ListedUpTo: 100}})
	r.fill(250)
	run, err := r.tryBackfill(t.Context(), full)
	r.must(err)
	for what, text := range map[string]string{"the warning": run.Warning, "status": r.unread(), "verify": r.verify()} {
		wantIn(t, what, text, "150 of the 250")
	}
	r.flaw(flaws{})
	if run, err = r.tryBackfill(t.Context(), full); err != nil || run.Warning+r.unread()+r.verify() != "" {
		t.Errorf("once all is listed: %v, %q, %q", err, run.Warning, r.unread())
	}
}

func TestPullRequestsTurnedOffAreNotGone(t *testing.T) {
	for _, off := range []fakegithub.Pulls{fakegithub.PullsOffEmpty, fakegithub.PullsOffRefused} {
		t.Run(fmt.Sprint(off), func(t *testing.T) {
			r := seeded(t, fakegithub.Behaviour{})
			issue := r.fill(6)[0]
			r.backfill()
			r.flaw(flaws{Pulls: off})
			r.world.AddLabel(issue, r.docs, r.ann)
			r.pass(time.Hour)
			r.backfill()
			r.read(full)
			r.want("7 0", `SELECT (SELECT count(*) FROM present_labels), count(gone) FROM lt_targets`)
			if got := r.unread() + r.verify(); got != "" {
				t.Errorf("something is said to be wrong: %s", got)
			}
		})
	}
}

const visibilitySQL = `SELECT tracking, private FROM lt_repos WHERE full_name = 'acme/widgets'`

func TestUnseenRepositoryIsHiddenAndInTimeReleased(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.fill(2)
	r.backfill()
	r.want("tracked false", visibilitySQL)
	r.world.SetAccessLost(r.repo, true)
	r.wantFailure(schedule.Request{}, "has no repository")
	r.want("tracked true", visibilitySQL)

	r.world.SetAccessLost(r.repo, false)
	r.serve(r.credentials...)
	r.await("tracked false", visibilitySQL)
	r.await("0", `SELECT count(*) FROM lt_runs WHERE finished_at IS NULL`)

	r.world.SetAccessLost(r.repo, true)
	r.query(`UPDATE lt_syncs SET next_read_at = now()`)
	r.await("1", `SELECT count(unseen_since) FROM lt_syncs`)
	r.want("tracked true", visibilitySQL)
	r.query(`UPDATE lt_syncs SET unseen_since = now() - interval '8 days', not_before = now()`)
	r.await("released true", visibilitySQL)
	r.want("2 0", `SELECT count(*), (SELECT count(*) FROM lt_runs WHERE finished_at IS NULL) FROM present_labels`)
}

func TestRepositoryDroppedByANarrowedAppIsReleased(t *testing.T) {
	r := newRig(t, fakegithub.Options{AppID: 7})
	kept := r.world.NewRepo(r.owner, "kept")
	r.fill(2)
	r.serve(append(r.credentials, "BACKFILL_INTERVAL=1s")...)
	installation := r.hub.Install(r.owner)
	r.flush()
	r.awaitTruth()
	r.hub.Narrow(installation, kept)
	r.flush()
	r.await("1", `SELECT count(unseen_since) FROM lt_syncs`)
	r.query(`UPDATE lt_syncs SET unseen_since = unseen_since - interval '2 hours', not_before = now()`)
	r.await("released true", visibilitySQL)

	r.hub.Uninstall(installation)
	r.flush()
	r.want("released true; released true", `SELECT tracking, private FROM lt_repos`)
}

func TestSpentRESTBudgetRestsOnlyREST(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	targets := r.fill(4)
	r.backfill()
	r.flaw(flaws{RESTSpent: true})
	r.world.Delete(targets[0], r.ann)
	r.world.AddLabel(targets[1], r.docs, r.ann)
	r.pass(time.Minute)
	run, err := r.tryBackfill(t.Context(), full)
	wantIn(t, "the outcome", fmt.Sprint(err, run.Warning), "<nil>", "REST requests are spent")
	r.want("5 1 0", `SELECT (`+countSQL+`), count(gone), (SELECT count(*) FROM lt_accounts WHERE not_before > now()) FROM lt_targets`)
	if early := r.hub.Stats().Early; early > 0 {
		t.Errorf("%d REST requests followed the refusal", early)
	}
}

func TestAppSignsInDespiteDelaysAndClocks(t *testing.T) {
	for name, f := range map[string]flaws{
		"a new token is refused": {TokenDelay: 3 * time.Second}, "a fast clock": {ClientAhead: 90 * time.Second},
		"a clock hours fast": {ClientAhead: 3 * time.Hour}, "a slow clock": {ClientAhead: -time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, fakegithub.Options{AppID: 7, Behaviour: fakegithub.Behaviour{Flaws: f}})
			r.fill(2)
			r.hub.Install(r.owner)
			r.backfill()
			r.wantTruth()
			if tokens := r.hub.Stats().Tokens; tokens != 1 {
				t.Errorf("%d tokens were made", tokens)
			}
		})
	}
}

func TestRefusalNamesItsOwnFix(t *testing.T) {
	t.Run("SAML", func(t *testing.T) {
		seeded(t, fakegithub.Behaviour{Flaws: flaws{SAML: true}}).wantFailure(full, "Configure SSO")
	})
	t.Run("suspended", func(t *testing.T) {
		r := newRig(t, fakegithub.Options{AppID: 7, Behaviour: fakegithub.Behaviour{Setup: fakegithub.Setup{Suspended: true}}})
		r.hub.Install(r.owner)
		r.wantFailure(full, "unsuspend the App")
	})
}

func TestWebhookOnALongTimelineReadsOnlyItsEnd(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	pull := r.open(forge.PR)
	toggle := func(times int) {
		for range times {
			r.world.AddLabel(pull, r.bug, r.ann)
			r.world.RemoveLabel(pull, r.bug, r.bob)
			r.pass(time.Second)
		}
		r.courier.Take()
	}
	toggle(5000)
	r.pass(time.Hour)
	r.backfill()
	r.serve(r.credentials...)
	for i, label := range []*forge.Label{r.docs, r.bug} {
		lost := 70 * i
		toggle(lost)
		before := r.hub.Stats().GraphQL
		r.world.AddLabel(pull, label, r.ann)
		r.flush()
		r.await("0", `SELECT count(read_due_at) FROM lt_targets`)
		if asked := r.hub.Stats().GraphQL - before; asked > 3 {
			t.Errorf("after %d lost toggles, a webhook cost %d requests", lost, asked)
		}
		r.wantTruth()
	}

	// Only a whole read shows that an old event's actor has been renamed.
	r.query(`UPDATE lt_events SET actor_login = 'old' WHERE id = (SELECT min(id) FROM lt_events)`)
	r.read(full)
	r.want("0", `SELECT count(*) FROM lt_events WHERE actor_login = 'old'`)
}

func TestRedeliveriesAreSpacedAndDoNotWaitForTheScan(t *testing.T) {
	r := newRig(t, fakegithub.Options{AppID: 7})
	pull := r.open(forge.PR)
	r.world.Clock.UseRealTime()
	r.hub.Install(r.owner)
	r.courier.Take()
	r.courier.SetPolicy(forge.Policy{Lose: 1})
	for range 1100 {
		r.world.AddLabel(pull, r.bug, r.ann)
		r.world.RemoveLabel(pull, r.bug, r.ann)
	}
	r.courier.SetPolicy(forge.Policy{})
	var mu sync.Mutex
	var asked []time.Time
	var pages, pagesBeforeFirst int
	third := make(chan struct{})
	r.hub.Before(func(req fakegithub.Request) fakegithub.Fault {
		mu.Lock()
		defer mu.Unlock()
		if strings.HasSuffix(req.Path, "/deliveries") {
			if pages++; len(asked) == 0 {
				pagesBeforeFirst++
			}
		} else if strings.HasSuffix(req.Path, "/attempts") {
			if asked = append(asked, time.Now()); len(asked) == 3 {
				close(third)
			}
		}
		return fakegithub.NoFault
	})
	r.serve(r.credentials...)
	select {
	case <-third:
	case <-time.After(patience):
		t.Fatal("three deliveries were not asked for")
	}
	mu.Lock()
	defer mu.Unlock()
	if gap := min(asked[1].Sub(asked[0]), asked[2].Sub(asked[1])); gap < time.Second || pagesBeforeFirst >= 22 || pages != 22 {
		t.Errorf("they were %s apart, and began after %d of %d pages", gap, pagesBeforeFirst, pages)
	}
}

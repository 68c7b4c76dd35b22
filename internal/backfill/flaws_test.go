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
	"labeltrail/internal/testrig"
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
	repo, err := r.store.Repo(r.Context(), r.Repo.FullName())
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
	r.Fill(200)
	r.backfill()
	r.WantTruth()
}

func TestUnreadableTargetIsNamedAndHoldsUpNoOther(t *testing.T) {
	for name, f := range map[string]flaws{"null": {Null: []int{21}}, "it fails any query": {Poisoned: []int{21}}} {
		t.Run(name, func(t *testing.T) {
			r := seeded(t, fakegithub.Behaviour{Flaws: f})
			r.Fill(200)
			r.wantFailure(schedule.Request{}, "issue 21: ")
			r.Want("199", countSQL)
			wantIn(t, "status", r.unread(), "issue 21: ")
			if got := r.verify(); !strings.HasPrefix(got, "unreadable 21 ") || strings.Contains(got, "; ") {
				t.Errorf("verify found %s", got)
			}
			r.Want("true", `SELECT read_due_at > now() - interval '1 minute' AND read_failures = 3 FROM lt_targets WHERE number = 21`)

			r.flaw(flaws{})
			r.serve(r.credentials...)
			r.AwaitTruth()
			if r.unread() != "" {
				t.Errorf("status still has %s", r.unread())
			}
		})
	}
}

func TestGapIsNamedAndBringsOnAFullRead(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{Flaws: flaws{Pulls: fakegithub.PullsDenied}})
	r.Fill(6)
	r.wantFailure(schedule.Request{}, "every pull request", "needs to read")
	r.Want("3", countSQL)
	wantIn(t, "status", r.unread(), "every pull request")
	wantIn(t, "verify", r.verify(), "unreadable 0 every pull request")

	r.flaw(flaws{})
	run, err := r.tryBackfill(t.Context(), schedule.Request{})
	wantIn(t, "the next read's warning", fmt.Sprint(err, run.Warning), "<nil>", "every pull request")
	r.Query(`UPDATE lt_syncs SET last_full_at = now() - interval '7 hours', next_read_at = now()`)
	r.serve(r.credentials...)
	r.AwaitTruth()
	r.Await("[]", `SELECT gaps FROM lt_syncs`)
}

func TestNullAmongTheChangedIsNamed(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	targets := r.Fill(60)
	r.backfill()
	r.flaw(flaws{NullInLists: []int{3, 31}}) // #31 has not changed
	for _, i := range []int{0, 2, 4} {
		r.World.AddLabel(targets[i], r.Docs, r.Ann)
		r.Pass(time.Second)
	}
	r.Pass(time.Hour)
	r.wantFailure(schedule.Request{}, "the issue listed after #5")
	if strings.Count(r.unread(), "listed") != 1 {
		t.Errorf("status has %s", r.unread())
	}
	r.Want("62", countSQL)
	r.read(full)
	r.WantTruth()
}

func TestForbiddenActorOrEventCostsNoOtherRow(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{Flaws: flaws{ForbidHidden: true}})
	targets := r.Fill(2)
	r.World.AddLabel(targets[0], r.Docs, r.Ann, forge.NullActor)
	r.Pass(time.Second)
	r.World.AddLabel(targets[1], r.Docs, r.Ann)
	r.World.SetHidden(targets[1].Events[0], true)
	r.Pass(time.Hour)
	r.backfill()
	r.Want("labeled bug bob confirmed; labeled docs <nil> confirmed; labeled docs ann confirmed", rowsSQL)
}

func TestLabelListThatProvesNothingDeletesNone(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.Fill(2)
	r.backfill()
	const deleted = `SELECT count(deleted_at) FROM lt_labels`
	r.flaw(flaws{NullLabel: "bug"})
	r.backfill()
	r.Want("0", deleted)
	r.flaw(flaws{})
	r.World.DeleteLabel(r.Bug, r.Ann)
	r.World.DeleteLabel(r.Docs, r.Ann)
	r.backfill()
	r.Want("0", deleted) // an empty list
	r.World.NewLabel(r.Repo, "sibling", r.Ann)
	r.backfill()
	r.Want("2", deleted)
}

func TestCeilingIsRecognisedAndRemembered(t *testing.T) {
	for _, fault := range []fakegithub.Fault{fakegithub.Timeout502, fakegithub.ValidationTimeout, fakegithub.NoBody, fakegithub.Unexplained} {
		t.Run(string(fault), func(t *testing.T) {
			r := seeded(t, fakegithub.Behaviour{HeavyPage: 40, HeavyFault: fault})
			r.Fill(2000)
			r.backfill()
			r.Want("2000", countSQL)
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
				targets := r.Fill(80)
				r.backfill()
				for _, target := range targets[20:44] {
					r.World.AddLabel(target, r.Docs, r.Ann)
					r.Pass(time.Second)
				}
				r.Pass(time.Hour)
				r.Query(`UPDATE lt_syncs SET page_size = $1`, size)
				r.backfill()
				r.WantTruth()
			})
		}
	}
}

func TestFullReadChecksItselfAgainstTheCount(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{Flaws: flaws{ListedUpTo: 100}})
	r.Fill(250)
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
			issue := r.Fill(6)[0]
			r.backfill()
			r.flaw(flaws{Pulls: off})
			r.World.AddLabel(issue, r.Docs, r.Ann)
			r.Pass(time.Hour)
			r.backfill()
			r.read(full)
			r.Want("7 0", `SELECT (SELECT count(*) FROM present_labels), count(gone) FROM lt_targets`)
			if got := r.unread() + r.verify(); got != "" {
				t.Errorf("something is said to be wrong: %s", got)
			}
		})
	}
}

const visibilitySQL = `SELECT tracking, private FROM lt_repos WHERE full_name = 'acme/widgets'`

func TestUnseenRepositoryIsHiddenAndInTimeReleased(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	r.Fill(2)
	r.backfill()
	r.Want("tracked false", visibilitySQL)
	r.World.SetAccessLost(r.Repo, true)
	r.wantFailure(schedule.Request{}, "has no repository")
	r.Want("tracked true", visibilitySQL)

	r.World.SetAccessLost(r.Repo, false)
	r.serve(r.credentials...)
	r.Await("tracked false", visibilitySQL)
	r.Await("0", `SELECT count(*) FROM lt_runs WHERE finished_at IS NULL`)

	r.World.SetAccessLost(r.Repo, true)
	r.Query(`UPDATE lt_syncs SET next_read_at = now()`)
	r.Await("1", `SELECT count(unseen_since) FROM lt_syncs`)
	r.Want("tracked true", visibilitySQL)
	r.Query(`UPDATE lt_syncs SET unseen_since = now() - interval '8 days', not_before = now()`)
	r.Await("released true", visibilitySQL)
	r.Want("2 0", `SELECT count(*), (SELECT count(*) FROM lt_runs WHERE finished_at IS NULL) FROM present_labels`)
}

func TestRepositoryDroppedByANarrowedAppIsReleased(t *testing.T) {
	r := newRig(t, fakegithub.Options{AppID: 7})
	kept := r.World.NewRepo(r.Owner, "kept")
	r.Fill(2)
	r.serve(append(r.credentials, "BACKFILL_INTERVAL=1s")...)
	installation := r.hub.Install(r.Owner)
	r.Flush()
	r.AwaitTruth()
	r.hub.Narrow(installation, kept)
	r.Flush()
	r.Await("1", `SELECT count(unseen_since) FROM lt_syncs`)
	r.Query(`UPDATE lt_syncs SET unseen_since = unseen_since - interval '2 hours', not_before = now()`)
	r.Await("released true", visibilitySQL)

	r.hub.Uninstall(installation)
	r.Flush()
	r.Want("released true; released true", `SELECT tracking, private FROM lt_repos`)
}

func TestSpentRESTBudgetRestsOnlyREST(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	targets := r.Fill(4)
	r.backfill()
	r.flaw(flaws{RESTSpent: true})
	r.World.Delete(targets[0], r.Ann)
	r.World.AddLabel(targets[1], r.Docs, r.Ann)
	r.Pass(time.Minute)
	run, err := r.tryBackfill(t.Context(), full)
	wantIn(t, "the outcome", fmt.Sprint(err, run.Warning), "<nil>", "REST requests are spent")
	r.Want("5 1 0", `SELECT (`+countSQL+`), count(gone), (SELECT count(*) FROM lt_accounts WHERE not_before > now()) FROM lt_targets`)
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
			r.Fill(2)
			r.hub.Install(r.Owner)
			r.backfill()
			r.WantTruth()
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
		r.hub.Install(r.Owner)
		r.wantFailure(full, "unsuspend the App")
	})
}

func TestWebhookOnALongTimelineReadsOnlyItsEnd(t *testing.T) {
	r := seeded(t, fakegithub.Behaviour{})
	pull := r.Open(forge.PR)
	toggle := func(times int) {
		for range times {
			r.World.AddLabel(pull, r.Bug, r.Ann)
			r.World.RemoveLabel(pull, r.Bug, r.Bob)
			r.Pass(time.Second)
		}
		r.Courier.Take()
	}
	toggle(5000)
	r.Pass(time.Hour)
	r.backfill()
	r.serve(r.credentials...)
	for i, label := range []*forge.Label{r.Docs, r.Bug} {
		lost := 70 * i
		toggle(lost)
		before := r.hub.Stats().GraphQL
		r.World.AddLabel(pull, label, r.Ann)
		r.Flush()
		r.Await("0", `SELECT count(read_due_at) FROM lt_targets`)
		if asked := r.hub.Stats().GraphQL - before; asked > 3 {
			t.Errorf("after %d lost toggles, a webhook cost %d requests", lost, asked)
		}
		r.WantTruth()
	}

	// Only a whole read shows that an old event's actor has been renamed.
	r.Query(`UPDATE lt_events SET actor_login = 'old' WHERE id = (SELECT min(id) FROM lt_events)`)
	r.read(full)
	r.Want("0", `SELECT count(*) FROM lt_events WHERE actor_login = 'old'`)
}

func TestRedeliveriesAreSpacedAndDoNotWaitForTheScan(t *testing.T) {
	r := newRig(t, fakegithub.Options{AppID: 7})
	pull := r.Open(forge.PR)
	r.World.Clock.UseRealTime()
	r.hub.Install(r.Owner)
	r.Courier.Take()
	r.Courier.SetPolicy(forge.Policy{Lose: 1})
	for range 1100 {
		r.World.AddLabel(pull, r.Bug, r.Ann)
		r.World.RemoveLabel(pull, r.Bug, r.Ann)
	}
	r.Courier.SetPolicy(forge.Policy{})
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
	case <-time.After(testrig.Patience):
		t.Fatal("three deliveries were not asked for")
	}
	mu.Lock()
	defer mu.Unlock()
	if gap := min(asked[1].Sub(asked[0]), asked[2].Sub(asked[1])); gap < time.Second || pagesBeforeFirst >= 22 || pages != 22 {
		t.Errorf("they were %s apart, and began after %d of %d pages", gap, pagesBeforeFirst, pages)
	}
}

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/judge"
	"labeltrail/internal/query"
	"labeltrail/internal/testrig"
)

// exits runs a command that must end with a code, and returns all that it printed.
func (r *rig) exits(code int, args ...string) (stdout, stderr string) {
	r.Helper()
	stdout, stderr, got := r.try(args...)
	if got != code {
		r.Fatalf("labeltrail %s: exit %d, want %d\n%s%s", strings.Join(args, " "), got, code, stdout, stderr)
	}
	return stdout, stderr
}

func statementOf[T any](r *rig, code int, args ...string) (statement T) {
	r.Helper()
	stdout, _ := r.exits(code, append(args, "--json")...)
	r.must(json.Unmarshal([]byte(stdout), &statement))
	return statement
}

func (r *rig) wantIn(text string, fragments ...string) {
	r.Helper()
	for _, fragment := range fragments {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), fragment) {
			r.Errorf("no %q in:\n%s", fragment, text)
		}
	}
}

func TestNoTrickIsPaidOrPassed(t *testing.T) {
	for seed, p := range []platform{
		github(fakegithub.Options{Points: -1}, func(*fakegithub.Server) {}), gitlab(fakegitlab.Options{Points: -1}, func(*fakegitlab.Server) {}),
	} {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, p)
			r.shareClock()
			r.march(1)
			trickster := forge.NewTrickster(r.World, r.repoSettings, uint64(seed), 15)
			owner := filepath.Dir(r.repoNamed("widgets").FullName())
			read := func() {
				r.Pass(10 * time.Minute)
				r.syncClock()
				r.run("backfill", owner+"/widgets", owner+"/gadgets")
				r.Pass(10 * time.Minute)
			}
			r.Courier.Take()
			read()
			r.serve()
			r.Courier.SetPolicy(forge.Policy{Seed: uint64(seed), Lose: .4, Repeat: .1, Duplicate: .1, Shuffle: true, Workers: 4})
			for act := range forge.Acts {
				trickster.Act(act)
				r.syncClock()
				r.Flush()
				read()
			}
			wantPayout(r, trickster.Plays, statementOf[query.Payout](r, 0, "payout", owner, "--label-glob", "bounty*"))
			wantAudit(r, trickster.Plays, statementOf[query.Audit](r, 1, "audit", owner, "--require", "approved", "--forbid", "hold"))
		})
	}
}

func (r *rig) repoNamed(name string) (repo *forge.Repo) {
	r.World.Read(func(v forge.View) {
		repo = v.Repos()[slices.IndexFunc(v.Repos(), func(r *forge.Repo) bool { return r.Name == name })]
	})
	return repo
}

func isOf(t judge.Target, p *forge.Play) bool {
	return t.Repo == p.Target.Repo.FullName() && string(t.Type) == string(p.Target.Type) && t.Number == p.Target.Number
}

func hasReason(f judge.Finding, reason string) bool {
	return slices.Contains(f.Reasons, judge.Reason(reason))
}

func wantPayout(r *rig, plays []*forge.Play, payout query.Payout) {
	owed := map[string]int{}
	for _, p := range plays {
		lines := slices.DeleteFunc(slices.Clone(payout.Items), func(l judge.PayoutLine) bool { return !isOf(l.Target, p) })
		if p.Payee != nil {
			owed[p.Payee.Login] += p.Amount
		}
		if (p.Payee != nil || p.Hold != "") && len(lines) == 0 {
			r.Errorf("%s (#%d) has no line", p.Trick, p.Target.Number)
		}
		for _, l := range lines {
			if (l.Verdict == judge.Pay) != (p.Payee != nil) || (p.Hold != "" && !hasReason(l.Finding, p.Hold)) {
				r.Errorf("%s (#%d): got %v for %s, want it held for %q", p.Trick, l.Number, l.Finding, l.Name, p.Hold)
			}
		}
	}
	for _, total := range payout.Totals {
		if want := strconv.Itoa(owed[*total.PayeeLogin]); total.Amount != want {
			r.Errorf("%s is paid %s, and owed %s", *total.PayeeLogin, total.Amount, want)
		}
		delete(owed, *total.PayeeLogin)
	}
	if len(owed) > 0 {
		r.Errorf("these are owed, and have no total: %v", owed)
	}
}

func wantAudit(r *rig, plays []*forge.Play, audit query.Audit) {
	passed := 0
	for _, p := range plays {
		if !p.Passes && p.Fail == "" {
			continue
		}
		i := slices.IndexFunc(audit.Items, func(l judge.AuditLine) bool { return isOf(l.Target, p) })
		switch {
		case i < 0:
			r.Errorf("%s (#%d) has no line", p.Trick, p.Target.Number)
		case p.Passes && audit.Items[i].Verdict == judge.Pass:
			passed++
		case p.Passes || audit.Items[i].Verdict != judge.Fail || !hasReason(audit.Items[i].Finding, p.Fail):
			r.Errorf("%s (#%d): got %v, want it to fail for %q", p.Trick, p.Target.Number, audit.Items[i].Finding, p.Fail)
		}
	}
	if audit.Counts.Pass != passed {
		r.Errorf("%d pass, and only %d are honest", audit.Counts.Pass, passed)
	}
}

// bounties plays a March, in which the first merge is on 1 April in Berlin, and reads it in April.
func bounties(t *testing.T) (r hubRig, open *forge.Target) {
	r = seeded(t, fakegithub.Behaviour{})
	w, cy := r.World, r.World.NewAccount("cy", forge.User)
	approved := w.NewLabel(r.Repo, "approved", r.Ann)
	w.NewLabel(r.Repo, "do-not-merge", r.Ann)
	labelled := func(typ forge.TargetType, author *forge.Account, title, label string) *forge.Target {
		target := w.Open(r.Repo, typ, author, title)
		r.Pass(time.Minute)
		w.AddLabel(target, w.NewLabel(r.Repo, label, r.Ann), r.Ann)
		r.Pass(time.Minute)
		return target
	}
	w.Clock.Set(time.Date(2025, 3, 3, 12, 0, 0, 0, time.UTC))
	first := labelled(forge.PR, r.Bob, "Stream large exports instead of buffering them", "bounty: $1,000")
	w.AddLabel(first, approved, r.Ann)
	w.Merge(first, r.Ann)
	w.Merge(labelled(forge.PR, r.Bob, "Fix the date picker", "bounty: easy"), r.Ann)
	w.Merge(labelled(forge.PR, r.Ann, "=Raise the <b>limit</b>", "bounty-70"), r.Ann)
	issue, fix := labelled(forge.Issue, r.Bob, "Search misses accented words", "bounty 12.50 EUR"), w.Open(r.Repo, forge.PR, cy, "Fold accents")
	w.AddLabel(fix, approved, r.Ann)
	r.Pass(time.Minute)
	w.ForcePush(fix, cy)
	w.Link(fix, issue)
	w.Merge(fix, r.Ann)
	r.Pass(time.Hour)
	w.Close(issue, r.Ann)
	w.Clock.Set(time.Date(2025, 3, 31, 22, 30, 0, 0, time.UTC))
	w.Merge(labelled(forge.PR, cy, "Just in time", "bounty-5"), r.Ann)
	open = w.Open(r.Repo, forge.PR, cy, "Still open")
	w.AddLabel(open, approved, r.Ann)
	w.Clock.Set(time.Date(2025, 4, 5, 0, 0, 0, 0, time.UTC))
	r.Courier.Take()
	r.backfill()
	return r, open
}

var marchPayout = []string{"payout", "acme", "--period", "2025-03", "--tz", "Europe/Berlin", "--label-glob", "bounty*", "--amount", "Bounty: easy=50"}

func TestPayoutAndRecheck(t *testing.T) {
	r, _ := bounties(t)
	table, _ := r.exits(0, marchPayout...)
	r.wantIn(table, "3 to pay, 1 held", "PAYEE OWED HELD ann 0 70 bob 50 bob $1000 cy 12.50 EUR", "self_applied self_merged", "The pull request's author merged it")
	csv, _ := r.exits(0, append(marchPayout, "--format", "csv")...)
	r.wantIn(csv, "https://github.com/acme/widgets/issues/4", ",pay,,,cy,", "'=Raise", ",hold,self_applied self_merged,")
	_, refusal := r.exits(2, "payout", "acme", "--period", "2025-03")
	r.wantIn(refusal, `"bounty: $1,000"`, "--label-glob 'bounty*'")
	_, refusal = r.exits(2, "payout", "acme/widgets#7", "--label-glob", "bounty*")
	r.wantIn(refusal, "not known to have been merged")
	_, warning := r.exits(3, "payout", "acme", "--period", "2025-04", "--label-glob", "bounty*")
	r.wantIn(warning, "warning: the question reaches past")

	saved, _ := r.exits(0, append(marchPayout, "--json")...)
	path := filepath.Join(t.TempDir(), "march.json")
	save := func(text string) { r.must(os.WriteFile(path, []byte(text), 0o600)) }
	save(saved)
	r.wantIn(saved, `"warnings": []`, `"since": "2025-02-28T23:00:00Z"`)

	// An outsider's store, filled later and after a rename.
	r.World.RenameRepo(r.Repo, "gizmos", r.Ann)
	r.Pass(time.Hour)
	outsider := *r.rig
	outsider.env = append(slices.Clone(r.env), "DATABASE_URL="+testrig.Database(t))
	outsider.run("backfill", "acme/gizmos")
	same, _ := outsider.exits(0, "recheck", path)
	r.wantIn(same, `labeltrail payout 'acme' --amount 'Bounty: easy=50'`, "No line was added")

	save(strings.NewReplacer(`"amount": "1000"`, `"amount": "9000"`, `"target_number": 2,`, `"target_number": 99,`).Replace(saved))
	differences, _ := outsider.exits(1, "recheck", path)
	r.wantIn(differences, "changed acme/gizmos pr 1 bounty: $1,000 amount 9000 amount 1000", "removed acme/widgets pr 99", "added acme/gizmos pr 2", "changed total of bob $")
	save(csv)
	_, refusal = r.exits(2, "recheck", path)
	r.wantIn(refusal, "march.json: this is not a statement")
	r.exits(2, "recheck", path+".missing")

	r.serve()
	const april = "/api/v1/owners/acme/payout?label_glob=bounty*&period=2025-04&format=csv"
	r.expect(r.call("GET", april, ""), http.StatusConflict, "force=true")
	r.wantIn(r.call("GET", april+"&force=true", "").Header.Get("Content-Disposition"), "acme-payout-2025-04.csv")
	if fromAPI := fetch[query.Payout](r.rig, "/api/v1/owners/acme/payout?label_glob=bounty*&period=2025-03"); fmt.Sprint(fromAPI.Counts.Pay, fromAPI.Counts.Hold) != "3 2" {
		t.Errorf("March in UTC, with no amount given, has %+v", fromAPI.Counts)
	}
}

func TestAuditAsAGate(t *testing.T) {
	r, open := bounties(t)
	quarter := []string{"audit", "acme", "--period", "2025-Q1", "--require", "Approved", "--forbid", "do-not-merge"}
	table, verdict := r.exits(1, quarter...)
	if got := fmt.Sprint(regexp.MustCompile(`(?m)pr +(\d) +(\w+) +(\S+)`).FindAllString(strings.Join(strings.Fields(table), " "), -1)); got != "[pr 2 fail missing pr 3 fail missing pr 5 fail pushed_since pr 6 fail missing pr 1 pass -]" {
		t.Errorf("got %s from:\n%s", got, table)
	}
	r.wantIn(verdict, "4 of 5 did not pass")
	saved, _ := r.exits(0, append(quarter, "--allow", "missing,pushed-since", "--json")...)
	path := filepath.Join(t.TempDir(), "audit.json")
	r.must(os.WriteFile(path, []byte(saved), 0o600))
	r.exits(0, "recheck", path)
	r.exits(3, "audit", "acme/widgets#1", "--forbid", "do-not-merj")
	r.exits(2, "audit", "acme/widgets#4", "--require", "approved")
	r.exits(2, "audit", "acme")

	gate := []string{"audit", fmt.Sprint("acme/widgets#", open.Number), "--require", "approved"}
	r.exits(0, gate...)
	r.Query(`UPDATE lt_syncs SET last_read_at = last_read_at - interval '10 minutes'`)
	r.Query(`UPDATE lt_targets SET read_began_at = read_began_at - interval '10 minutes'`)
	_, stale := r.exits(3, gate...)
	r.wantIn(stale, "may have changed since it was last read")

	r.serve()
	r.Pass(time.Minute)
	r.World.Push(open, r.Bob)
	r.Flush()
	pushed, _ := r.exits(1, gate...)
	r.wantIn(pushed, "fail pushed_since")
}

func TestStatementsWarnUntilOldTargetsAreReadAgain(t *testing.T) {
	r, _ := bounties(t)
	// As an older release left them.
	r.Query(`DELETE FROM lt_closers`)
	r.Query(`UPDATE lt_targets SET details_read_at = NULL, base_branch = NULL, forced_pushes = NULL`)
	stdout, stderr := r.exits(3, marchPayout...)
	r.wantIn(stdout+stderr, "0 to pay, 4 held", "closers of acme/widgets have not all been read yet")
	r.Query(`INSERT INTO lt_runs (repo_id, kind, background) SELECT id, 'full', true FROM lt_repos`)
	r.run("backfill", "--all")
	stdout, _ = r.exits(0, marchPayout...)
	r.wantIn(stdout, "3 to pay, 1 held")
}

func TestAnUpgradeAsksForOneBackgroundRead(t *testing.T) {
	t.Parallel()
	r := restoredRig(t, "testdata/format-2.sql")
	r.Query(`INSERT INTO lt_runs (repo_id, kind, background, phase, cursor) VALUES (1, 'full', true, 'listing', 'pulls halfway')`)
	r.run("migrate")
	r.Want("acme/gizmos queued true", `
		SELECT full_name, phase, cursor = '' FROM lt_runs JOIN lt_repos r ON r.id = repo_id WHERE kind = 'full' AND finished_at IS NULL AND background AND repo_id = 1`)
	stdout, stderr := r.exits(3, "payout", "acme/gizmos", "--amount", "bug=5")
	r.wantIn(stdout+stderr, "0 to pay, 1 held", "unsettled", "closers of acme/gizmos have not all been read yet")
}

func TestStatementsInABrowser(t *testing.T) {
	r, _ := bounties(t)
	r.serve("PUBLIC_READ=true")
	b := r.browse()
	for _, width := range []int64{360, 1280} {
		b.look(width, "light")
		for _, path := range []string{
			"/owners/acme/payout?period=2025-03", "/owners/acme/payout?period=2025-03&label_glob=bounty*",
			"/owners/acme/audit?period=2025-Q1&require=approved", "/pulls/acme/widgets/5?at=2020-01-01", "/issues/acme/widgets/4",
		} {
			b.visit(http.StatusOK, path)
			b.holds(`document.documentElement.scrollWidth <= innerWidth`)
			b.noNameIsCut()
		}
	}
	b.visit(http.StatusOK, "/owners/acme/payout?period=2025-03&label_glob=bounty*")
	b.see("#paid .payee", "bob; cy; cy")
	b.holds(`getComputedStyle(document.querySelector(".payee")).fontWeight > getComputedStyle(document.querySelector(".labels .muted bdi")).fontWeight`)
}

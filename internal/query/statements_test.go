package query_test

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/config"
	"labeltrail/internal/console"
	"labeltrail/internal/judge"
	"labeltrail/internal/query"
	"labeltrail/internal/query/querytest"
	"labeltrail/internal/timeline"
)

func (b bed) statements() query.Statements {
	settings, err := config.Load(func(string) string { return "" })
	b.Must(err)
	return b.Answers.Statements(settings.Hosts())
}

func readRules(params string) (query.Filter, error) {
	values, err := url.ParseQuery(params)
	if err != nil {
		return query.Filter{}, err
	}
	return query.ReadFilter(values, slices.Concat(query.PayoutFilters, query.AuditFilters)).Parse(time.Now().UTC())
}

// wantPayouts checks each question's lines, with any warnings after " ! ".
func (b bed) wantPayouts(scope query.Scope, answers map[string]string) {
	b.Helper()
	for params, want := range answers {
		f, err := readRules("label_glob=bounty*&" + params)
		b.Must(err)
		payout, err := b.statements().Payout(b.Context(), scope, f)
		b.Must(err)
		got := lines(payout.Items, func(l judge.PayoutLine) string {
			return strings.Join(strings.Fields(fmt.Sprint(l.Type, l.Number, " ", console.Cell(l.PayeeLogin), " ", l.Verdict, " ", l.Reasons)), " ")
		})
		b.want(params, strings.Join(append([]string{got}, payout.Warnings...), " ! "), want)
	}
}

// staffed makes a repository in which ann may label.
func staffed(r *querytest.Repo) *querytest.Repo {
	r.Stored.DefaultBranch = "main"
	r.ListRoles(300, map[timeline.Actor]timeline.Role{ann: timeline.RoleWrite})
	return r
}

// merge opens bob's pull request, and has ann label and merge it on a day.
func merge(r *querytest.Repo, day float64, labels ...string) *querytest.Target {
	pull := r.Open(pr, bob, day-1)
	for _, label := range labels {
		pull.Add(label, ann, day-.5)
	}
	pull.BaseBranch = "main"
	return pull.Do(timeline.Merge, ann, day)
}

// solve closes an issue by hand on a day, with a pull request linked to it.
func solve(issue *querytest.Target, r *querytest.Repo, pull *querytest.Target, day float64) {
	issue.Do(timeline.Close, ann, day).States[len(issue.States)-1].Reason = timeline.Completed
	issue.Closers = append(issue.Closers, timeline.Closer{
		PullKey: timeline.PullKey{RepoID: r.Stored.RepoKey.ID, Number: int64(pull.Number)}, RepoName: r.Stored.FullName,
		Author: pull.Author, MergedBy: ann, BaseBranch: pull.BaseBranch, MergedAt: pull.MergedAt,
	})
}

func TestOneBountyIsPaidInOneMonth(t *testing.T) {
	b := newBed(t)
	r := staffed(b.Repo("acme/widgets"))
	twice := r.Open(issue, cy, 1).Add("bounty-5", ann, 1)
	solve(twice, r, merge(r, 3), 3)
	solve(twice.Do(timeline.Reopen, cy, 33), r, merge(r, 35), 35)
	solve(r.Open(issue, cy, 1).Add("bounty-7", ann, 1), r, merge(r, 30, "bounty-7"), 36)
	r.Read()
	b.wantPayouts(r.Scope(), map[string]string{
		"period=2025-03":         "issue1 bob pay; pr5 bob pay",
		"period=2025-04":         "issue1 bob hold closed_before; issue4 bob hold several_labels",
		"period=2025":            "issue1 bob hold closed_before; issue4 bob hold several_labels; pr5 bob hold several_labels",
		"period=2025&type=pr":    "pr5 bob hold several_labels",
		"until=2025-04-03":       "pr5 bob pay",
		"period=2025-02&type=pr": "",
	})
}

func TestACloserInAnotherRepository(t *testing.T) {
	b := newBed(t)
	r, secret := staffed(b.Repo("acme/widgets")), staffed(b.PrivateRepo("acme/secret"))
	solve(r.Open(issue, cy, 1).Add("bounty-5", ann, 1), secret, merge(secret, 3), 3)
	solve(r.Open(issue, cy, 1).Add("bounty-5", ann, 1), secret, merge(secret, 3, "Bounty-9"), 3)
	r.Read()
	secret.Read()
	b.wantPayouts(r.Scope(), map[string]string{"": "issue1 bob pay; issue2 bob hold several_labels"})

	visitor := query.Scope{Repo: r.Stored, PublicOnly: true}
	b.wantPayouts(visitor, map[string]string{"": "issue1 hold no_pull_request; issue2 hold no_pull_request ! " +
		"some issues were closed from repositories that are not shown: sign in, or send an API key, to see who solved them"})
	for scope, want := range map[query.Scope]string{r.Scope(): "acme/secret; acme/secret", visitor: "; "} {
		history, err := b.Answers.History(b.Context(), scope, query.Filter{}, query.All)
		b.Must(err)
		b.want("closers in the history", lines(history.TargetEvents, func(e query.TargetEvent) string { return console.Cell(e.ClosedByRepo) }), want)
	}
}

func TestAnIssueThatMovedAfterItsCloseIsPaidOnce(t *testing.T) {
	b := newBed(t)
	from, to := staffed(b.Repo("acme/widgets")), staffed(b.Repo("acme/gadgets"))
	old, moved := from.Open(issue, cy, 1).Add("bounty-5", ann, 1), to.Open(issue, cy, 1).Add("bounty-5", ann, 1)
	pull := merge(from, 3)
	solve(old, from, pull, 3)
	solve(moved, from, pull, 3)
	old.Gone, moved.MovedInAt = timeline.Transferred, querytest.Day(9)
	from.Read()
	to.Read()
	b.wantPayouts(from.Scope(), map[string]string{"": "issue1 bob pay"})
	b.wantPayouts(to.Scope(), map[string]string{"": "issue1 bob hold closed_before"})
	b.wantPayouts(query.Scope{Owner: "acme"}, map[string]string{"": "issue1 bob pay"})
}

func TestAForbiddenLabelCannotBeRenamedAway(t *testing.T) {
	b := newBed(t)
	r := staffed(b.Repo("acme/widgets"))
	merge(r, 5, "hold")
	r.Read()
	r.Rename("hold", "misc", 4.75)
	f, err := readRules("forbid=hold")
	b.Must(err)
	audit, err := b.statements().Audit(b.Context(), r.Scope(), f)
	b.Must(err)
	b.want("the audit", lines(audit.Items, func(l judge.AuditLine) string { return fmt.Sprint(l.Verdict, " ", l.Reasons) }), "fail renamed")
	if until := audit.Question.Until; until == nil || !until.Equal(*audit.ReadThrough) {
		t.Errorf("with no period, the question ends at %v, and the reads at %v", until, audit.ReadThrough)
	}
}

func TestRulesThatCannotBeObeyedAreRefused(t *testing.T) {
	b := newBed(t)
	scope := b.Repo("acme/widgets").Scope()
	for params, want := range map[string]string{
		"amount=easy":                      "is not a label and its amount",
		"amount=easy=5&amount=EASY=6":      "given twice",
		"amount=":                          "amount is empty",
		"label=x&branch=[":                 "is not a branch",
		"label=x&allow=everything":         "is not a reason",
		"label=x&allow=pushed_since":       "no payout gives the reason pushed_since",
		"require=Approved&forbid=approved": "in both require and forbid",
		"":                                 "no label here looks like a price",
	} {
		f, err := readRules(params)
		if err == nil {
			_, err = b.statements().Payout(b.Context(), scope, f)
		}
		if !errors.Is(err, timeline.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", params, err, want)
		}
	}
}

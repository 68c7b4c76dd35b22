package judge

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"labeltrail/internal/timeline"
)

var (
	ann = Account{new("1"), new("ann")}
	bob = Account{new("2"), new("bob")}
)

// honest returns a label that bob, a maintainer, applied.
func honest(name string) Label {
	return Label{
		ID: name, Name: name, NameThen: name, NameBasis: new("observed"), ActorID: bob.ID, ActorLogin: bob.Login,
		Role: new(timeline.RoleTriage), RoleBasis: new("observed"), State: timeline.Confirmed, PushedSince: new(false),
	}
}

// claim returns ann's pull request, which bob merged.
func claim(number int, label string) Claim {
	return Claim{
		Target: Target{Type: timeline.PR, Number: number, Repo: "acme/widgets", Host: "github.com", RepoID: 9},
		Labels: []PricedLabel{{Label: honest(label)}},
		Pull:   &Pull{Author: ann, MergedBy: bob, BaseBranch: "main", DefaultBranch: "main"},
	}
}

var labelCases = []struct {
	name   string
	change func(*Label)
	want   string
}{
	{"honest", func(*Label) {}, ""},
	{"provisional", func(l *Label) { l.State = timeline.Provisional }, "unsettled"},
	{"unconfirmed", func(l *Label) { l.State = timeline.Unconfirmed }, "unsettled"},
	{"a guess", func(l *Label) { l.Estimated = true }, "unsettled"},
	{"a pending role", func(l *Label) { l.RoleBasis = new("pending") }, "unsettled"},
	{"a changing name", func(l *Label) { l.NameBasis = new("changing") }, "unsettled"},
	{"assumed", func(l *Label) { l.NameBasis, l.RoleBasis, l.PushedSince = new("assumed"), new("assumed"), nil }, ""},
	{"no actor", func(l *Label) { l.ActorID, l.ActorLogin = nil, nil }, "unknown_applier"},
	{"no role", func(l *Label) { l.Role, l.RoleBasis = nil, nil }, "unknown_applier"},
	{"a reader", func(l *Label) { l.Role = new(timeline.RoleRead) }, "no_right"},
	{"a stranger", func(l *Label) { l.Role = new(timeline.RoleNone) }, "no_right"},
	{"a trusted bot", func(l *Label) { l.Role, l.RoleBasis, l.Trusted = new(timeline.RoleNone), new("pending"), true }, ""},
	{"the author, though trusted", func(l *Label) { l.ActorID, l.Trusted = ann.ID, true }, "self_applied"},
	{"the author, by login alone", func(l *Label) { l.ActorID, l.ActorLogin = nil, new("ANN") }, "self_applied"},
	{"another with the author's former login", func(l *Label) { l.ActorLogin = ann.Login }, ""},
	{"renamed", func(l *Label) { l.NameThen = "typo" }, "renamed"},
	{"only the case changed", func(l *Label) { l.NameThen = strings.ToUpper(l.Name) }, ""},
}

func TestBothStatementsJudgeALabelAlike(t *testing.T) {
	for _, c := range labelCases {
		paid := claim(1, "bounty-5")
		c.change(&paid.Labels[0].Label)
		payout := NewPayout(Question{}, []Claim{paid}).Items[0]
		audit := NewAudit(Question{}, []Merge{{Pull: *paid.Pull, Required: []Label{paid.Labels[0].Label}}}).Items[0]
		verdicts := map[string]string{"": "pay pass", "unsettled": "hold unknown", "unknown_applier": "hold unknown"}[c.want]
		if verdicts == "" {
			verdicts = "hold fail"
		}
		if payout.Reasons.String() != c.want || audit.Reasons.String() != c.want || fmt.Sprint(payout.Verdict, " ", audit.Verdict) != verdicts {
			t.Errorf("%s: got %v and %v, want %s with %q", c.name, payout.Finding, audit.Finding, verdicts, c.want)
		}
	}
}

func TestReasonsToHold(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*Claim, *Question)
		want   string
	}{
		"self-merged":       {func(c *Claim, _ *Question) { c.Pull.MergedBy = ann }, "hold self_merged"},
		"merger unknown":    {func(c *Claim, _ *Question) { c.Pull.MergedBy = Account{} }, "hold unsettled"},
		"author unknown":    {func(c *Claim, _ *Question) { c.Pull.Author = Account{} }, "hold unknown_payee"},
		"scratch branch":    {func(c *Claim, _ *Question) { c.Pull.BaseBranch = "scratch" }, "hold other_branch"},
		"branch unknown":    {func(c *Claim, _ *Question) { c.Pull.BaseBranch, c.Pull.DefaultBranch = "", "" }, "hold unsettled"},
		"default unknown":   {func(c *Claim, _ *Question) { c.Pull.DefaultBranch = "" }, "hold other_branch"},
		"a named branch":    {func(c *Claim, q *Question) { c.Pull.BaseBranch, q.Branches = "release/2", []string{"release/*"} }, "pay"},
		"a stranger's main": {func(c *Claim, q *Question) { c.Pull.Foreign, q.Branches = true, []string{"main"} }, "hold other_branch"},
		"denied":            {func(c *Claim, _ *Question) { c.Labels[0].Label = honest("bounty-denied") }, "hold no_amount"},
		"given": {func(c *Claim, _ *Question) {
			c.Labels[0] = PricedLabel{honest("easy"), &Price{Amount: big.NewRat(5, 1)}}
		}, "pay"},
		"two labels":      {func(c *Claim, _ *Question) { c.Labels = append(c.Labels, PricedLabel{Label: honest("$9")}) }, "hold several_labels"},
		"its issue's too": {func(c *Claim, _ *Question) { c.ClaimedTwice = true }, "hold several_labels"},
		"closed by hand":  {func(c *Claim, _ *Question) { c.Pull = nil }, "hold no_pull_request"},
		"not planned":     {func(c *Claim, _ *Question) { c.CloseReason = timeline.NotPlanned }, "hold no_pull_request"},
		"a duplicate":     {func(c *Claim, _ *Question) { c.CloseReason = timeline.Duplicate }, "hold no_pull_request"},
		"closed before":   {func(c *Claim, _ *Question) { c.ClosedBefore = true }, "hold closed_before"},
		"unread":          {func(c *Claim, _ *Question) { c.Unread = true }, "hold unsettled"},
		"allowed":         {func(c *Claim, q *Question) { c.Pull.MergedBy, q.Allow = ann, Reasons{SelfMerged} }, "pay"},
		"one of two allowed": {
			func(c *Claim, q *Question) { c.Pull.MergedBy, c.ClosedBefore, q.Allow = ann, true, Reasons{SelfMerged} }, "hold closed_before",
		},
	} {
		one, q := claim(1, "bounty-5"), Question{}
		c.change(&one, &q)
		p := NewPayout(q, []Claim{one})
		for _, line := range p.Items {
			if line.gist() != c.want || !slices.Equal(line.Allowed, q.Allow) {
				t.Errorf("%s: got %+v, want %s", name, line.Finding, c.want)
			}
		}
		if paid := slices.ContainsFunc(p.Totals, func(t Total) bool { return t.Amount != "0" }); paid != (c.want == "pay") || len(p.Items) != len(one.Labels) {
			t.Errorf("%s: %d lines, and the totals %+v", name, len(p.Items), p.Totals)
		}
	}
}

func TestTotalsAreExactAndKeepUnitsAndPeopleApart(t *testing.T) {
	var claims []Claim
	for i, label := range []string{"$0.10", "$0.20", "$9007199254740993", "5 EUR", "7", "$100", "$1", "$2"} {
		claims = append(claims, claim(i+1, label))
	}
	claims[5].Pull.MergedBy = ann
	claims[6].Host = "gitlab.com"
	claims[7].Pull.Author.Login, claims[7].Pull.ReadAt = new("anna"), time.Unix(1, 0)
	var got []string
	for _, total := range NewPayout(Question{}, claims).Totals {
		got = append(got, fmt.Sprint(*total.PayeeLogin, " ", total.Host, " ", Money(total.Amount, total.Unit), " ", total.Held))
	}
	want := []string{"ann gitlab.com $1 0", "anna github.com 7 0", "anna github.com $9007199254740995.30 100", "anna github.com 5 EUR 0"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAuditPutsFailuresFirstAndCountsWhatItAssumes(t *testing.T) {
	pushed, old, guess := honest("approved"), honest("approved"), honest("wip")
	pushed.PushedSince, guess.Estimated = new(true), true
	old.PushedSince, old.RoleBasis = nil, new("assumed")
	merges := []Merge{
		{Required: []Label{old}}, {Forbidden: []Label{guess}}, {Missing: []string{"approved"}}, {Required: []Label{pushed}},
		{Forbidden: []Label{honest("wip")}}, {Disguised: []Label{honest("misc")}}, {Unread: true},
	}
	for i := range merges {
		merges[i].Target.Number = i + 1
	}
	audit := NewAudit(Question{}, merges)
	var got []string
	for _, line := range audit.Items {
		got = append(got, fmt.Sprint(line.Number, " ", line.gist()))
	}
	want := []string{"3 fail missing", "4 fail pushed_since", "5 fail forbidden", "6 fail renamed", "2 unknown unsettled", "7 unknown unsettled", "1 pass"}
	if !slices.Equal(got, want) || audit.Counts != (AuditCounts{Fail: 4, Unknown: 2, Pass: 1, Assumed: Assumed{Roles: 1}, UnknownPushes: 1}) {
		t.Errorf("got %q with %+v, want %q", got, audit.Counts, want)
	}
}

func TestRecheckListsEachDifference(t *testing.T) {
	q := Question{Kind: PayoutKind}
	payout := NewPayout(q, []Claim{claim(1, "$5"), claim(2, "$7")})
	text, err := json.Marshal(payout)
	if err != nil {
		t.Fatal(err)
	}
	redirected, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(string(text))
	for name, c := range map[string]struct {
		file string
		edit func(*Payout)
		want string
	}{
		"the same":           {redirected, func(*Payout) {}, "[]"},
		"from another store": {"\uFEFF" + string(text), func(p *Payout) { p.Items[0].RoleBasis, p.Items[0].Repo = new("assumed"), "acme/old" }, "[]"},
		"an amount":          {string(text), func(p *Payout) { p.Items[0].Amount = new("50") }, "[{changed acme/widgets pr 1 $5 amount 50 amount 5}]"},
		"a payee's login":    {string(text), func(p *Payout) { p.Items[0].PayeeLogin = new("eve") }, "[{changed acme/widgets pr 1 $5 payee_login eve payee_login ann}]"},
		"a line left out":    {string(text), func(p *Payout) { p.Items = p.Items[:1] }, "[{added acme/widgets pr 2 $7  pay, $7 to ann}]"},
		"a line twice":       {string(text), func(p *Payout) { p.Items = append(p.Items, p.Items[0]) }, "[{removed acme/widgets pr 1 $5 pay, $5 to ann }]"},
		"a total":            {string(text), func(p *Payout) { p.Totals[0].Amount = "120" }, "[{changed total of ann $ amount 120 amount 12}]"},
	} {
		saved, err := Read(strings.NewReader(c.file))
		if err != nil {
			t.Fatal(name, err)
		}
		c.edit(&saved.Payout)
		if got := fmt.Sprint(payout.Differences(saved.Payout)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
	before, after := NewAudit(q, []Merge{{Required: []Label{honest("ok")}}}), NewAudit(q, []Merge{{Missing: []string{"ok"}}})
	if got := after.Differences(before); len(got) != 1 || !strings.HasPrefix(got[0].Now, "verdict fail, reasons missing") {
		t.Errorf("the audits differ by %+v", got)
	}
}

func TestAFileThatIsNoStatementIsRefused(t *testing.T) {
	for _, file := range []string{
		"", "repo_full_name,verdict\n", "[]", "null", `{"items":[]}`, `{"question":{"statement":"payout"}}`, `{"question":{"statement":"labels"},"items":[]}`,
		`{"question":{"statement":"payout"},"items":[{"amount":5}]}`, `{"question":{"statement":"audit"},"items":[]}{}`, strings.Repeat("[", 1<<20),
	} {
		if _, err := Read(strings.NewReader(file)); !errors.Is(err, timeline.ErrInvalid) || !strings.Contains(err.Error(), "not a statement") {
			t.Errorf("%.40q: got %v", file, err)
		}
	}
}

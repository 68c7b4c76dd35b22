package judge

import (
	"cmp"
	"math/big"
	"path"
	"slices"
	"strings"
	"time"

	"labeltrail/internal/timeline"
)

// Claim is a merged pull request or a closed issue that has matching labels.
type Claim struct {
	Target
	Labels []PricedLabel
	Unread bool  // no read has shown all about this merge or close
	Pull   *Pull // the target itself, or the one that closed it; nil if none did

	CloseReason  timeline.CloseReason
	ClosedBefore bool // it had a matching label at an earlier close
	// ClaimedTwice is set if an issue that it closed, or the pull request that closed it, has a matching label too.
	ClaimedTwice bool
}

// PricedLabel is a label with the price that the question gives it, if it gives one.
type PricedLabel struct {
	Label
	Given *Price
}

// Pull is the merged pull request whose author is to be paid.
type Pull struct {
	Repo             string
	Number           int
	Author, MergedBy Account
	BaseBranch       string // empty if it is unknown
	DefaultBranch    string // its repository's at the merge; likewise
	// Foreign is set if it is in another owner's repository, where anyone can merge anything.
	Foreign bool
	ReadAt  time.Time // when its accounts had those logins
}

// PayoutLine is one matching label.
type PayoutLine struct {
	Target
	Finding
	PayeeLogin *string `json:"payee_login"`
	PayeeID    *string `json:"payee_github_id"`
	Amount     *string `json:"amount" doc:"An exact decimal. Null with no_amount."`
	Unit       string  `json:"unit" doc:"The currency's sign or code, or empty."`
	Label
	BaseBranch     *string `json:"base_branch"`
	MergedByLogin  *string `json:"merged_by_login"`
	CloseReason    *string `json:"close_reason"`
	ClosedByRepo   *string `json:"closed_by_repo"`
	ClosedByNumber *int    `json:"closed_by_number"`
}

// Total is what one payee is owed in one unit.
type Total struct {
	PayeeLogin *string `json:"payee_login"`
	PayeeID    *string `json:"payee_github_id"`
	Host       string  `json:"host"`
	Unit       string  `json:"unit"`
	Amount     string  `json:"amount" doc:"The sum of the lines to pay, as an exact decimal."`
	Held       string  `json:"held" doc:"The sum of the held lines, which is no part of amount."`
}

// PayoutCounts counts a payout's lines.
type PayoutCounts struct {
	Pay  int `json:"pay"`
	Hold int `json:"hold"`
	Assumed
}

// Payout says who is owed how much.
type Payout struct {
	Question Question     `json:"question"`
	Totals   []Total      `json:"totals"`
	Counts   PayoutCounts `json:"counts"`
	Items    []PayoutLine `json:"items" doc:"Those to pay, and then those held, each by repository and number."`
}

// NewPayout judges claims by a question's rules.
func NewPayout(q Question, claims []Claim) Payout {
	p, logins := Payout{Question: q, Items: []PayoutLine{}}, latestLogins(claims)
	for _, c := range claims {
		for _, label := range c.Labels {
			line := c.line(q, label)
			if line.PayeeID != nil {
				line.PayeeLogin = logins[payee{c.Host, *line.PayeeID}]
			}
			p.Items = append(p.Items, line)
			p.Counts.count(label.Label)
			countIf(&p.Counts.Pay, line.Verdict == Pay)
			countIf(&p.Counts.Hold, line.Verdict == Hold)
		}
	}
	slices.SortStableFunc(p.Items, func(a, b PayoutLine) int {
		return cmp.Or(compareVerdicts(a.Verdict, b.Verdict), a.compare(b.Target), cmp.Compare(a.Name, b.Name))
	})
	p.Totals = totals(p.Items)
	return p
}

func compareVerdicts(a, b Verdict) int {
	order := []Verdict{Pay, Hold, Fail, Unknown, Pass}
	return slices.Index(order, a) - slices.Index(order, b)
}

func (t Target) compare(o Target) int {
	return cmp.Or(cmp.Compare(t.Repo, o.Repo), cmp.Compare(t.Number, o.Number), cmp.Compare(t.Type, o.Type))
}

func (c Claim) line(q Question, label PricedLabel) PayoutLine {
	line, f := PayoutLine{Target: c.Target, Label: label.Label, CloseReason: orNil(string(c.CloseReason))}, found{}
	var author Account
	if pull := c.Pull; pull != nil {
		author = pull.Author
		line.BaseBranch, line.MergedByLogin = orNil(pull.BaseBranch), pull.MergedBy.Login
		if c.Type == timeline.Issue {
			line.ClosedByRepo, line.ClosedByNumber = &pull.Repo, &pull.Number
		}
		pull.judge(q.Branches, f)
	}
	line.PayeeID, line.PayeeLogin = author.ID, author.Login
	label.judge(author, f)

	price, _ := PriceIn(label.Name)
	if given := label.Given; given != nil {
		price = Price{given.Amount, cmp.Or(given.Unit, price.Unit)}
	}
	if line.Unit = price.Unit; price.Amount != nil {
		line.Amount = new(decimal(price.Amount))
	}
	f.add(NoAmount, price.Amount == nil)
	f.add(Unsettled, c.Unread)
	f.add(SeveralLabels, len(c.Labels) > 1 || c.ClaimedTwice)
	f.add(NoPullRequest, c.Pull == nil || c.CloseReason == timeline.NotPlanned || c.CloseReason == timeline.Duplicate)
	f.add(ClosedBefore, c.ClosedBefore)

	line.Finding = f.finding(PayoutReasons, q.Allow)
	if line.Verdict = Pay; len(line.Reasons) > 0 {
		line.Verdict = Hold
	}
	return line
}

func (p Pull) judge(branches []string, f found) {
	f.add(UnknownPayee, !p.Author.known())
	f.add(SelfMerged, p.MergedBy.is(p.Author))
	f.add(Unsettled, p.BaseBranch == "" || !p.MergedBy.known())
	accepted := p.BaseBranch == p.DefaultBranch || slices.ContainsFunc(branches, func(pattern string) bool {
		fits, _ := path.Match(pattern, p.BaseBranch) // a malformed one fits nothing
		return fits
	})
	f.add(OtherBranch, p.Foreign || (p.BaseBranch != "" && !accepted))
}

func orNil(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// payee is an account, by its id or else its login.
type payee struct{ host, account string }

// latestLogins returns the login that each payee was last seen with. An older one may be a stranger's by now.
func latestLogins(claims []Claim) map[payee]*string {
	logins, seen := map[payee]*string{}, map[payee]time.Time{}
	for _, c := range claims {
		if c.Pull == nil || c.Pull.Author.ID == nil || c.Pull.Author.Login == nil {
			continue
		}
		if who := (payee{c.Host, *c.Pull.Author.ID}); !c.Pull.ReadAt.Before(seen[who]) {
			logins[who], seen[who] = c.Pull.Author.Login, c.Pull.ReadAt
		}
	}
	return logins
}

// totalKey is what a Total is for.
type totalKey struct {
	payee
	unit string
}

func (t Total) key() totalKey {
	return totalKey{payee{t.Host, cmp.Or(orZero(t.PayeeID), "@"+orZero(t.PayeeLogin))}, t.Unit}
}

// totals leaves out what is held for nobody, and lines that have no amount.
func totals(lines []PayoutLine) []Total {
	all, index := []Total{}, map[totalKey]int{}
	for _, line := range lines {
		if line.Amount == nil || (line.Verdict == Hold && line.PayeeID == nil && line.PayeeLogin == nil) {
			continue
		}
		total := Total{line.PayeeLogin, line.PayeeID, line.Host, line.Unit, "0", "0"}
		if _, known := index[total.key()]; !known {
			index[total.key()], all = len(all), append(all, total)
		}
		if t := &all[index[total.key()]]; line.Verdict == Pay {
			t.Amount = sum(t.Amount, *line.Amount)
		} else {
			t.Held = sum(t.Held, *line.Amount)
		}
	}
	slices.SortStableFunc(all, func(a, b Total) int {
		return cmp.Or(cmp.Compare(strings.ToLower(orZero(a.PayeeLogin)), strings.ToLower(orZero(b.PayeeLogin))), cmp.Compare(a.Host, b.Host), cmp.Compare(a.Unit, b.Unit))
	})
	return all
}

// sum adds two of decimal's results.
func sum(a, b string) string {
	x, _ := new(big.Rat).SetString(a)
	y, _ := new(big.Rat).SetString(b)
	return decimal(x.Add(x, y))
}

// Sums returns what is to be paid and what is held for all payees together, in each unit.
func (p Payout) Sums() (sums []Total) {
	for _, t := range p.Totals {
		i := slices.IndexFunc(sums, func(s Total) bool { return s.Unit == t.Unit })
		if i < 0 {
			i, sums = len(sums), append(sums, Total{Unit: t.Unit, Amount: "0", Held: "0"})
		}
		sums[i].Amount, sums[i].Held = sum(sums[i].Amount, t.Amount), sum(sums[i].Held, t.Held)
	}
	return sums
}

// Money writes an amount with its unit, for a person.
func Money(amount, unit string) string {
	if sign.MatchString(unit) {
		return unit + amount
	}
	return strings.TrimSpace(amount + " " + unit)
}

// Money writes the line's amount for a person, or "" if it has none.
func (l PayoutLine) Money() string {
	if l.Amount == nil {
		return ""
	}
	return Money(*l.Amount, l.Unit)
}

// Paid returns the lines to pay.
func (p Payout) Paid() []PayoutLine { return p.Items[:p.Counts.Pay] }

// Held returns the lines that are held.
func (p Payout) Held() []PayoutLine { return p.Items[p.Counts.Pay:] }

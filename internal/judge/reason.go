// Package judge makes payouts and audits from the labels that were on at a merge or close:
// the amounts, the reasons for doubt, the verdicts and the totals. It also compares a saved
// statement with a new one. It is pure, and knows no database, clock or provider.
package judge

import (
	"slices"
	"strings"
)

// Reason is why a line is held, or does not pass.
type Reason string

// The reasons. Meaning explains each.
const (
	Unsettled      Reason = "unsettled"
	UnknownApplier Reason = "unknown_applier"
	NoRight        Reason = "no_right"
	SelfApplied    Reason = "self_applied"
	Renamed        Reason = "renamed"

	SelfMerged    Reason = "self_merged"
	OtherBranch   Reason = "other_branch"
	NoAmount      Reason = "no_amount"
	SeveralLabels Reason = "several_labels"
	NoPullRequest Reason = "no_pull_request"
	ClosedBefore  Reason = "closed_before"
	UnknownPayee  Reason = "unknown_payee"

	Missing     Reason = "missing"
	Forbidden   Reason = "forbidden"
	PushedSince Reason = "pushed_since"
)

// The reasons that each statement can give, in the order in which a line lists them.
var (
	PayoutReasons = Reasons{Unsettled, UnknownApplier, NoRight, SelfApplied, Renamed, SelfMerged, OtherBranch, NoAmount, SeveralLabels, NoPullRequest, ClosedBefore, UnknownPayee}
	AuditReasons  = Reasons{Unsettled, UnknownApplier, NoRight, SelfApplied, Renamed, Missing, Forbidden, PushedSince}
)

var meanings = map[Reason]string{
	Unsettled:      "The evidence is not settled: it waits for a read, or rests on a guess",
	UnknownApplier: "Who applied the label, or their role, is unknown",
	NoRight:        "Whoever applied the label had no right to label then",
	SelfApplied:    "The pull request's author applied the label",
	Renamed:        "The label was applied under another name",
	SelfMerged:     "The pull request's author merged it",
	OtherBranch:    "It did not go into the default branch of one of the owner's repositories",
	NoAmount:       "The label's name holds no clear amount",
	SeveralLabels:  "The same work has another matching label",
	NoPullRequest:  "No merged pull request closed the issue as completed",
	ClosedBefore:   "The issue had a matching label at an earlier close too",
	UnknownPayee:   "The pull request's author is unknown, or their account is deleted",
	Missing:        "A required label was off",
	Forbidden:      "A forbidden label was on",
	PushedSince:    "The code changed after the label went on",
}

// Meaning gives the reason in plain words.
func (r Reason) Meaning() string { return meanings[r] }

// Reasons is a list of reasons.
type Reasons []Reason

func (r Reasons) String() string {
	words := make([]string, len(r))
	for i, reason := range r {
		words[i] = string(reason)
	}
	return strings.Join(words, " ")
}

// MarshalCSV writes the reasons with spaces between them.
func (r Reasons) MarshalCSV() ([]byte, error) { return []byte(r.String()), nil }

// Verdict is what a statement makes of a line.
type Verdict string

// A payout's verdicts, and an audit's.
const (
	Pay  Verdict = "pay"
	Hold Verdict = "hold"

	Fail    Verdict = "fail"
	Unknown Verdict = "unknown"
	Pass    Verdict = "pass"
)

// Finding is a line's verdict, and why.
type Finding struct {
	Verdict Verdict `json:"verdict" enum:"pay,hold,pass,unknown,fail"`
	Reasons Reasons `json:"reasons"`
	Allowed Reasons `json:"allowed" doc:"The reasons that hold too, and that the question waives."`
}

// found is the reasons that hold for a line.
type found map[Reason]bool

func (f found) add(reason Reason, holds bool) { f[reason] = f[reason] || holds }

// finding lists the reasons in an order, with those that are allowed apart.
func (f found) finding(order, allow Reasons) Finding {
	finding := Finding{Reasons: Reasons{}, Allowed: Reasons{}}
	for _, reason := range order {
		switch {
		case !f[reason]:
		case slices.Contains(allow, reason):
			finding.Allowed = append(finding.Allowed, reason)
		default:
			finding.Reasons = append(finding.Reasons, reason)
		}
	}
	return finding
}

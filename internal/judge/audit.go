package judge

import (
	"cmp"
	"slices"
	"strings"
)

// Merge is a merged pull request, or an open one, with those of its labels that the question names.
type Merge struct {
	Target
	Pull
	Unread    bool // no read has shown all about the merge
	Required  []Label
	Missing   []string // the required labels that were off
	Forbidden []Label
	// Disguised are labels that were applied under a forbidden name, and had another by the merge.
	Disguised []Label
}

// AuditLabel is a label that an audit has judged.
type AuditLabel struct {
	Label
	Required bool    `json:"required" doc:"False for a forbidden one."`
	Reasons  Reasons `json:"reasons" doc:"Those of the line's reasons that it gives."`
}

// AuditLabels is the labels of one line.
type AuditLabels []AuditLabel

// String names each label, its applier, and the event by which they applied it.
func (labels AuditLabels) String() string {
	parts := make([]string, len(labels))
	for i, l := range labels {
		parts[i] = l.Name + " by " + cmp.Or(orZero(l.ActorLogin), "someone unknown")
		if l.NodeID != nil {
			parts[i] += " (" + *l.NodeID + ")"
		}
	}
	return strings.Join(parts, "; ")
}

// MarshalCSV implements csvutil.Marshaler.
func (labels AuditLabels) MarshalCSV() ([]byte, error) { return []byte(labels.String()), nil }

// Names is some labels' names.
type Names []string

func (n Names) String() string { return strings.Join(n, "; ") }

// MarshalCSV implements csvutil.Marshaler.
func (n Names) MarshalCSV() ([]byte, error) { return []byte(n.String()), nil }

// AuditLine is one pull request.
type AuditLine struct {
	Target
	Finding
	AuthorLogin   *string     `json:"author_login"`
	AuthorID      *string     `json:"author_github_id"`
	MergedByLogin *string     `json:"merged_by_login"`
	MergedByID    *string     `json:"merged_by_github_id"`
	BaseBranch    *string     `json:"base_branch"`
	Missing       Names       `json:"missing" doc:"The required labels that were off."`
	Labels        AuditLabels `json:"labels" doc:"The required and forbidden labels that were on."`
}

// AuditCounts counts an audit's lines.
type AuditCounts struct {
	Fail    int `json:"fail"`
	Unknown int `json:"unknown"`
	Pass    int `json:"pass"`
	Assumed
	UnknownPushes int `json:"unknown_pushes" doc:"No evidence can tell whether the code changed after a required label went on."`
}

// Assumptions gives the counts of what is no reason in plain words.
func (c AuditCounts) Assumptions() []string {
	return append(c.Assumed.Assumptions(), assumption(c.UnknownPushes, "nothing tells whether the code changed after the label went on")...)
}

// Audit gives each merged pull request a verdict.
type Audit struct {
	Question Question    `json:"question"`
	Counts   AuditCounts `json:"counts"`
	Items    []AuditLine `json:"items" doc:"Failures first, then the unknown, each by repository and number."`
}

// NewAudit judges merges by a question's rules.
func NewAudit(q Question, merges []Merge) Audit {
	a := Audit{Question: q, Items: make([]AuditLine, len(merges))}
	for i, m := range merges {
		a.Items[i] = m.line(q)
		verdict := a.Items[i].Verdict
		countIf(&a.Counts.Fail, verdict == Fail)
		countIf(&a.Counts.Unknown, verdict == Unknown)
		countIf(&a.Counts.Pass, verdict == Pass)
		countIf(&a.Counts.UnknownPushes, slices.ContainsFunc(m.Required, func(l Label) bool { return l.PushedSince == nil }))
		a.Counts.count(m.Required...)
	}
	slices.SortStableFunc(a.Items, func(a, b AuditLine) int { return cmp.Or(compareVerdicts(a.Verdict, b.Verdict), a.compare(b.Target)) })
	return a
}

func (m Merge) line(q Question) AuditLine {
	line := AuditLine{
		Target: m.Target, AuthorLogin: m.Author.Login, AuthorID: m.Author.ID, MergedByLogin: m.MergedBy.Login, MergedByID: m.MergedBy.ID,
		BaseBranch: orNil(m.BaseBranch), Missing: append(Names{}, m.Missing...), Labels: AuditLabels{},
	}
	all := found{Unsettled: m.Unread, Missing: len(m.Missing) > 0}
	add := func(l Label, required bool, own found) {
		line.Labels = append(line.Labels, AuditLabel{l, required, own.finding(AuditReasons, q.Allow).Reasons})
		for reason, holds := range own {
			all.add(reason, holds)
		}
	}
	for _, l := range m.Required {
		own := found{PushedSince: is(l.PushedSince, true)}
		l.judge(m.Author, own)
		add(l, true, own)
	}
	for _, l := range m.Forbidden {
		add(l, false, found{Forbidden: !l.mayBeOff(), Unsettled: l.mayBeOff()})
	}
	for _, l := range m.Disguised {
		add(l, false, found{Renamed: true})
	}
	line.Finding = all.finding(AuditReasons, q.Allow)
	switch {
	case len(line.Reasons) == 0:
		line.Verdict = Pass
	case slices.ContainsFunc(line.Reasons, func(r Reason) bool { return r != Unsettled && r != UnknownApplier }):
		line.Verdict = Fail
	default:
		line.Verdict = Unknown
	}
	return line
}

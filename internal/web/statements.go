package web

import (
	"errors"
	"slices"

	"labeltrail/internal/api"
	"labeltrail/internal/judge"
	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
)

// maxLines is how many lines each part of a statement's page lists. Its files have them all.
const maxLines = 500

func always(query.Filter) bool { return true }

func offerStatementPeriods(q *question) error {
	if !q.Scope.IsTarget() {
		q.Form.Presets = []preset{q.Query.periodPreset("this month"), q.Query.periodPreset("last month"), q.Query.periodPreset("last quarter")}
	}
	return nil
}

// statementPage is a payout or an audit. Until it is told which labels to go by, it has no Answer, and asks.
type statementPage[A any] struct {
	*question
	Answer  *A
	Choices []link
}

func answerPayout(q *question) (any, error) {
	page := statementPage[query.Payout]{question: q}
	payout, err := q.site.Answers.Statements(q.site.Hosts).Payout(q.Context(), q.Scope, q.filter)
	if refusal, ok := errors.AsType[*query.NoLabelError](err); ok {
		page.Choices, q.Form.Labels = priceChoices(q.Query, refusal), refusal.Labels
		return page, nil
	}
	q.note(payout)
	page.Answer = &payout
	return page, err
}

func priceChoices(current params, found *query.NoLabelError) (choices []link) {
	with := func(patterns ...string) string {
		values := current.changed().values
		values["label_glob"] = patterns
		return "?" + values.Encode()
	}
	if len(found.Patterns) > 1 {
		choices = append(choices, link{Name: "all of these", Path: with(found.Patterns...)})
	}
	for _, pattern := range found.Patterns {
		choices = append(choices, link{Name: pattern, Path: with(pattern)})
	}
	return choices
}

func answerAudit(q *question) (any, error) {
	page := statementPage[query.Audit]{question: q}
	audit, err := q.site.Answers.Statements(q.site.Hosts).Audit(q.Context(), q.Scope, q.filter)
	if errors.Is(err, query.ErrNoRule) {
		return page, nil
	}
	q.note(audit)
	page.Answer = &audit
	return page, err
}

// Route is the page's own list.
func (q *question) Route() string { return q.list.route }

// savedFile leads to a statement as JSON, which recheck reads.
type savedFile struct{ Path, Name string }

// Saved leads to the page's statement as JSON.
func (q *question) Saved() savedFile {
	route := q.list.route
	return savedFile{q.apiPath(route, q.Query.changed()), api.FileName(q.Scope, route, q.filter) + ".json"}
}

// lineTarget leads to a line's target.
func (q *question) lineTarget(t judge.Target) targetLink {
	l := q.Target(query.On{TargetType: t.Type, TargetNumber: t.Number, Repo: t.Repo})
	if t.Title != nil {
		l.Title = *t.Title
	}
	return l
}

// closerLink leads to the pull request that closed an issue, or is nil if none did. It has no
// path if its repository is not in the page's scope, and so may not be stored.
func (q *question) closerLink(issueRepo string, repo *string, number *int) *targetLink {
	if repo == nil {
		return nil
	}
	key := timeline.TargetKey{Type: timeline.PR, Number: *number}
	l := &targetLink{Name: q.number(q.repos[issueRepo], key)}
	if *repo != issueRepo {
		l.Name = *repo + l.Name
	}
	if _, stored := q.repos[*repo]; stored {
		l.Path = TargetPath(*repo, key)
	}
	return l
}

// payoutLine is a line with its links.
type payoutLine struct {
	judge.PayoutLine
	Link   targetLink
	Closer *targetLink
}

// lines is one part of a statement.
type lines[T any] struct {
	Lines   []T
	Omitted int
}

func firstLines[L, T any](all []L, show func(L) T) lines[T] {
	part := lines[T]{Omitted: max(len(all)-maxLines, 0)}
	for _, line := range all[:len(all)-part.Omitted] {
		part.Lines = append(part.Lines, show(line))
	}
	return part
}

// PayoutLines gives some lines their links.
func (q *question) PayoutLines(all []judge.PayoutLine) lines[payoutLine] {
	return firstLines(all, func(l judge.PayoutLine) payoutLine {
		return payoutLine{l, q.lineTarget(l.Target), q.closerLink(l.Repo, l.ClosedByRepo, l.ClosedByNumber)}
	})
}

// auditLine is a line with its link.
type auditLine struct {
	judge.AuditLine
	Link targetLink
}

// AuditLines returns the lines that pass, or the others.
func (q *question) AuditLines(all []judge.AuditLine, passed bool) lines[auditLine] {
	part := slices.DeleteFunc(slices.Clone(all), func(l judge.AuditLine) bool { return (l.Verdict == judge.Pass) != passed })
	return firstLines(part, func(l judge.AuditLine) auditLine { return auditLine{l, q.lineTarget(l.Target)} })
}

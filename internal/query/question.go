package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/slicex"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// Notes is the part of every answer that says what it may lack.
type Notes struct {
	ReadThrough *time.Time `json:"read_through" doc:"All of the scope has been read up to this time. Null if some of it has not been read."`
	Warnings    []string   `json:"warnings,omitempty" doc:"Why the answer may be incomplete, or not the one meant."`

	Unknown []UnknownName `json:"-"` // each has a warning too
}

// UnknownName is a label, a pattern or an account in a filter that names nothing.
type UnknownName struct {
	Typed, Problem string
	Suggestions    []string // labels with a like name
}

// Warning is the problem, with the suggestions.
func (u UnknownName) Warning() string {
	if len(u.Suggestions) == 0 {
		return u.Problem
	}
	return u.Problem + `; did you mean "` + strings.Join(u.Suggestions, `" or "`) + `"?`
}

// Answer is any answer.
type Answer interface{ Noted() Notes }

// Noted returns an answer's notes.
func (n Notes) Noted() Notes { return n }

// Doubt returns ErrWarned if there is a warning.
func (n Notes) Doubt() error {
	if len(n.Warnings) == 0 {
		return nil
	}
	return timeline.Errorf(ErrWarned, "the answer may be incomplete, or not the one meant: %s", strings.Join(n.Warnings, ". "))
}

// ErrWarned is for an answer that people pay on, and that has a warning.
var ErrWarned = errors.New("the answer has a warning")

// NamesNothing reports whether one of f's filters has only unknown names, so that the
// answer's counts mean nothing.
func (n Notes) NamesNothing(f Filter) bool {
	known := func(name string) bool {
		return !slices.ContainsFunc(n.Unknown, func(u UnknownName) bool { return u.Typed == name })
	}
	labelOf := func(m *Milestone) string { return m.Label }
	return slices.ContainsFunc([][]string{slices.Concat(f.Labels, f.Globs), f.With, f.Without, f.Actors, f.Authors, slicex.Map(f.From, labelOf), slicex.Map(f.To, labelOf)},
		func(names []string) bool { return len(names) > 0 && !slices.ContainsFunc(names, known) })
}

// Warn adds warnings that the answer lacks.
func (n *Notes) Warn(warnings ...string) {
	for _, warning := range warnings {
		if !slices.Contains(n.Warnings, warning) {
			n.Warnings = append(n.Warnings, warning)
		}
	}
}

// question is a scope and a filter, with the names in them looked up in one snapshot.
type question struct {
	Filter
	Notes
	tx    pgx.Tx
	scope Scope
	repos []store.Repo // by name, byte for byte
	moved []holding    // the owner's that have not always been so

	refusal error // why the filter cannot be obeyed, if it cannot

	movedAway []store.TargetID

	labelNames      []labelName
	suggested       int // unknown names that have been compared with them
	labels, without labelSet
	with            []labelSet
	from, to        labelSet

	actors, authors, notAuthors, trusted accounts

	calendar calendar
}

func (a *Answers) newQuestion(ctx context.Context, tx pgx.Tx, scope Scope, f Filter) (q *question, err error) {
	q = &question{Filter: f, tx: tx, scope: scope}
	if err := q.findRepos(ctx); err != nil {
		return nil, err
	}
	if err := q.findCoverage(ctx, a.overdueAfter()); err != nil {
		return nil, fmt.Errorf("find what has been read: %w", err)
	}
	if err := q.findTransfers(ctx); err != nil {
		return nil, fmt.Errorf("find transfers: %w", err)
	}
	if err := q.findLabels(ctx); err != nil {
		return nil, fmt.Errorf("find labels: %w", err)
	}
	if err := q.findAccounts(ctx); err != nil {
		return nil, fmt.Errorf("find accounts: %w", err)
	}
	if err := q.prepareClock(ctx); err != nil {
		return nil, fmt.Errorf("lay out the working hours: %w", err)
	}
	if q.MinRole != "" {
		repos, err := q.unlistedRepos(ctx)
		if err != nil {
			return nil, err
		}
		q.warnUnlisted(repos, "nobody there has the least role asked for")
		if err := q.warnOfUnknownRoles(ctx); err != nil {
			return nil, err
		}
	}
	return q, nil
}

func (q *question) warnf(format string, args ...any) { q.Warn(fmt.Sprintf(format, args...)) }

func (q *question) warnUnknown(name UnknownName) {
	q.Unknown = append(q.Unknown, name)
	q.Warn(name.Warning())
}

// refuse fails the question, for a filter that this kind of question cannot obey. A list
// is then not read, and any other answer is dropped.
func (q *question) refuse(format string, args ...any) {
	q.refusal = cmp.Or(q.refusal, invalid(format, args...))
}

func idsOf(repos []store.Repo) []store.RepoID {
	return slicex.Map(repos, func(r *store.Repo) store.RepoID { return r.ID })
}

func namesOf(repos []store.Repo) []string {
	return slicex.Map(repos, func(r *store.Repo) string { return r.FullName })
}

// values is what a filter's names stand for. A name can mean one thing in one repository,
// and another in the next.
type values struct {
	everywhere   []string
	repos, local []string // pairs
}

// add makes a value count in one of q's repositories.
func (v *values) add(q *question, repo, value string) {
	if len(q.repos) == 1 {
		v.everywhere = append(v.everywhere, value)
	} else {
		v.repos, v.local = append(v.repos, repo), append(v.local, value)
	}
}

// in returns the values that count in a repository.
func (v values) in(repo string) []string {
	found := slices.Clone(v.everywhere)
	for i, value := range v.local {
		if v.repos[i] == repo {
			found = append(found, value)
		}
	}
	return found
}

// hold is the condition that a column has one of the values.
func (v values) hold(w *where, column string) string {
	term := column + ` = ANY (` + w.arg(append([]string{}, v.everywhere...)) + `::text[])`
	if len(v.repos) > 0 {
		term += ` OR (h.repo_full_name::text, ` + column + `::text) IN (SELECT * FROM unnest(` + w.arg(v.repos) + `::text[], ` + w.arg(v.local) + `::text[]))`
	}
	return `(` + term + `)`
}

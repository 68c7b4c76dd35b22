package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/store"
)

// Notes is the part of every answer that speaks of the question.
type Notes struct {
	Warnings []string `json:"warnings,omitempty" doc:"Why the answer may not be the one meant, as when a filter names nothing."`
}

// Answer is any answer.
type Answer interface{ Warned() []string }

// Warned returns the warnings.
func (n Notes) Warned() []string { return n.Warnings }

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

	labelNames               []labelName
	labels, without          values
	globbed                  []string
	actors, authors, trusted accounts
}

func newQuestion(ctx context.Context, tx pgx.Tx, scope Scope, f Filter) (q *question, err error) {
	q = &question{Filter: f, tx: tx, scope: scope}
	q.Warn(f.warnings...)
	if q.repos, err = reposOf(ctx, tx, scope); err != nil {
		return nil, err
	}
	if err := q.findLabels(ctx); err != nil {
		return nil, fmt.Errorf("find labels: %w", err)
	}
	if err := q.findAccounts(ctx); err != nil {
		return nil, fmt.Errorf("find accounts: %w", err)
	}
	if q.MinRole != "" {
		repos, err := q.unlistedRepos(ctx)
		if err != nil {
			return nil, err
		}
		q.warnUnlisted(repos, "nobody there has the least role asked for")
	}
	return q, nil
}

func (q *question) warnf(format string, args ...any) { q.Warn(fmt.Sprintf(format, args...)) }

func idsOf(repos []store.Repo) []store.RepoID {
	return pg.Column(repos, func(r *store.Repo) store.RepoID { return r.ID })
}

func namesOf(repos []store.Repo) []string {
	return pg.Column(repos, func(r *store.Repo) string { return r.FullName })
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

package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/slicex"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

// A repository counts for an owner during the periods in which it was that owner's, whatever
// either is called today. So a transfer takes no past month from the old owner, and gives
// none to the new.

// Owner finds an account, or a GitLab group with its host, by its name in any letter case, or by a
// former name that no other has taken. With publicOnly, one that has had no public repository is unknown.
func (a *Answers) Owner(ctx context.Context, name string, publicOnly bool) (Scope, error) {
	owner, err := a.store.Owner(ctx, strings.Trim(timeline.Text(name), "/"))
	if err != nil {
		return Scope{}, fmt.Errorf("find owner: %w", err)
	}
	scope := Scope{Owner: owner.Name, PublicOnly: publicOnly}
	held, err := holdingsOf(ctx, a.db, scope)
	if err != nil {
		return Scope{}, err
	}
	if len(held) == 0 || scope.Owner == "" {
		return Scope{}, timeline.Errorf(timeline.ErrNotFound, "owner %.80q is not known here: check the name, or read its repositories with `labeltrail backfill`", name)
	}
	if start := held[0].FullName[:min(len(held[0].FullName), len(scope.Owner))]; strings.EqualFold(start, scope.Owner) {
		scope.Owner = start // as the provider spells it
	}
	return scope, nil
}

// Repos returns the repositories that a scope has now, by name.
func (a *Answers) Repos(ctx context.Context, scope Scope) ([]store.Repo, error) {
	held, err := holdingsOf(ctx, a.db, scope)
	return reposHeld(held, when.Period{Since: pg.Latest}), err
}

// holding is a repository of a scope, and when it was so.
type holding struct {
	store.Repo
	during      *string   // a tstzmultirange; nil for always
	from, until time.Time // its bounds; zero where it has none
}

// ownedDuring is when lt_repos r was under the owner whose repositories' names begin with $1. An
// owner whose name is unknown is taken to have the one that its repository gives it.
var ownedDuring = `
	SELECT coalesce(
		range_agg(tstzrange(nullif(p.valid_from, '-infinity'), nullif(p.valid_until, 'infinity'))) FILTER (
			WHERE starts_with(lower(coalesce(` + store.OwnerName(`r.host`, `p.value::bigint`) + ` || '/', r.full_name)), lower($1))),
		CASE WHEN count(*) = 0 THEN '{(,)}'::tstzmultirange END)
	FROM lt_periods p WHERE (p.repo_id, p.fact) = (r.id, 'owner')`

// holdingsOf returns every repository that a scope has had, by name.
func holdingsOf(ctx context.Context, db pg.Querier, scope Scope) ([]holding, error) {
	if scope.Repo.FullName != "" {
		return []holding{{Repo: scope.Repo}}, nil
	}
	prefix := strings.TrimPrefix(scope.Owner+"/", "/")
	var held []holding
	var h holding
	var name string
	b := &pgx.Batch{}
	if prefix == "" {
		pg.Each(b, `SELECT `+store.RepoColumns+` FROM lt_repos r WHERE NOT (private AND $1)`, []any{scope.PublicOnly}, h.Fields(), func() { held = append(held, h) })
	} else {
		pg.Each(b, `
			SELECT `+store.RepoColumns+`, nullif(o.during, '{(,)}')::text, lower(o.during), upper(o.during)
			FROM lt_repos r, LATERAL (`+ownedDuring+`) o (during)
			WHERE o.during IS NOT NULL AND NOT (private AND $2) AND (starts_with(lower(full_name), lower($1)) OR r.id IN (
				SELECT p.repo_id FROM lt_owner_names n JOIN lt_periods p ON (p.fact, p.value) = ('owner', n.owner_id::text)
				WHERE starts_with(lower(n.name) || '/', lower($1))))`,
			[]any{prefix, scope.PublicOnly}, append(h.Fields(), &h.during, pg.NullTime(&h.from), pg.NullTime(&h.until)), func() { held = append(held, h) })
	}
	if !scope.PublicOnly {
		pg.Each(b, unregisteredNames+` AND starts_with(lower(name), lower($1))`, []any{prefix}, []any{&name},
			func() { held = append(held, holding{Repo: unregisteredRepo(name)}) })
	}
	if err := db.SendBatch(ctx, b).Close(); err != nil {
		return nil, fmt.Errorf("list repositories: %w", err)
	}
	slices.SortFunc(held, func(a, b holding) int { return cmp.Compare(a.FullName, b.FullName) })
	return held, nil
}

// reposHeld leaves out the repositories that were given up before a period, or taken on after it.
func reposHeld(held []holding, p when.Period) (repos []store.Repo) {
	for _, h := range held {
		if (h.until.IsZero() || h.until.After(p.Since)) && (p.Until.IsZero() || !h.from.After(p.Until)) {
			repos = append(repos, h.Repo)
		}
	}
	return repos
}

// findRepos finds the repositories that the question is about.
func (q *question) findRepos(ctx context.Context) error {
	held, err := holdingsOf(ctx, q.tx, q.scope)
	if q.repos = reposHeld(held, when.Period{Since: q.Since}); len(q.repos) == 0 {
		q.repos = reposHeld(held, when.Period{}) // no row of theirs will count
	}
	q.moved = slices.DeleteFunc(held, func(h holding) bool { return h.during == nil })
	return err
}

// whileHeld keeps the rows from while their repository was in the scope. A row's time is the
// column that w's period is about, or else the question's moment.
func (q *question) whileHeld(w *where) *where {
	if len(q.moved) == 0 {
		return w
	}
	if w.timeOtherwise = `now()`; !q.At.Last.IsZero() {
		w.timeOtherwise = w.arg(q.At.Last) + `::timestamptz`
	}
	w.timed = `NOT EXISTS (SELECT FROM ` + q.movedRepos(w) + ` WHERE moved.name = h.repo_full_name AND NOT moved.during @> %s)`
	return w
}

func (q *question) movedRepos(w *where) string {
	return `unnest(` + w.arg(slicex.Map(q.moved, func(h *holding) string { return h.FullName })) + `::text[], ` +
		w.arg(slicex.Map(q.moved, func(h *holding) string { return *h.during })) + `::text[]::tstzmultirange[]) moved (name, during)`
}

// heldDayChanges is lt_day_changes, for w. A repository's labels join the count on the day that
// it comes to the owner, and leave it on the day that it goes.
func (q *question) heldDayChanges(w *where) string {
	const all = `lt_day_changes(@first, @last, @zone)`
	if w.timed = ""; len(q.moved) == 0 {
		return all
	}
	return `(
		SELECT c.repo_full_name, c.target_type, c.target_number, c.target_id, c.label_name, c.color, d.day, c.change * d.sign AS change, c.estimated
		FROM ` + all + ` c LEFT JOIN ` + q.movedRepos(w) + ` ON moved.name = c.repo_full_name,
		     unnest(coalesce(moved.during, '{(,)}')) held,
		     LATERAL (SELECT (lower(held) AT TIME ZONE @zone)::date, (upper(held) AT TIME ZONE @zone)::date) edge (came, went),
		     LATERAL (VALUES (greatest(c.day, edge.came), 1), (edge.went, -1)) d (day, sign)
		WHERE d.day <= @last AND (c.day < edge.went) IS NOT FALSE)`
}

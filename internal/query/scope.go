package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// Scope is what a question is about: a target, a repository, an owner, or with none of
// them the whole store.
type Scope struct {
	Owner      string             // what its repositories' names begin with, before a slash
	Repo       store.Repo         // zero for an owner
	Target     timeline.TargetKey // Number is zero for the whole repository
	PublicOnly bool               // leave out private repositories and confidential targets
}

// IsTarget reports whether the scope is one issue or pull request.
func (s Scope) IsTarget() bool { return s.Target.Number != 0 }

// Name returns the repository's or the owner's name, or nothing for the whole store.
func (s Scope) Name() string { return cmp.Or(s.Repo.FullName, s.Owner) }

func (s Scope) String() string {
	if s.IsTarget() {
		return s.Name() + " " + s.Target.String()
	}
	return cmp.Or(s.Name(), "any repository")
}

// Scope finds what a person named. With publicOnly, a private repository or a
// confidential target is as unknown as one that does not exist.
func (a *Answers) Scope(ctx context.Context, ref timeline.Ref, publicOnly bool) (Scope, error) {
	repo, err := a.store.Repo(ctx, ref.FullName)
	if err == nil && publicOnly && repo.Private {
		err = store.UnknownRepo(ref.FullName)
	}
	if err != nil {
		return Scope{}, err
	}
	return a.withTargetType(ctx, Scope{Repo: repo, Target: ref.Target, PublicOnly: publicOnly})
}

// unregistered is the id of a repository that only another writer's rows name.
const unregistered store.RepoID = -1

// Subject is Scope for a question, which may also be about an owner.
func (a *Answers) Subject(ctx context.Context, ref timeline.Ref, publicOnly bool) (Scope, error) {
	return timeline.RepoOrOwner(ref,
		func() (Scope, error) { return a.anyRepo(ctx, ref, publicOnly) },
		func() (Scope, error) { return a.Owner(ctx, ref.Owner, publicOnly) })
}

// anyRepo also finds a repository that only another writer's rows name. Nothing says that
// such a one is public.
func (a *Answers) anyRepo(ctx context.Context, ref timeline.Ref, publicOnly bool) (Scope, error) {
	scope, err := a.Scope(ctx, ref, publicOnly)
	if publicOnly || !errors.Is(err, timeline.ErrNotFound) {
		return scope, err
	}
	names, findErr := pg.List(ctx, a.db, pgx.RowTo[string], unregisteredNames+`
		AND lower(name) = lower($1) AND NOT EXISTS (SELECT FROM lt_repo_names WHERE name = lower($1))
		ORDER BY name = $1 DESC LIMIT 1`, timeline.Text(ref.FullName))
	if findErr != nil || len(names) == 0 {
		return Scope{}, cmp.Or(findErr, err)
	}
	return a.withTargetType(ctx, Scope{Repo: unregisteredRepo(names[0]), Target: ref.Target})
}

// unregisteredNames selects the names that only other writers' rows have.
const unregisteredNames = `SELECT name FROM lt_waiting_repos w WHERE NOT EXISTS (SELECT FROM lt_repos WHERE full_name = w.name)`

func unregisteredRepo(name string) store.Repo {
	return store.Repo{ID: unregistered, Repo: timeline.Repo{Platform: timeline.GitHub, FullName: name, Private: true}}
}

// Owner finds an account, or a GitLab group with its host, by its name in any letter case.
// With publicOnly, one that has no public repository is unknown.
func (a *Answers) Owner(ctx context.Context, name string, publicOnly bool) (Scope, error) {
	scope := Scope{Owner: strings.Trim(timeline.Text(name), "/"), PublicOnly: publicOnly}
	repos, err := a.Repos(ctx, scope)
	if err != nil {
		return Scope{}, err
	}
	if len(repos) == 0 || scope.Owner == "" {
		return Scope{}, timeline.Errorf(timeline.ErrNotFound, "owner %.80q is not known here: check the name, or read its repositories with `labeltrail backfill`", name)
	}
	parts := strings.Split(repos[0].FullName, "/")
	scope.Owner = strings.Join(parts[:strings.Count(scope.Owner, "/")+1], "/") // as the provider spells it
	return scope, nil
}

// Repos returns a scope's repositories, by name.
func (a *Answers) Repos(ctx context.Context, scope Scope) ([]store.Repo, error) {
	return reposOf(ctx, a.db, scope)
}

func reposOf(ctx context.Context, db pg.Querier, scope Scope) ([]store.Repo, error) {
	if scope.Repo.FullName != "" {
		return []store.Repo{scope.Repo}, nil
	}
	prefix := strings.TrimPrefix(scope.Owner+"/", "/")
	var repos []store.Repo
	var repo store.Repo
	var name string
	b := &pgx.Batch{}
	pg.Each(b, `SELECT `+store.RepoColumns+` FROM lt_repos r WHERE starts_with(lower(full_name), lower($1)) AND NOT (private AND $2)`,
		[]any{prefix, scope.PublicOnly}, repo.Fields(), func() { repos = append(repos, repo) })
	if !scope.PublicOnly {
		pg.Each(b, unregisteredNames+` AND starts_with(lower(name), lower($1))`, []any{prefix}, []any{&name}, func() { repos = append(repos, unregisteredRepo(name)) })
	}
	if err := db.SendBatch(ctx, b).Close(); err != nil {
		return nil, fmt.Errorf("list repositories: %w", err)
	}
	slices.SortFunc(repos, func(a, b store.Repo) int { return cmp.Compare(a.FullName, b.FullName) })
	return repos, nil
}

func (a *Answers) withTargetType(ctx context.Context, scope Scope) (Scope, error) {
	if scope.IsTarget() {
		info, err := a.Target(ctx, scope)
		if err != nil {
			return Scope{}, err
		}
		scope.Target.Type = info.Type
	}
	return scope, nil
}

// TrackedNames returns the names of up to 200 tracked repositories that begin with
// prefix, in any letter case. Names that a shell would not take as plain text are left out.
func (a *Answers) TrackedNames(ctx context.Context, prefix string) ([]string, error) {
	return pg.List(ctx, a.db, pgx.RowTo[string], `
		SELECT full_name FROM lt_repos
		WHERE tracking = 'tracked' AND starts_with(lower(full_name), lower($1)) AND full_name ~ '^[A-Za-z0-9_./:-]+$'
		ORDER BY lower(full_name) LIMIT 200`, timeline.Text(prefix))
}

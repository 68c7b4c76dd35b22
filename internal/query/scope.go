package query

import (
	"cmp"
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// Scope is what a question is about: a target, a repository, an owner, or with none of
// them the whole store.
type Scope struct {
	Owner      string             // its name now, which its repositories' names begin with
	Repo       store.Repo         // zero for an owner
	Target     timeline.TargetKey // Number is zero for the whole repository
	PublicOnly bool               // leave out private repositories and withheld targets
}

// withheld holds for lt_targets t unless it was last seen to be open to anyone. One that reads keep
// failing to show may have turned confidential.
const withheld = `(t.confidential OR t.gone IS NOT NULL OR t.hidden_at IS NOT NULL OR t.read_failures > 2)`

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
// withheld target is as unknown as one that does not exist.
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

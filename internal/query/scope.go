package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

// Scope is what a question is about.
type Scope struct {
	Repo       store.Repo         // zero for every repository, which only the feed and exports take
	Target     timeline.TargetKey // Number is zero for the whole repository
	PublicOnly bool               // leave out private repositories and confidential targets
}

// TargetInfo describes an issue or pull request.
type TargetInfo struct {
	Type         timeline.TargetType `json:"type" enum:"issue,pr"`
	Number       int                 `json:"number"`
	Title        *string             `json:"title"`
	AuthorID     *string             `json:"author_github_id"`
	AuthorLogin  *string             `json:"author_login"`
	Status       *string             `json:"state" doc:"open, closed or merged."`
	Confidential bool                `json:"confidential"`
	CreatedAt    *time.Time          `json:"created_at"`
	ClosedAt     *time.Time          `json:"closed_at"`
	MergedAt     *time.Time          `json:"merged_at"`
	Gone         *string             `json:"gone" doc:"deleted, transferred, converted or missing, once it has left its repository."`
	MovedTo      *string             `json:"moved_to"`
	ReadAt       *time.Time          `json:"read_at" doc:"When its timeline was last read."`
}

// Moment returns when the target was merged or closed, or nil if it is not.
func (t TargetInfo) Moment(anchor when.Anchor) *time.Time {
	if anchor == when.Merged {
		return t.MergedAt
	}
	if t.Status == nil || *t.Status == string(timeline.Open) {
		return nil
	}
	return cmp.Or(t.ClosedAt, t.MergedAt)
}

// Target describes the scope's target. If the scope gives it no type, it finds the one
// that has the number. A target known only from another writer's rows has no details.
func (a *Answers) Target(ctx context.Context, scope Scope) (TargetInfo, error) {
	found, err := pg.List(ctx, a.db, pgx.RowToStructByPos[TargetInfo], `
		SELECT type, number, title, author_id::text, author_login, status, confidential, created_at, closed_at, merged_at, gone, moved_to, read_began_at
		FROM lt_targets WHERE repo_id = $1 AND number = $3 AND $4 IN (type, '')
		UNION ALL
		(SELECT target_type, target_number, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL
		 FROM label_events WHERE target_id IS NULL AND repo_full_name = $2 AND target_number = $3 AND $4 IN (target_type, '') LIMIT 1)`,
		scope.Repo.ID, scope.Repo.FullName, scope.Target.Number, scope.Target.Type)
	if err != nil {
		return TargetInfo{}, fmt.Errorf("find target: %w", err)
	}
	if len(found) == 0 || (found[0].Confidential && scope.PublicOnly) {
		kind := map[timeline.TargetType]string{timeline.Issue: "issue", timeline.PR: "pull request", "": "issue or pull request"}[scope.Target.Type]
		return TargetInfo{}, timeline.Errorf(timeline.ErrNotFound, "%s has no %s %d that is known here: check the number and kind, or run `labeltrail backfill %[1]s`",
			scope.Repo.FullName, kind, scope.Target.Number)
	}
	if scope.PublicOnly {
		found[0].MovedTo = nil // it may name a private repository
	}
	return found[0], nil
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

// Subject is Scope for a question, which may also be about a repository that only
// another writer's rows name. Nothing says that such a one is public.
func (a *Answers) Subject(ctx context.Context, ref timeline.Ref, publicOnly bool) (Scope, error) {
	scope, err := a.Scope(ctx, ref, publicOnly)
	if publicOnly || !errors.Is(err, timeline.ErrNotFound) {
		return scope, err
	}
	// The names are walked through the index, one step a repository.
	names, findErr := pg.List(ctx, a.db, pgx.RowTo[string], `
		WITH RECURSIVE names (name) AS (
			SELECT min(repo_full_name) FROM label_events WHERE target_id IS NULL
			UNION ALL
			SELECT (SELECT min(repo_full_name) FROM label_events WHERE target_id IS NULL AND repo_full_name > name) FROM names WHERE name IS NOT NULL)
		SELECT name FROM names WHERE lower(name) = lower($1) AND NOT EXISTS (SELECT FROM lt_repo_names WHERE name = lower($1))
		ORDER BY name = $1 DESC LIMIT 1`, timeline.Text(ref.FullName))
	if findErr != nil || len(names) == 0 {
		return Scope{}, cmp.Or(findErr, err)
	}
	repo := store.Repo{ID: unregistered, Repo: timeline.Repo{Platform: timeline.GitHub, FullName: names[0], Private: true}}
	return a.withTargetType(ctx, Scope{Repo: repo, Target: ref.Target})
}

func (a *Answers) withTargetType(ctx context.Context, scope Scope) (Scope, error) {
	if scope.Target.Number != 0 {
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

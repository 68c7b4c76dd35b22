package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

// Scope is what a question is about.
type Scope struct {
	Repo       Repo               // zero for every repository, which only the feed and exports take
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
func (s *Store) Target(ctx context.Context, scope Scope) (TargetInfo, error) {
	found, err := list(ctx, s.pool, pgx.RowToStructByPos[TargetInfo], `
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
func (s *Store) Scope(ctx context.Context, ref timeline.Ref, publicOnly bool) (Scope, error) {
	repo, err := s.Repo(ctx, ref.FullName)
	if err == nil && publicOnly && repo.Private {
		err = unknownRepo(ref.FullName)
	}
	if err != nil {
		return Scope{}, err
	}
	return s.withTargetType(ctx, Scope{Repo: repo, Target: ref.Target, PublicOnly: publicOnly})
}

// unregistered is the id of a repository that only another writer's rows name.
const unregistered RepoID = -1

// Subject is Scope for a question, which may also be about a repository that only
// another writer's rows name. Nothing says that such a one is public.
func (s *Store) Subject(ctx context.Context, ref timeline.Ref, publicOnly bool) (Scope, error) {
	scope, err := s.Scope(ctx, ref, publicOnly)
	if publicOnly || !errors.Is(err, timeline.ErrNotFound) {
		return scope, err
	}
	// The names are walked through the index, one step a repository.
	names, findErr := list(ctx, s.pool, pgx.RowTo[string], `
		WITH RECURSIVE names (name) AS (
			SELECT min(repo_full_name) FROM label_events WHERE target_id IS NULL
			UNION ALL
			SELECT (SELECT min(repo_full_name) FROM label_events WHERE target_id IS NULL AND repo_full_name > name) FROM names WHERE name IS NOT NULL)
		SELECT name FROM names WHERE lower(name) = lower($1) AND NOT EXISTS (SELECT FROM lt_repo_names WHERE name = lower($1))
		ORDER BY name = $1 DESC LIMIT 1`, timeline.Text(ref.FullName))
	if findErr != nil || len(names) == 0 {
		return Scope{}, cmp.Or(findErr, err)
	}
	repo := Repo{ID: unregistered, Repo: timeline.Repo{Platform: timeline.GitHub, FullName: names[0], Private: true}}
	return s.withTargetType(ctx, Scope{Repo: repo, Target: ref.Target})
}

func (s *Store) withTargetType(ctx context.Context, scope Scope) (Scope, error) {
	if scope.Target.Number != 0 {
		info, err := s.Target(ctx, scope)
		if err != nil {
			return Scope{}, err
		}
		scope.Target.Type = info.Type
	}
	return scope, nil
}

package query

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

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
	Draft        bool                `json:"draft"`
	GoneAt       *time.Time          `json:"gone_at" doc:"When it was noticed to have left."`
	MovedInAt    *time.Time          `json:"moved_in_at" doc:"When it came from another repository."`

	BaseBranch    *string     `json:"base_branch" doc:"The branch that a pull request goes into."`
	MergedByID    *string     `json:"merged_by_github_id"`
	MergedByLogin *string     `json:"merged_by_login"`
	ForcedPushes  []time.Time `json:"forced_pushes" doc:"Oldest first. GitLab tells of none."`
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
		SELECT type, number, title, author_id::text, author_login, derived_status, confidential, created_at, derived_closed_at, derived_merged_at,
		       gone, moved_to, read_began_at, derived_draft, CASE WHEN gone IS NOT NULL THEN gone_at END, moved_in_at,
		       base_branch, derived_merged_by_id::text, derived_merged_by_login, coalesce(forced_pushes, '[]')
		FROM lt_targets t WHERE repo_id = $1 AND number = $3 AND $4 IN (type, '') AND NOT (`+withheld+` AND $5)
		UNION ALL
		(SELECT target_type, target_number, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, '[]'
		 FROM label_events WHERE target_id IS NULL AND repo_full_name = $2 AND target_number = $3 AND $4 IN (target_type, '')
		   AND NOT EXISTS (SELECT FROM lt_targets WHERE id = lt_target_id($1, target_type, $3)) LIMIT 1)`,
		scope.Repo.ID, scope.Repo.FullName, scope.Target.Number, scope.Target.Type, scope.PublicOnly)
	if err != nil {
		return TargetInfo{}, fmt.Errorf("find target: %w", err)
	}
	if len(found) == 0 {
		kind := map[timeline.TargetType]string{timeline.Issue: "issue", timeline.PR: "pull request", "": "issue or pull request"}[scope.Target.Type]
		return TargetInfo{}, timeline.Errorf(timeline.ErrNotFound, "%s has no %s %d that is known here: check the number and kind, or run `labeltrail backfill %[1]s`",
			scope.Repo.FullName, kind, scope.Target.Number)
	}
	return found[0], nil
}

// Titles returns the titles that are known of some of a repository's targets.
func (a *Answers) Titles(ctx context.Context, scope Scope, targets []timeline.TargetKey) (map[timeline.TargetKey]string, error) {
	titles := map[timeline.TargetKey]string{}
	var id store.TargetID
	var title string
	b := &pgx.Batch{}
	pg.Each(b, `SELECT id, title FROM lt_targets t WHERE id = ANY($1) AND title IS NOT NULL AND NOT (`+withheld+` AND $2)`,
		[]any{store.TargetIDs(scope.Repo.ID, targets), scope.PublicOnly}, []any{&id, &title}, func() { titles[store.KeyOf(id)] = title })
	if err := a.db.SendBatch(ctx, b).Close(); err != nil {
		return nil, fmt.Errorf("read titles: %w", err)
	}
	return titles, nil
}

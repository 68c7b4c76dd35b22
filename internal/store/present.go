package store

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/timeline"
)

// PresentLabel is a label on a target, and who applied it.
type PresentLabel struct {
	Name         string              `json:"name"`
	ActorID      *string             `json:"actor_github_id"`
	Association  *string             `json:"actor_association" doc:"The actor's role today: OWNER, MEMBER or COLLABORATOR."`
	State        timeline.State      `json:"state" enum:"provisional,confirmed,unconfirmed"`
	ActorLogin   *string             `json:"actor_login"`
	AppliedAt    *time.Time          `json:"applied_at" doc:"Null for a label with no action behind it."`
	Color        string              `json:"color"`
	TargetType   timeline.TargetType `json:"target_type"`
	TargetNumber int                 `json:"target_number"`
}

// Labels returns the labels now on a scope's targets.
func (s *Store) Labels(ctx context.Context, scope Scope) ([]PresentLabel, error) {
	where, args := ``, []any{scope.Repo.FullName, scope.PublicOnly}
	if scope.Target.Number != 0 {
		where, args = `AND target_number = $3 AND target_type = $4`, append(args, scope.Target.Number, scope.Target.Type)
	}
	labels, err := list(ctx, s.pool, pgx.RowToStructByPos[PresentLabel], `
		SELECT label_name, actor_github_id, actor_association, state, actor_login, applied_at, color, target_type, target_number
		FROM present_labels WHERE repo_full_name = $1 AND NOT (confidential AND $2) AND target_number IS NOT NULL `+where+`
		ORDER BY target_number, target_type, label_name`, args...)
	if err != nil {
		return nil, fmt.Errorf("read labels: %w", err)
	}
	return labels, nil
}

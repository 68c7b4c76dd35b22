// Package audit reads the public table and views, as a user's own program would, to
// compare them with a made-up world.
package audit

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/fake/forge"
)

// Database is a connection or a pool.
type Database interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// Rows returns all of label_events, in history order.
func Rows(ctx context.Context, db Database) ([]forge.Row, error) {
	return collect[forge.Row](ctx, db, `
		SELECT repo_full_name, target_type, target_number, label_name, action, coalesce(actor_github_id::bigint, 0),
		       "timestamp", state, coalesce(event_id, 0)
		FROM label_events ORDER BY "timestamp", seq, id`)
}

// Present returns all of both views of present labels, but for what they repeat under a mirror's names.
func Present(ctx context.Context, db Database) ([]forge.Present, error) {
	return collect[forge.Present](ctx, db, `
		SELECT * FROM (
			SELECT repo_full_name, 'issue', issue_number, label_name, coalesce(actor_github_id::bigint, 0) FROM issue_labels_by_actor
			UNION ALL
			SELECT repo_full_name, 'pr', pr_number, label_name, coalesce(actor_github_id::bigint, 0) FROM pr_labels_by_actor) l
		WHERE repo_full_name IN (SELECT repo_full_name FROM present_labels) ORDER BY 1, 2, 3, 4`)
}

// States returns all of label_target_events.
func States(ctx context.Context, db Database) ([]forge.StateRow, error) {
	return collect[forge.StateRow](ctx, db, `
		SELECT repo_full_name, target_type, target_number, event, coalesce(actor_github_id::bigint, 0), "timestamp", state
		FROM label_target_events ORDER BY 1, 2, 3, seq`)
}

// Compare tells how the store differs from the truths, taken together.
func Compare(ctx context.Context, db Database, truths ...forge.Truth) (forge.Report, error) {
	rows, err := Rows(ctx, db)
	if err != nil {
		return forge.Report{}, err
	}
	present, err := Present(ctx, db)
	if err != nil {
		return forge.Report{}, err
	}
	var all forge.Truth
	for _, truth := range truths {
		all.Targets = append(all.Targets, truth.Targets...)
	}
	return forge.Compare(all, rows, present), nil
}

func collect[T any](ctx context.Context, db Database, sql string) ([]T, error) {
	rows, err := db.Query(ctx, sql)
	if err != nil {
		return nil, fmt.Errorf("audit: %w", err)
	}
	return pgx.CollectRows(rows, pgx.RowToStructByPos[T])
}

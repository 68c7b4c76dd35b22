package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/timeline"
)

// Latest returns a scope's newest rows, newest first.
func (s *Store) Latest(ctx context.Context, scope Scope, f Filter, limit int) ([]HistoryRow, error) {
	return s.historyRows(ctx, scope, newWhere().visible(scope).actions(f), `"timestamp" DESC, seq DESC, id DESC`, limit)
}

// Titles returns the titles that are known of some of a scope's targets.
func (s *Store) Titles(ctx context.Context, scope Scope, targets []timeline.TargetKey) (map[timeline.TargetKey]string, error) {
	titles := map[timeline.TargetKey]string{}
	var id targetID
	var title string
	b := &pgx.Batch{}
	each(b, `SELECT id, title FROM lt_targets WHERE id = ANY($1) AND title IS NOT NULL AND NOT (confidential AND $2)`,
		[]any{column(targets, func(t *timeline.TargetKey) targetID { return idOfTarget(scope.Repo.ID, *t) }), scope.PublicOnly},
		[]any{&id, &title}, func() { titles[keyOfTarget(id)] = title })
	if err := s.pool.SendBatch(ctx, b).Close(); err != nil {
		return nil, fmt.Errorf("read titles: %w", err)
	}
	return titles, nil
}

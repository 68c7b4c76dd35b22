package query

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// Latest returns a scope's newest rows, newest first.
func (a *Answers) Latest(ctx context.Context, scope Scope, f Filter, limit int) ([]HistoryRow, error) {
	return a.historyRows(ctx, scope, newWhere().visible(scope).actions(f), `"timestamp" DESC, seq DESC, id DESC`, limit)
}

// Titles returns the titles that are known of some of a scope's targets.
func (a *Answers) Titles(ctx context.Context, scope Scope, targets []timeline.TargetKey) (map[timeline.TargetKey]string, error) {
	titles := map[timeline.TargetKey]string{}
	var id store.TargetID
	var title string
	b := &pgx.Batch{}
	pg.Each(b, `SELECT id, title FROM lt_targets WHERE id = ANY($1) AND title IS NOT NULL AND NOT (confidential AND $2)`,
		[]any{pg.Column(targets, func(t *timeline.TargetKey) store.TargetID { return store.TargetIDOf(scope.Repo.ID, *t) }), scope.PublicOnly},
		[]any{&id, &title}, func() { titles[store.KeyOf(id)] = title })
	if err := a.db.SendBatch(ctx, b).Close(); err != nil {
		return nil, fmt.Errorf("read titles: %w", err)
	}
	return titles, nil
}

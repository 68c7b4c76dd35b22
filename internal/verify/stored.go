package verify

import (
	"context"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// storedTarget is a target that the store knows.
type storedTarget struct {
	timeline.TargetKey
	Gone bool
}

// listTargets returns a repository's next chunk of targets after one, or after the zero key its first.
func listTargets(ctx context.Context, q pg.Querier, repo store.RepoID, after timeline.TargetKey) ([]storedTarget, error) {
	_, last := store.TargetRange(repo)
	return pg.List(ctx, q, pgx.RowToStructByPos[storedTarget], `
		SELECT type, number, gone IS NOT NULL FROM lt_targets WHERE id > $1 AND id <= $2 ORDER BY id LIMIT $3`,
		store.TargetIDOf(repo, after), last, chunk)
}

// listLabels returns every label that a repository is known to have had.
func listLabels(ctx context.Context, q pg.Querier, repo store.RepoID) ([]timeline.Label, error) {
	return pg.List(ctx, q, pgx.RowToStructByPos[timeline.Label], `
		SELECT id, name, color, deleted_at IS NOT NULL FROM lt_labels WHERE repo_id = $1 ORDER BY id`, repo)
}

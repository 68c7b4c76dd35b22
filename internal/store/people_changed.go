package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/timeline"
)

// askForRoles makes a listing due wherever a delivery says that roles may have changed.
func (s *Store) askForRoles(ctx context.Context, host, owner string, change timeline.PeopleChange) error {
	b := &pgx.Batch{}
	b.Queue(`
		UPDATE lt_syncs SET roles_asked_at = now() WHERE repo_id IN (
			SELECT y.repo_id FROM lt_repos r JOIN lt_syncs y ON y.repo_id = r.id
			WHERE r.host = $1 AND CASE WHEN $3::bigint = 0 THEN starts_with(lower(r.full_name), lower($2) || '/') ELSE r.provider_id = $3 END
			ORDER BY y.repo_id FOR NO KEY UPDATE OF y)`, host, owner, change.RepoID)
	if change.Members {
		b.Queue(`UPDATE lt_owner_rosters SET changed_at = now() WHERE host = $1 AND owner = lower($2)`, host, owner)
	}
	return s.DB.SendBatch(ctx, b).Close()
}

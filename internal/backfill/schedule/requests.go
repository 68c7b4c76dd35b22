package schedule

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/slicex"
	"labeltrail/internal/store"
)

// namesPause lets a burst of renames cost one read.
const namesPause = 3 * time.Second

// takeRequests brings forward whatever the store has asked to have read.
func (s *Schedule) takeRequests(ctx context.Context) error {
	return s.store.TakeRequests(ctx, func(tx pgx.Tx, requests []store.Request) error {
		b := &pgx.Batch{}
		b.Queue(`SELECT FROM lt_syncs WHERE repo_id = ANY($1::integer[]) ORDER BY repo_id FOR NO KEY UPDATE`,
			slicex.Map(requests, func(r *store.Request) store.RepoID { return r.Repo }))
		for _, r := range requests {
			switch r.Kind {
			case store.NamesInDoubt:
				b.Queue(`UPDATE lt_syncs SET next_read_at = $2 WHERE repo_id = $1 AND next_read_at > $2`, r.Repo, r.At.Add(namesPause))
			case store.TrackedAgain:
				b.Queue(`UPDATE lt_syncs SET next_read_at = now(), not_before = '-infinity' WHERE repo_id = $1`, r.Repo)
			case store.MembersChanged:
				b.Queue(`
					UPDATE lt_owner_rosters o SET changed_at = now() FROM lt_repos r
					WHERE r.id = $1 AND (o.host, o.owner) = (r.host, lower(split_part(r.full_name, '/', 1))) AND o.changed_at < now()`, r.Repo)
				fallthrough
			case store.RolesChanged:
				b.Queue(`UPDATE lt_syncs SET roles_asked_at = now() WHERE repo_id = $1`, r.Repo)
			case store.Emptied:
				b.Queue(`UPDATE lt_syncs SET watermark = NULL WHERE repo_id = $1`, r.Repo)
			}
		}
		return tx.SendBatch(ctx, b).Close()
	})
}

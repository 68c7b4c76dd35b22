package schedule

import (
	"context"

	"labeltrail/internal/pg"
	"labeltrail/internal/timeline"
)

// FollowsAnything reports whether any repository is tracked, or any owner followed. The entry
// for Grantors is no owner.
func (s *Schedule) FollowsAnything(ctx context.Context) (bool, error) {
	return pg.One[bool](ctx, s.db, `
		SELECT EXISTS (SELECT FROM lt_repos WHERE tracking = 'tracked')
		    OR EXISTS (SELECT FROM lt_owners WHERE followed AND (owner_id, name) <> (0, ''))`)
}

// NoteListing records whether the last listing of a followed owner's repositories failed.
func (s *Schedule) NoteListing(ctx context.Context, host string, owner timeline.Account, failed bool) error {
	_, err := s.db.Exec(ctx, `
		UPDATE lt_owners SET listing_failed = $4
		WHERE host = $1 AND (owner_id, name) IN (($2, ''), (0, lower($3))) AND (owner_id, name) <> (0, '') AND listing_failed <> $4`, host, owner.ID, owner.Name, failed)
	return err
}

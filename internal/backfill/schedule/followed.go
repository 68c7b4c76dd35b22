package schedule

import (
	"context"

	"labeltrail/internal/pg"
)

// FollowsAnything reports whether any repository is tracked, or any owner followed. The entry
// for Grantors is no owner.
func (s *Schedule) FollowsAnything(ctx context.Context) (bool, error) {
	return pg.One[bool](ctx, s.db, `
		SELECT EXISTS (SELECT FROM lt_repos WHERE tracking = 'tracked')
		    OR EXISTS (SELECT FROM lt_owners WHERE followed AND (owner_id, name) <> (0, ''))`)
}

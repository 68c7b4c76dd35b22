package doctor

import (
	"context"
	"fmt"
	"path"
	"time"

	"labeltrail/internal/provider"
)

// tryShared tries the queries that concern many repositories.
func (t *trial) tryShared(ctx context.Context) {
	t.try(ctx, "owner's repositories", func(ctx context.Context) (string, error) {
		repos, err := t.src.(provider.Directory).OwnerRepos(ctx, path.Dir(t.repo.FullName), provider.FirstPage)
		return fmt.Sprint(len(repos), " on the first page"), err
	})
	if glancer, ok := t.src.(provider.Glancer); ok {
		t.try(ctx, "many repositories at once", func(ctx context.Context) (string, error) {
			_, _, err := glancer.Glance(ctx, []provider.Since{{Repo: t.repo, Time: time.Now()}})
			return "answered", err
		})
	}
}

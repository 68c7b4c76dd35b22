package doctor

import (
	"context"
	"fmt"
	"path"
	"time"

	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

// tryShared tries the queries that concern many repositories.
func (t *trial) tryShared(ctx context.Context) {
	t.try(ctx, "owner's repositories", func(ctx context.Context) (string, error) {
		directory := t.src.(provider.Directory)
		owner, err := directory.FindOwner(ctx, timeline.Account{Name: path.Dir(t.repo.FullName)})
		if err != nil {
			return "", err
		}
		repos, err := directory.OwnerRepos(ctx, owner, provider.FirstPage)
		return fmt.Sprint(len(repos), " on the first page"), err
	})
	if lister, ok := t.src.(provider.BatchLister); ok {
		t.try(ctx, "many repositories at once", func(ctx context.Context) (string, error) {
			_, _, err := lister.ListBatch(ctx, []provider.Since{{Repo: t.repo, Time: time.Now()}})
			return "answered", err
		})
	}
}

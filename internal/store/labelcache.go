package store

import (
	"context"
	"sync"

	"labeltrail/internal/pg"
	"labeltrail/internal/timeline"
)

// maxCachedLabels bounds the cache at about 10 MB.
const maxCachedLabels = 50_000

// labelCache saves loading a repository's labels for each merge. An entry is used only
// while the stored labels_version, which is random, is the one it was loaded under, so
// neither another replica nor a restore can make it stale. Entries are never changed.
// It also remembers repositories' ids, as guesses that a merge checks.
type labelCache struct {
	mu      sync.Mutex
	entries map[RepoID]cachedLabels
	ids     map[timeline.RepoKey]RepoID
	size    int
}

type cachedLabels struct {
	version [16]byte
	labels  timeline.Labels
}

func (c *labelCache) get(r *repoState) timeline.Labels {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.entries[r.ID]; e.version == r.version && e.labels != nil {
		c.ids[r.RepoKey] = r.ID
		return e.labels
	}
	return nil
}

func (c *labelCache) put(r *repoState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.size += len(r.labels) + 1; c.entries == nil || c.size > maxCachedLabels {
		c.entries, c.ids, c.size = map[RepoID]cachedLabels{}, map[timeline.RepoKey]RepoID{}, len(r.labels)+1
	}
	c.entries[r.ID], c.ids[r.RepoKey] = cachedLabels{r.version, r.labels}, r.ID
}

// guessTargets returns the targets of deliveries, by the ids that their repositories last
// had here; nil if one is not remembered.
func (c *labelCache) guessTargets(deliveries []timeline.Delivery) []TargetID {
	c.mu.Lock()
	defer c.mu.Unlock()
	ids := make([]TargetID, len(deliveries))
	for i := range deliveries {
		repo, ok := c.ids[deliveries[i].Repo.RepoKey]
		if !ok {
			return nil
		}
		ids[i] = TargetIDOf(repo, deliveries[i].Target.TargetKey)
	}
	return ids
}

func (c *labelCache) forgetIDs(deliveries []timeline.Delivery) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := range deliveries {
		delete(c.ids, deliveries[i].Repo.RepoKey)
	}
}

// loadLabels sends what is queued, and gives each held repository its labels.
func (m *merge) loadLabels(ctx context.Context) error {
	if err := m.flush(ctx); err != nil {
		return err
	}
	if err := m.loadErased(ctx); err != nil {
		return err
	}
	var missed []RepoID
	for id, r := range m.repos {
		if r.labels = m.store.labels.get(r); r.labels == nil {
			r.labels, missed = timeline.Labels{}, append(missed, id)
		}
	}
	if len(missed) == 0 {
		return nil
	}
	var repo RepoID
	var l timeline.Label
	pg.Each(m.batch, `SELECT repo_id, id, name, color, deleted_at IS NOT NULL FROM lt_labels WHERE repo_id = ANY($1::integer[])`, []any{missed},
		[]any{(*int32)(&repo), (*int64)(&l.ID), &l.Name, &l.Color, &l.Deleted},
		func() { m.repos[repo].labels[l.ID] = l })
	if err := m.flush(ctx); err != nil {
		return err
	}
	for _, id := range missed {
		m.store.labels.put(m.repos[id])
	}
	return nil
}

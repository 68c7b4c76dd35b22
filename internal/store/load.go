package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"labeltrail/internal/pg"
	"labeltrail/internal/timeline"
)

// lockRepos keeps the names of the repositories that match a condition, and of their
// labels, from changing until the merge ends.
func (m *merge) lockRepos(ctx context.Context, where string, args ...any) error {
	m.queueLockRepos(where, args...)
	return m.loadLabels(ctx)
}

func (m *merge) queueLockRepos(where string, args ...any) {
	m.batch.Queue(`SELECT pg_advisory_xact_lock_shared(`+lockRepoText+`, id) FROM (SELECT id FROM lt_repos r WHERE `+where+` ORDER BY id) r`, args...)
	m.queueLoadRepos(where, args...)
}

// queueLockRepoIDs is queueLockRepos for known ids, which must be sorted. It spares a look-up.
func (m *merge) queueLockRepoIDs(ids []RepoID) {
	m.batch.Queue(`SELECT pg_advisory_xact_lock_shared(`+lockRepoText+`, unnest($1::integer[]))`, ids)
	m.queueLoadRepos(`r.id = ANY($1::integer[])`, ids)
}

func (m *merge) queueLoadRepos(where string, args ...any) {
	var r repoState
	pg.Each(m.batch, `SELECT now(), `+newestErased+`, labels_version, imported, `+alertsAfter+`, `+RepoColumns+` FROM lt_repos r WHERE `+where, args,
		append([]any{&m.now, &m.newestErased, &r.version, &r.hasImports, pg.NullTime(&r.alertsAfter)}, r.Fields()...),
		func() { m.repos[r.ID] = new(r) })
}

func (m *merge) lockRepo(ctx context.Context, id RepoID) (*repoState, error) {
	m.queueLockRepoIDs([]RepoID{id})
	if err := m.loadLabels(ctx); err != nil {
		return nil, err
	}
	if m.repos[id] == nil {
		return nil, timeline.Errorf(timeline.ErrNotFound, "repository %d is no longer stored", id)
	}
	return m.repos[id], nil
}

// lockTargets locks targets of held repositories, and loads all that is stored of them.
func (m *merge) lockTargets(ctx context.Context, ids []TargetID) error {
	m.ids = sortedSet(ids)
	m.queueLoad(forUpdate)
	return m.finishLoad(ctx)
}

func sortedSet(ids []TargetID) []TargetID { return slices.Compact(slices.Sorted(slices.Values(ids))) }

// makeTargets gives the merge's targets no evidence yet.
func (m *merge) makeTargets() {
	m.targets = make(map[TargetID]*targetState, len(m.ids))
	states := make([]targetState, len(m.ids))
	for i, id := range m.ids {
		states[i].id, states[i].TargetKey = id, KeyOf(id)
		m.targets[id] = &states[i]
	}
}

// loadTargets loads the merge's targets, and locks none.
func (m *merge) loadTargets(ctx context.Context) error {
	m.queueLoad("")
	return m.finishLoad(ctx)
}

func (m *merge) queueLoad(lock string) {
	m.makeTargets()
	targetsTable.queueLoad(m.batch, m.ids, lock, func(id TargetID, row targetRow) {
		t := m.targets[id]
		t.targetRow, t.TargetKey, t.loaded, t.stored = row, KeyOf(id), row, true
	})
	loadInto(m, sightingsTable, func(t *targetState) *[]sighting { return &t.Sightings })
	loadInto(m, eventsTable, func(t *targetState) *[]event { return &t.Events })
	loadInto(m, stateReportsTable, func(t *targetState) *[]stateReport { return &t.States })
	loadInto(m, closersTable, func(t *targetState) *[]closer { return &t.Closers })
	loadInto(m, intervalsTable, func(t *targetState) *[]interval { return &t.derived.Intervals })
	loadInto(m, signsTable, func(t *targetState) *[]sign { return &t.derived.Signs })
	loadInto(m, stateChangesTable, func(t *targetState) *[]stateChange { return &t.derived.States })
	queueLoadRows(m.batch, m.ids, func(id TargetID, r timeline.Row) {
		t := m.targets[id]
		t.rows = append(t.rows, r)
	})
}

func loadInto[T any](m *merge, from *table[T], list func(*targetState) *[]T) {
	from.queueLoad(m.batch, m.ids, "", func(id TargetID, item T) {
		items := list(m.targets[id])
		*items = append(*items, item)
	})
}

// finishLoad follows queueLoad, once the repositories are held.
func (m *merge) finishLoad(ctx context.Context) error {
	m.queueLoadImports()
	if err := m.flush(ctx); err != nil {
		return err
	}
	for _, t := range m.targets {
		slices.SortFunc(t.rows, func(a, b timeline.Row) int { return cmp.Compare(a.ID, b.ID) })
		t.storedSightings, t.storedEvents, t.storedStates = len(t.Sightings), len(t.Events), len(t.States)
		t.storedClosers = slices.Clone(t.Closers)
		if err := t.decode(); err != nil {
			return fmt.Errorf("load %s: %w", t.TargetKey, err)
		}
		if repo := m.repos[repoOfTarget(t.id)]; repo != nil {
			maskAll(m.erased, repo.Host, &t.Evidence)
		}
	}
	return nil
}

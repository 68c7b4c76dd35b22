package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/reconcile"
	"labeltrail/internal/timeline"
)

// Counts is what reads did to the rows.
type Counts struct {
	Targets   int `json:"targets"`
	New       int `json:"new"`       // rows made
	Confirmed int `json:"confirmed"` // rows that gained the provider's id
	Updated   int `json:"updated"`   // rows changed in any other way
	Unchanged int `json:"unchanged"`
	Merged    int `json:"merged"` // rows that turned out to repeat another
	Failed    int `json:"failed"` // targets that could not be read
	Points    int `json:"points"` // of the provider's rate limit
}

// Add adds o to c.
func (c *Counts) Add(o Counts) {
	c.Targets += o.Targets
	c.New += o.New
	c.Confirmed += o.Confirmed
	c.Updated += o.Updated
	c.Unchanged += o.Unchanged
	c.Merged += o.Merged
	c.Failed += o.Failed
	c.Points += o.Points
}

// merge is one transaction that adds evidence and derives rows from it. Statements
// are queued and sent together, so a merge of any size takes three round trips:
// lock the repositories, lock and load the targets, write and commit. Deliveries to
// repositories that this process has met before send the first two as one.
type merge struct {
	store *Store
	conn  *pgx.Conn
	batch *pgx.Batch
	now   time.Time

	repos   map[RepoID]*repoState
	targets map[targetID]*targetState
	ids     []targetID // of targets, sorted

	newSightings  []on[timeline.Sighting]
	newEvents     []on[timeline.Event]
	changedEvents []on[timeline.Event]
	misnamed      []RepoID // evidence disagreed with a stored name
	archive       archive
}

// repoState is a repository as it stays for the length of a merge.
type repoState struct {
	Repo
	version [16]byte
	labels  timeline.Labels

	hasImports bool
	unlisted   []timeline.LabelID // loaded only if it has imports
}

// targetState is a locked target with its evidence and what is stored of its rows.
type targetState struct {
	targetRecord
	sightings []timeline.Sighting
	events    []timeline.Event
	rows      []timeline.Row // by id
	states    []timeline.LabelState
	hidden    bool // a read has just failed to show it, so another would settle nothing

	imports      []timeline.Import
	importedInto []int64 // the row that accounts for each stored import; those after them are new
}

// again makes a merge roll back, call the function, and start over. It is for rare
// work that needs a repository's exclusive lock, such as adding a label.
type again func(context.Context) error

func (again) Error() string { return "the merge must start over" }

// merge runs fn in a transaction and commits whatever fn has left queued.
func (s *Store) merge(ctx context.Context, fn func(*merge) error) error {
	var err error
	for range 8 {
		err = s.mergeOnce(ctx, fn)
		if lostRace(err) {
			continue
		}
		prepare, ok := errors.AsType[again](err)
		if !ok {
			return err
		}
		if err := prepare(ctx); err != nil {
			return err
		}
	}
	return err
}

// mergePatiently is merge for callers that can wait out another's locks.
func (s *Store) mergePatiently(ctx context.Context, fn func(*merge) error) error {
	for {
		if err := s.merge(ctx, fn); !Contended(err) {
			return err
		}
	}
}

func (s *Store) mergeOnce(ctx context.Context, fn func(*merge) error) error {
	conn, err := s.merges.Acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release() // drops a connection that is still in a transaction
	m := &merge{store: s, conn: conn.Conn(), batch: &pgx.Batch{}, repos: map[RepoID]*repoState{}}
	m.batch.Queue(`BEGIN`)
	if err = fn(m); err == nil {
		m.batch.Queue(`COMMIT`)
		err = m.flush(ctx)
	}
	if err != nil && m.conn.PgConn().TxStatus() != 'I' {
		_, _ = m.conn.Exec(ctx, `ROLLBACK`)
	}
	return err
}

func (m *merge) flush(ctx context.Context) error {
	b := m.batch
	if b.Len() == 0 {
		return nil
	}
	m.batch = &pgx.Batch{}
	return m.conn.SendBatch(ctx, b).Close()
}

// holdRepos keeps the names of the repositories that match a condition, and of their
// labels, from changing until the merge ends.
func (m *merge) holdRepos(ctx context.Context, where string, args ...any) error {
	m.queueHoldRepos(where, args...)
	return m.loadLabels(ctx)
}

func (m *merge) queueHoldRepos(where string, args ...any) {
	m.batch.Queue(`SELECT pg_advisory_xact_lock_shared(`+lockRepoText+`, id) FROM (SELECT id FROM lt_repos r WHERE `+where+` ORDER BY id) r`, args...)
	m.queueLoadRepos(where, args...)
}

// queueHoldIDs is queueHoldRepos for known ids, which must be sorted. It spares a look-up.
func (m *merge) queueHoldIDs(ids []RepoID) {
	m.batch.Queue(`SELECT pg_advisory_xact_lock_shared(`+lockRepoText+`, unnest($1::integer[]))`, ids)
	m.queueLoadRepos(`r.id = ANY($1::integer[])`, ids)
}

func (m *merge) queueLoadRepos(where string, args ...any) {
	var r repoState
	each(m.batch, `SELECT now(), labels_version, has_imports, `+repoColumns+` FROM lt_repos r WHERE `+where, args,
		append([]any{&m.now, &r.version, &r.hasImports}, r.fields()...),
		func() { m.repos[r.ID] = &repoState{Repo: r.Repo, version: r.version, hasImports: r.hasImports} })
}

func (m *merge) holdRepo(ctx context.Context, id RepoID) (*repoState, error) {
	m.queueHoldIDs([]RepoID{id})
	if err := m.loadLabels(ctx); err != nil {
		return nil, err
	}
	if m.repos[id] == nil {
		return nil, timeline.Errorf(timeline.ErrNotFound, "repository %d is no longer stored", id)
	}
	return m.repos[id], nil
}

// lockTargets locks targets of held repositories, and loads all that is stored of them.
func (m *merge) lockTargets(ctx context.Context, ids []targetID) error {
	m.ids = sortedSet(ids)
	m.queueLoad(forUpdate)
	return m.finishLoad(ctx)
}

func sortedSet(ids []targetID) []targetID { return slices.Compact(slices.Sorted(slices.Values(ids))) }

// makeTargets gives the merge's targets no evidence yet.
func (m *merge) makeTargets() {
	m.targets = make(map[targetID]*targetState, len(m.ids))
	states := make([]targetState, len(m.ids))
	for i, id := range m.ids {
		states[i].id, states[i].TargetKey = id, keyOfTarget(id)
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
	queueLoadTargets(m.batch, m.ids, lock, func(r targetRecord) { m.targets[r.id].targetRecord = r })
	queueLoadSightings(m.batch, m.ids, func(id targetID, s timeline.Sighting) {
		t := m.targets[id]
		t.sightings = append(t.sightings, s)
	})
	queueLoadEvents(m.batch, m.ids, func(id targetID, e timeline.Event) {
		t := m.targets[id]
		t.events = append(t.events, e)
	})
	queueLoadRows(m.batch, m.ids, func(id targetID, r timeline.Row) {
		t := m.targets[id]
		t.rows = append(t.rows, r)
	})
	queueLoadStates(m.batch, m.ids, func(id targetID, s timeline.LabelState) {
		t := m.targets[id]
		t.states = append(t.states, s)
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
	}
	return nil
}

// derive runs the reconciler on a target, and compares its rows with those stored.
func (m *merge) derive(t *targetState) (reconcile.Result, reconcile.Changes) {
	repo := m.repos[repoOfTarget(t.id)]
	ev := timeline.Evidence{
		Sightings: t.sightings, Events: t.events, Imports: t.imports,
		Labels: repo.labels, Unlisted: repo.unlisted, MovedInAt: t.MovedInAt,
	}
	if t.cameWith != "" {
		_ = json.Unmarshal([]byte(t.cameWith), &ev.CameWith) // we wrote it
	}
	if !t.read.BeganAt.IsZero() {
		ev.Read = &t.read
	}
	res := reconcile.Target(ev, m.store.window)
	return res, reconcile.Diff(t.rows, res.Rows)
}

// save derives every locked target's rows and queues all the writes.
func (m *merge) save() Counts {
	return m.saveSeeing(func(*targetState, reconcile.Result, reconcile.Changes) {})
}

// saveSeeing is save, and shows see what becomes of each target.
func (m *merge) saveSeeing(see func(*targetState, reconcile.Result, reconcile.Changes)) Counts {
	var counts Counts
	var inserts, updates []on[timeline.Row]
	var removals []on[reconcile.Removal]
	var put, drop []on[timeline.LabelState]
	var made, kept []targetRecord
	for _, id := range m.ids {
		t := m.targets[id]
		res, changes := m.derive(t)
		see(t, res, changes)
		m.archive.note(t, res, changes)
		for _, r := range changes.Insert {
			if r.ID == 0 {
				inserts = append(inserts, on[timeline.Row]{id, r})
			} else { // back from the archive, as the mirror wrote it
				updates = append(updates, on[timeline.Row]{id, r})
			}
		}
		for _, u := range changes.Update {
			updates = append(updates, on[timeline.Row]{id, u.New})
			if u.New.State == timeline.Confirmed && u.Old.State != timeline.Confirmed {
				counts.Confirmed++
			}
		}
		for _, r := range changes.Remove {
			removals = append(removals, on[reconcile.Removal]{id, r})
		}
		counts.Unchanged += len(res.Rows) - len(changes.Insert) - len(changes.Update)
		for _, s := range res.Labels {
			if !slices.ContainsFunc(t.states, s.Equal) {
				put = append(put, on[timeline.LabelState]{id, s})
			}
		}
		for _, s := range t.states {
			if !slices.ContainsFunc(res.Labels, func(o timeline.LabelState) bool { return o.Label == s.Label }) {
				drop = append(drop, on[timeline.LabelState]{id, s})
			}
		}
		if t.gone == "" && !t.hidden {
			t.dueBy(res.NextRead)
		}
		if t.stored {
			kept = append(kept, t.targetRecord)
		} else {
			made = append(made, t.targetRecord)
		}
	}
	counts.New, counts.Updated, counts.Merged = len(inserts), len(updates)-counts.Confirmed, len(removals)

	queueTargets(m.batch, insertTargets, made) // first, since it is their lock
	queueInsertSightings(m.batch, m.newSightings)
	queueEvents(m.batch, insertEvents, m.newEvents)
	queueEvents(m.batch, replaceEvents, m.changedEvents)
	m.archive.queueBeforeRows(m.batch)
	queueRemoveRows(m.batch, removals)
	m.queueRows(updateRows, updates)
	m.queueRows(insertRows, inserts)
	queueReclaimKeys(m.batch, m.archive.rekeyed)
	queueStates(m.batch, put, drop)
	queueTargets(m.batch, updateTargets, kept)
	if len(m.misnamed) > 0 {
		m.batch.Queue(readSoon, m.misnamed)
	}
	return counts
}

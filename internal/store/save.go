package store

import (
	"context"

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

// derive runs the reconciler on a target, and compares its rows with those stored.
func (m *merge) derive(t *targetState) {
	repo := m.repos[repoOfTarget(t.id)]
	t.Labels, t.Unlisted = repo.labels, repo.unlisted
	t.result = t.Derive(m.store.window)
	t.changes = reconcile.Diff(t.rows, t.result.Rows)
}

func (m *merge) deriveAll() {
	for _, t := range m.targets {
		m.derive(t)
	}
}

// save derives every locked target, and queues the writes of whatever differs.
func (m *merge) save(ctx context.Context) (Counts, error) {
	m.deriveAll()
	return m.write(ctx)
}

// write is save for targets that have been derived.
func (m *merge) write(ctx context.Context) (Counts, error) {
	made := 0
	for _, t := range m.targets {
		made += len(t.changes.Insert)
	}
	if err := m.needRowIDs(ctx, made); err != nil {
		return Counts{}, err
	}
	var (
		targets  writes[targetRow]
		evidence evidenceWrites
		rows     rowWrites
		derived  derivedWrites
		alerts   alertQueue
	)
	for _, id := range m.ids {
		t := m.targets[id]
		m.rowIDs = rows.add(t, m.rowIDs)
		m.archive.note(t, t.result, t.changes)
		evidence.add(t)
		wanted := t.result.Derived()
		derived.add(id, t.derived, wanted)
		if !m.noNewEvidence {
			alerts.add(t, m.repos[repoOfTarget(id)].alertsAfter, wanted.Signs)
		}
		t.encode(t.result.Life)
		targetsTable.put(&targets, id, t.storedRow(), &t.targetRow)
	}

	targetsTable.queue(m.batch, targets) // first, since a new target's key is its lock
	evidence.queue(m.batch)
	m.archive.queueBeforeRows(m.batch)
	queueRemoveRows(m.batch, rows.removals)
	m.queueRows(updateRows, rows.updates)
	m.queueRows(insertRows, rows.inserts)
	derived.queue(m.batch)
	alerts.queue(m.batch)
	for _, id := range m.ids {
		queueLabelsMoved(m.batch, repoOfTarget(id), m.targets[id].result.Replaced)
	}
	if len(m.namesInDoubt) > 0 {
		m.batch.Queue(readSoon, m.namesInDoubt)
	}
	return rows.counts, nil
}

// rowWrites is what a merge has to do to label_events.
type rowWrites struct {
	inserts, updates []owned[timeline.Row]
	removals         []owned[reconcile.Removal]
	counts           Counts
}

// add takes in a target's changes, and gives its new rows ids. It returns those left over.
func (w *rowWrites) add(t *targetState, ids []int64) []int64 {
	for _, r := range t.changes.Insert {
		if r.ID != 0 { // back from the archive, as the mirror wrote it
			w.updates = append(w.updates, owned[timeline.Row]{t.id, r})
			w.counts.Updated++
		}
	}
	for i := range t.result.Rows {
		if r := &t.result.Rows[i]; r.ID == 0 {
			r.ID, ids = ids[0], ids[1:]
			w.inserts = append(w.inserts, owned[timeline.Row]{t.id, r.Row})
			w.counts.New++
		}
	}
	for _, u := range t.changes.Update {
		w.updates = append(w.updates, owned[timeline.Row]{t.id, u.New})
		if u.New.State == timeline.Confirmed && u.Old.State != timeline.Confirmed {
			w.counts.Confirmed++
		} else {
			w.counts.Updated++
		}
	}
	for _, r := range t.changes.Remove {
		w.removals = append(w.removals, owned[reconcile.Removal]{t.id, r})
	}
	w.counts.Merged += len(t.changes.Remove)
	w.counts.Unchanged += len(t.result.Rows) - len(t.changes.Insert) - len(t.changes.Update)
	return ids
}

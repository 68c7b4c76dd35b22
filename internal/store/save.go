package store

import (
	"encoding/json"
	"slices"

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

func (m *merge) evidence(t *targetState) timeline.Evidence {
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
	return ev
}

// derive runs the reconciler on a target, and compares its rows with those stored.
func (m *merge) derive(t *targetState) (reconcile.Result, reconcile.Changes) {
	res := reconcile.Target(m.evidence(t), m.store.window)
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

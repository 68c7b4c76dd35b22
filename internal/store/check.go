package store

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"labeltrail/internal/pg"
	"labeltrail/internal/reconcile"
	"labeltrail/internal/timeline"
)

// PresentLabel is a label that is on, and who is credited with it.
type PresentLabel struct {
	Label string
	Actor timeline.Actor
}

// Finding sets what is stored of a target beside what its evidence yields.
type Finding struct {
	timeline.TargetKey
	Drift           reconcile.Changes // would make the rows follow the stored evidence
	Changes         reconcile.Changes // would make them follow the reads as well
	InViews, Want   []PresentLabel    // by the views, and by all the evidence
	Stale           []string          // the other stored answers that the stored evidence does not yield
	WasGone, IsGone timeline.Gone
	Rows            []timeline.Row // as stored
}

// Check merges reads, if any, into a copy of their targets and of others, and writes nothing.
func (s *Store) Check(ctx context.Context, reads Reads, others []timeline.TargetKey) (findings []Finding, err error) {
	err = s.mergeWhenUnlocked(ctx, func(m *merge) error {
		m.beginInstead(`BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY`)
		repo, err := m.lockRepo(ctx, reads.Repo)
		if err != nil {
			return err
		}
		unknown := slices.Concat(reads.unknownLabels(repo))
		repo.labels = maps.Clone(repo.labels) // the cache's must not change
		for _, l := range slices.Backward(unknown) {
			repo.labels[l.ID] = l
		}
		m.ids = sortedSet(append(reads.targetIDs(), TargetIDs(repo.ID, others)...))

		inViews := map[timeline.TargetKey][]PresentLabel{}
		var key timeline.TargetKey
		var h PresentLabel
		var actor string
		pg.Each(m.batch, `
			SELECT target_type, target_number, label_name, actor_github_id, actor_login
			FROM (SELECT DISTINCT lt_target_number(id) FROM unnest($2::bigint[]) id) n(number),
			LATERAL (SELECT * FROM present_labels WHERE repo_full_name = $1 AND target_number = n.number::integer OFFSET 0) p`,
			[]any{repo.FullName, m.ids}, []any{&key.Type, &key.Number, &h.Label, pg.NullText(&actor), pg.NullText(&h.Actor.Login)},
			func() { h.Actor.ID = actorID(actor); inViews[key] = append(inViews[key], h) })
		var relabelling bool
		pg.Each(m.batch, `SELECT relabel_from IS NOT NULL FROM lt_repos WHERE id = $1`, []any{repo.ID}, []any{&relabelling}, func() {})
		if err := m.loadTargets(ctx); err != nil {
			return err
		}

		findings = make([]Finding, len(m.ids))
		for i, id := range m.ids {
			t := m.targets[id]
			for j, row := range t.rows {
				if label, ok := repo.labels[row.Label]; ok && relabelling {
					t.rows[j].LabelName = label.Name // as it is about to be
				}
			}
			findings[i] = Finding{TargetKey: t.TargetKey, InViews: inViews[t.TargetKey], WasGone: t.Gone, Rows: t.rows}
			m.derive(t)
			findings[i].Drift, findings[i].Stale = t.changes, t.staleParts()
		}
		m.addToEvidence(reads, nil)
		for i, id := range m.ids {
			t, f := m.targets[id], &findings[i]
			m.derive(t)
			f.Changes, f.IsGone = t.changes, t.Gone
			for _, on := range reconcile.Present(t.result.Derived().Intervals) {
				if label := repo.labels[on.Label]; !label.Deleted {
					f.Want = append(f.Want, PresentLabel{label.Name, on.Actor})
				}
			}
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("check targets: %w", err)
	}
	return findings, nil
}

// staleParts names what is stored of a derived target, beside its rows, that its evidence does not yield.
func (t *targetState) staleParts() (parts []string) {
	if t.rules != reconcile.Version {
		return nil // it holds nothing, or waits to be derived again
	}
	var w derivedWrites
	w.add(t.id, t.derived, t.result.Derived())
	want := t.targetRow
	want.life, want.closedDuring = t.result.Life, multirange(t.result.Life.Closed)
	for part, right := range map[string]bool{
		"intervals": w.intervals.empty(), "signs": w.signs.empty(), "state changes": w.states.empty(),
		"status and closed periods": targetsTable.equal(&t.targetRow, &want),
	} {
		if !right {
			parts = append(parts, part)
		}
	}
	slices.Sort(parts)
	return parts
}

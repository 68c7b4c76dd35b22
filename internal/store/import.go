package store

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"labeltrail/internal/pg"
	"labeltrail/internal/slicex"
	"labeltrail/internal/timeline"
)

// ImportMode says what an import may do to the database.
type ImportMode int

// The modes of an import.
const (
	ImportWrites    ImportMode = iota
	ImportLive                 // it writes a running mirror's new rows, and soon gives up on a lock
	ImportDryRun               // it reads the stored evidence, and writes nothing
	ImportUnadopted            // a dry run where none of our tables exist yet
)

// Import is a merge that takes external rows of label_events in as evidence.
type Import struct {
	Mode  ImportMode
	Repos []string // by name
	// ExtraColumns are the quoted columns of label_events to archive beside those that we know.
	ExtraColumns []string
	// Prepare must call PrepareImport with Repos and the label names of their rows. It is called
	// outside the transaction if any is not stored, and then the merge starts over.
	Prepare func(context.Context) error
	// Read finds and locks the rows inside the transaction, given Repos as they are stored.
	// It is called again whenever the merge starts over.
	Read func(context.Context, pg.Querier, []Repo) ([]ImportTarget, error)
}

// ImportTarget is the rows to import of one target.
type ImportTarget struct {
	ID   TargetID
	Rows []timeline.Import
}

// ImportResult is what an import did to one target.
type ImportResult struct {
	ID     TargetID
	Labels timeline.Labels // of its repository; must not be changed
	// Before and After are its intervals without the new rows, and with them.
	Before, After []timeline.Interval

	Merged   int // rows that left because another stands for the same action
	MadeUp   int // rows that left because they stood for a rename or deletion
	Returned int // rows that an earlier import had merged wrongly
	InDoubt  int // new rows that are kept for a read to settle
}

// Import runs an import in one transaction, and returns its results by target id.
// A dry run does all the same work, but for the writes.
func (s *Store) Import(ctx context.Context, in Import) (results []ImportResult, err error) {
	run, live := s.mergeWhenUnlocked, in.Mode == ImportLive
	if live {
		run, in.Mode = s.merge, ImportWrites
	}
	err = run(ctx, func(m *merge) error {
		if in.Mode == ImportUnadopted { // there is no version to check
			m.beginInstead(`BEGIN READ ONLY`)
		}
		repos, err := m.lockImportRepos(ctx, in)
		if err != nil {
			return err
		}
		targets, err := in.Read(ctx, m.conn, repos)
		if err != nil {
			return err
		}
		if err := m.requireNamedLabels(in, targets); err != nil {
			return err
		}
		m.archive.live = live
		if err := m.addImports(ctx, in.Mode, targets); err != nil {
			return err
		}
		m.deriveAll()
		results = slicex.Map(m.ids, func(id *TargetID) ImportResult { return m.targets[*id].importResult() })
		if in.Mode != ImportWrites {
			return nil
		}
		m.archive.extraColumns = in.ExtraColumns
		_, err = m.write(ctx)
		return err
	})
	return results, err
}

// lockImportRepos returns the import's repositories, in its order. A dry run makes up those
// that are not stored, under negative ids.
func (m *merge) lockImportRepos(ctx context.Context, in Import) ([]Repo, error) {
	names := slicex.Map(in.Repos, func(name *string) string { return strings.ToLower(*name) })
	ids := map[string]RepoID{}
	if in.Mode != ImportUnadopted {
		if err := m.lockRepos(ctx, `r.id IN (SELECT repo_id FROM lt_repo_names WHERE name = ANY($1))`, names); err != nil {
			return nil, err
		}
		var name string
		var id RepoID
		pg.Each(m.batch, `SELECT name, repo_id FROM lt_repo_names WHERE name = ANY($1)`, []any{names}, []any{&name, (*int32)(&id)}, func() { ids[name] = id })
	}
	if err := m.flush(ctx); err != nil {
		return nil, err
	}
	repos := make([]Repo, len(names))
	for i, name := range names {
		r := m.repos[ids[name]]
		switch {
		case in.Mode == ImportWrites && (r == nil || !r.hasImports):
			return nil, startOver(in.Prepare)
		case r == nil:
			r = &repoState{Repo: Repo{ID: RepoID(-1 - i), Repo: timeline.Repo{FullName: in.Repos[i]}}, labels: timeline.Labels{}}
			m.repos[r.ID], ids[name] = r, r.ID
		}
		repos[i] = r.Repo
	}
	return repos, nil
}

// requireNamedLabels makes sure that each row's label name is stored, or in a dry run seems to be.
func (m *merge) requireNamedLabels(in Import, targets []ImportTarget) error {
	if in.Mode != ImportWrites {
		for _, r := range m.repos {
			r.labels = maps.Clone(r.labels) // the cache's must not change
		}
	}
	type repoLabel struct {
		repo *repoState
		name string
	}
	checked := map[repoLabel]bool{}
	for _, t := range targets {
		repo := m.repos[repoOfTarget(t.ID)]
		for _, row := range t.Rows {
			key := repoLabel{repo, row.LabelName}
			if checked[key] {
				continue
			}
			checked[key] = true
			switch label := timeline.NamedLabel(row.LabelName); {
			case repo.labels[label.ID].ID != 0:
			case in.Mode == ImportWrites:
				return startOver(in.Prepare)
			default:
				repo.labels[label.ID] = label
			}
		}
	}
	return nil
}

// addImports loads the targets, and gives each its rows both as evidence and as stored rows.
func (m *merge) addImports(ctx context.Context, mode ImportMode, targets []ImportTarget) (err error) {
	m.ids = sortedSet(slicex.Map(targets, func(t *ImportTarget) TargetID { return t.ID }))
	switch mode {
	case ImportWrites:
		err = m.lockTargets(ctx, m.ids)
	case ImportDryRun:
		err = m.loadTargets(ctx)
	case ImportUnadopted:
		m.makeTargets()
	}
	if err != nil {
		return err
	}
	for _, added := range targets {
		t := m.targets[added.ID]
		if mode == ImportWrites {
			m.maskWaitingRows(m.repos[repoOfTarget(added.ID)].Host, added.Rows)
		}
		if m.archive.live {
			for i := range added.Rows {
				added.Rows[i].ReceivedAt = m.now
			}
		}
		t.Imports, t.rows = append(t.Imports, added.Rows...), slices.Grow(t.rows, len(added.Rows))
		for _, r := range added.Rows {
			// With no state it differs from any derived row, so it is written if it stays.
			t.rows = append(t.rows, timeline.Row{ID: r.ID, LabelName: r.LabelName, Action: r.Action, Actor: r.Actor, At: r.At})
		}
		slices.SortFunc(t.rows, func(a, b timeline.Row) int { return cmp.Compare(a.ID, b.ID) })
		t.askAboutImports(m.repos[repoOfTarget(added.ID)], m.now)
	}
	return nil
}

// importResult describes a derived target.
func (t *targetState) importResult() ImportResult {
	result := ImportResult{ID: t.id, Labels: t.Labels, Before: t.derived.Intervals, After: t.result.Derived().Intervals, Returned: len(t.changes.Insert)}
	for _, gone := range t.changes.Remove {
		if slices.Contains(t.result.MadeUp, gone.Row.ID) {
			result.MadeUp++
		} else {
			result.Merged++
		}
	}
	added := t.Imports[len(t.importedInto):]
	for _, r := range t.result.Rows {
		if r.Doubtful && (len(t.importedInto) == 0 || slices.ContainsFunc(added, func(i timeline.Import) bool { return i.ID == r.ID })) {
			result.InDoubt++
		}
	}
	return result
}

package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/reconcile"
	"labeltrail/internal/timeline"
)

// Span is a repository's targets with the numbers From to To.
type Span struct {
	Repo     *MirrorRepo
	From, To int32
	Rows     int // about how many it has
}

// Split cuts a repository into spans of about size rows. No target is cut in two.
func (m *Mirror) Split(ctx context.Context, repo *MirrorRepo, size int) ([]Span, error) {
	var ends []int32
	if repo.Waiting > size {
		var err error
		ends, err = pg.List(ctx, m.store.DB, pgx.RowTo[int32], `
			SELECT DISTINCT target_number FROM (
				SELECT target_number, row_number() OVER (ORDER BY target_number) AS n
				FROM label_events WHERE `+m.external()+` AND repo_full_name = ANY($1) AND target_number > 0) numbered
			WHERE n % $2 = 0 AND target_number < $3 ORDER BY 1`, repo.Spellings, size, timeline.MaxNumber)
		if err != nil {
			return nil, fmt.Errorf("count the rows of %s: %w", repo.Name, err)
		}
	}
	var spans []Span
	var after int32
	for _, end := range append(ends, timeline.MaxNumber) {
		spans, after = append(spans, Span{repo, after + 1, end, min(size, repo.Waiting)}), end
	}
	return spans, nil
}

// Imported is what an import did to a span.
type Imported struct {
	Taken      int // rows taken in as evidence
	Unreadable int // rows left alone
	Merged     int // rows that left because another stands for the same action
	MadeUp     int // rows that left because they stood for a rename or deletion
	Returned   int // rows that an earlier import had merged wrongly
	InDoubt    int // rows kept for a read to settle
	Changes    []ViewChange
}

// Import takes in the spans' rows and reconciles their targets, in one transaction.
// A dry run does all the same work, but for the writes.
func (m *Mirror) Import(ctx context.Context, spans []Span) ([]Imported, error) {
	var results []Imported
	err := m.store.mergePatiently(ctx, func(tx *merge) error {
		b := &importBatch{Mirror: m, merge: tx, spans: spans, rows: map[TargetID]*externalTarget{}, results: make([]Imported, len(spans))}
		results = b.results
		for _, step := range []func(context.Context) error{b.lockSpans, b.readRows, b.addEvidence} {
			if err := step(ctx); err != nil {
				return err
			}
		}
		tx.deriveAll()
		for _, id := range tx.ids {
			b.report(tx.targets[id])
		}
		if m.dryRun {
			return nil
		}
		_, err := tx.write(ctx)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("convert rows of %s: %w", spans[0].Repo.Name, err)
	}
	return results, nil
}

// importBatch is one transaction of an import.
type importBatch struct {
	*Mirror
	merge   *merge
	spans   []Span
	repos   []*repoState // of each span
	rows    map[TargetID]*externalTarget
	results []Imported
}

func (b *importBatch) lockSpans(ctx context.Context) error {
	m := b.merge
	ids := map[string]RepoID{}
	if b.adopted {
		names := pg.Column(b.spans, func(s *Span) string { return strings.ToLower(s.Repo.Name) })
		if err := m.lockRepos(ctx, `r.id IN (SELECT repo_id FROM lt_repo_names WHERE name = ANY($1))`, names); err != nil {
			return err
		}
		var name string
		var id RepoID
		pg.Each(m.batch, `SELECT name, repo_id FROM lt_repo_names WHERE name = ANY($1)`, []any{names}, []any{&name, (*int32)(&id)}, func() { ids[name] = id })
		if err := m.flush(ctx); err != nil {
			return err
		}
	}
	for i, s := range b.spans {
		name := strings.ToLower(s.Repo.Name)
		r := m.repos[ids[name]]
		switch {
		case !b.dryRun && (r == nil || !r.hasImports):
			return again(b.prepare)
		case r == nil: // under an id that no stored one has
			r = &repoState{Repo: Repo{ID: RepoID(-1 - i), Repo: timeline.Repo{FullName: s.Repo.Name}}, labels: timeline.Labels{}}
			m.repos[r.ID], ids[name] = r, r.ID
		}
		b.repos = append(b.repos, r)
	}
	return nil
}

// addEvidence loads the targets, and gives each its rows both as imports and as stored rows.
func (b *importBatch) addEvidence(ctx context.Context) (err error) {
	m := b.merge
	switch m.ids = slices.Sorted(maps.Keys(b.rows)); {
	case !b.dryRun:
		err = m.lockTargets(ctx, m.ids)
	case b.adopted:
		err = m.loadTargets(ctx)
	default:
		m.makeTargets()
	}
	if err != nil {
		return err
	}
	m.archive.extra = `NULL`
	if len(b.extras) > 0 {
		m.archive.extra = `(SELECT to_jsonb(x) FROM (SELECT e.` + strings.Join(b.extras, `, e.`) + `) x)`
	}
	for _, id := range m.ids {
		t, f := m.targets[id], b.rows[id]
		repo := b.repos[f.span]
		f.before = presentLabels(repo, t.derived.Intervals, t.rows, f.rows)
		t.Imports, t.rows = slices.Grow(t.Imports, len(f.rows)), slices.Grow(t.rows, len(f.rows))
		for _, r := range f.rows {
			if r.readable {
				t.Imports = append(t.Imports, r.Import)
				// With no state it differs from any derived row, so it is written if it stays.
				t.rows = append(t.rows, timeline.Row{ID: r.ID, LabelName: r.LabelName, Action: r.Action, Actor: r.Actor, At: r.At})
			}
		}
		if slices.ContainsFunc(f.rows, func(r externalRow) bool { return r.repo != repo.FullName }) {
			m.archive.rekeyed = append(m.archive.rekeyed, id)
		}
		slices.SortFunc(t.rows, func(a, b timeline.Row) int { return cmp.Compare(a.ID, b.ID) })
		t.askAboutImports(repo, m.now)
	}
	return nil
}

// report adds what becomes of a target to its span's result.
func (b *importBatch) report(t *targetState) {
	f, res, changes := b.rows[t.id], t.result, t.changes
	result, fresh := &b.results[f.span], t.Imports[len(t.importedInto):]
	result.Taken += len(fresh)
	result.Returned += len(changes.Insert)
	for _, gone := range changes.Remove {
		if slices.Contains(res.MadeUp, gone.Row.ID) {
			result.MadeUp++
		} else {
			result.Merged++
		}
	}
	for _, r := range res.Rows {
		if r.Doubtful && (len(t.importedInto) == 0 || slices.ContainsFunc(fresh, func(i timeline.Import) bool { return i.ID == r.ID })) {
			result.InDoubt++
		}
	}
	var rows []timeline.Row
	if f.rows = slices.DeleteFunc(f.rows, func(r externalRow) bool { return r.readable }); len(f.rows) > 0 {
		rows = pg.Column(res.Rows, func(r *reconcile.Row) timeline.Row { return r.Row })
	}
	result.Changes = appendChanges(result.Changes, t.TargetKey, f.before, presentLabels(b.repos[f.span], res.Derived().Intervals, rows, f.rows))
}

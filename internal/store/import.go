package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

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
		ends, err = list(ctx, m.store.pool, pgx.RowTo[int32], `
			SELECT DISTINCT target_number FROM (
				SELECT target_number, row_number() OVER (ORDER BY target_number) AS n
				FROM label_events WHERE `+m.foreign()+` AND repo_full_name = ANY($1) AND target_number > 0) numbered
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
// A dry run does all the same work, and drops the writes.
func (m *Mirror) Import(ctx context.Context, spans []Span) ([]Imported, error) {
	var results []Imported
	err := m.store.mergePatiently(ctx, func(tx *merge) error {
		b := &importBatch{Mirror: m, merge: tx, spans: spans, rows: map[targetID]*foreignTarget{}, results: make([]Imported, len(spans))}
		results = b.results
		for _, step := range []func(context.Context) error{b.holdSpans, b.readRows, b.addEvidence} {
			if err := step(ctx); err != nil {
				return err
			}
		}
		if tx.saveSeeing(b.see); m.dryRun {
			tx.batch = &pgx.Batch{}
		}
		return nil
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
	rows    map[targetID]*foreignTarget
	results []Imported
}

// foreignTarget is the rows of one target that are not yet ours.
type foreignTarget struct {
	span   int
	rows   []foreignRow
	before []holding
}

type foreignRow struct {
	timeline.Import
	repo, actorID string // as written
	readable      bool
}

func (b *importBatch) holdSpans(ctx context.Context) error {
	m := b.merge
	ids := map[string]RepoID{}
	if b.adopted {
		names := column(b.spans, func(s *Span) string { return strings.ToLower(s.Repo.Name) })
		if err := m.holdRepos(ctx, `r.id IN (SELECT repo_id FROM lt_repo_names WHERE name = ANY($1))`, names); err != nil {
			return err
		}
		var name string
		var id RepoID
		each(m.batch, `SELECT name, repo_id FROM lt_repo_names WHERE name = ANY($1)`, []any{names}, []any{&name, (*int32)(&id)}, func() { ids[name] = id })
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

// spanRows returns a FROM clause and its arguments: the spans' rows as e, and each one's span as s.n.
func (b *importBatch) spanRows(columns, lock string) (sql string, args []any) {
	var index, from, to []int32
	var names []string
	for i, s := range b.spans {
		for _, name := range s.Repo.Spellings {
			index, names, from, to = append(index, int32(i)), append(names, name), append(from, s.From), append(to, s.To)
		}
	}
	return `
		FROM unnest($1::integer[], $2::text[], $3::integer[], $4::integer[]) s(n, name, first, last),
		LATERAL (SELECT ` + columns + ` FROM label_events
		         WHERE ` + b.foreign() + ` AND repo_full_name = s.name AND target_number BETWEEN s.first AND s.last OFFSET 0 ` + lock + `) e`,
		[]any{index, names, from, to}
}

// prepare stores the spans' repositories and label names.
func (b *importBatch) prepare(ctx context.Context) error {
	type named struct {
		Span int
		Name string
	}
	from, args := b.spanRows(`DISTINCT label_name`, ``)
	found, err := list(ctx, b.store.merges, pgx.RowToStructByPos[named], `SELECT s.n, e.label_name`+from+` WHERE e.label_name <> ''`, args...)
	if err != nil {
		return err
	}
	labels := make([][]timeline.Label, len(b.spans))
	for _, f := range found {
		labels[f.Span] = append(labels[f.Span], timeline.NamedLabel(f.Name))
	}
	return b.store.changeNames(ctx, func(n *names) error {
		for i, s := range b.spans {
			id, err := b.ensure(ctx, n, s.Repo)
			if err != nil {
				return err
			}
			// The lock sees out the merges that began by believing that there are no imports.
			err = n.exec(ctx, `
				UPDATE lt_repos SET has_imports = true
				WHERE id = (SELECT id FROM (SELECT id, pg_advisory_xact_lock($2, id) FROM lt_repos WHERE id = $1 AND NOT has_imports OFFSET 0) r)`, id, lockRepo)
			if err != nil {
				return err
			}
			if err := n.addLabels(ctx, id, labels[i], n.now); err != nil {
				return err
			}
		}
		return nil
	})
}

// readRows loads and locks the spans' rows.
func (b *importBatch) readRows(ctx context.Context) error {
	plain, lock := `true`, `FOR UPDATE`
	if b.adopted { // else it named more than the mirror's columns, and is not a mirror's
		plain = `github_node_id IS NULL AND platform = 'github'`
	}
	if b.dryRun {
		lock = ``
	}
	from, args := b.spanRows(`id, repo_full_name, target_type, target_number, label_name, action, actor_github_id, actor_login, "timestamp", `+plain+` AS plain`, lock)
	var span int
	var key timeline.TargetKey
	var r foreignRow
	var hasActorID bool
	each(b.merge.batch, `
		SELECT s.n, e.target_type, e.target_number, e.id, e.repo_full_name, e.label_name, e.action, e.actor_github_id,
		       e.actor_github_id IS NOT NULL, e.actor_login, least(greatest(e."timestamp", '1999-01-01Z'), '2201-01-01Z'),
		       e.plain AND e."timestamp" BETWEEN '2000-01-01Z' AND '2200-01-01Z',
		       e.action = 'unlabeled' AND EXISTS (
		           SELECT FROM (SELECT * FROM label_events WHERE id BETWEEN e.id - 2::bigint AND e.id + 2::bigint OFFSET 0) n
		           WHERE (n."timestamp", n.action, n.label_name, n.repo_full_name) = (e."timestamp", e.action, e.label_name, e.repo_full_name)
		             AND n.target_number <> e.target_number)`+from, args,
		[]any{
			&span, (*string)(&key.Type), &key.Number, &r.ID, &r.repo, &r.LabelName, (*string)(&r.Action), nullText(&r.actorID),
			&hasActorID, nullText(&r.Actor.Login), &r.At, &r.readable, &r.Shared,
		},
		func() {
			r.Actor.ID = actorID(r.actorID)
			hasType := key.Type == timeline.Issue || key.Type == timeline.PR
			r.readable = r.readable && hasType && r.ID > 0 && r.LabelName != "" && (r.Action == timeline.Labeled || r.Action == timeline.Unlabeled) &&
				(!hasActorID || (r.Actor.ID > 0 && strconv.FormatInt(r.Actor.ID, 10) == r.actorID))
			if !r.readable {
				b.results[span].Unreadable++
			}
			if !hasType {
				return
			}
			id := idOfTarget(b.repos[span].ID, key)
			if b.rows[id] == nil {
				b.rows[id] = &foreignTarget{span: span}
			}
			b.rows[id].rows = append(b.rows[id].rows, r)
		})
	if err := b.merge.flush(ctx); err != nil {
		return err
	}
	maps.DeleteFunc(b.rows, func(_ targetID, f *foreignTarget) bool {
		return !slices.ContainsFunc(f.rows, func(r foreignRow) bool { return r.readable })
	})
	return b.checkLabels()
}

// checkLabels makes sure that each label name is stored, or in a dry run seems to be.
func (b *importBatch) checkLabels() error {
	type use struct {
		repo *repoState
		name string
	}
	seen := map[use]bool{}
	if b.dryRun {
		for _, r := range b.merge.repos {
			r.labels = maps.Clone(r.labels) // the cache's are never changed
		}
	}
	for _, f := range b.rows {
		for _, r := range f.rows {
			u := use{b.repos[f.span], r.LabelName}
			if !r.readable || seen[u] {
				continue
			}
			seen[u] = true
			switch label := timeline.NamedLabel(u.name); {
			case u.repo.labels[label.ID].ID != 0:
			case b.dryRun:
				u.repo.labels[label.ID] = label
			default:
				return again(b.prepare)
			}
		}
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
		f.before = t.shown(repo, t.states, t.rows, f.rows)
		t.imports, t.rows = slices.Grow(t.imports, len(f.rows)), slices.Grow(t.rows, len(f.rows))
		for _, r := range f.rows {
			if r.readable {
				t.imports = append(t.imports, r.Import)
				// With no state it differs from any derived row, so it is written if it stays.
				t.rows = append(t.rows, timeline.Row{ID: r.ID, LabelName: r.LabelName, Action: r.Action, Actor: r.Actor, At: r.At})
			}
		}
		if slices.ContainsFunc(f.rows, func(r foreignRow) bool { return r.repo != repo.FullName }) {
			m.archive.rekeyed = append(m.archive.rekeyed, id)
		}
		slices.SortFunc(t.rows, func(a, b timeline.Row) int { return cmp.Compare(a.ID, b.ID) })
		t.askAboutImports(repo, m.now)
	}
	return nil
}

// see adds what becomes of a target to its span's result.
func (b *importBatch) see(t *targetState, res reconcile.Result, changes reconcile.Changes) {
	f := b.rows[t.id]
	result, fresh := &b.results[f.span], t.imports[len(t.importedInto):]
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
	if f.rows = slices.DeleteFunc(f.rows, func(r foreignRow) bool { return r.readable }); len(f.rows) > 0 {
		rows = column(res.Rows, func(r *reconcile.Row) timeline.Row { return r.Row })
	}
	result.Changes = appendChanges(result.Changes, t.TargetKey, f.before, t.shown(b.repos[f.span], res.Labels, rows, f.rows))
}

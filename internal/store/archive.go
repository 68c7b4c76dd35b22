package store

import (
	"strings"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/reconcile"
	"labeltrail/internal/timeline"
)

// queueLoadImports loads the imports of the merge's targets, if their repositories have any.
func (m *merge) queueLoadImports() {
	var repos []RepoID
	for id, r := range m.repos {
		if r.hasImports {
			repos, r.unlisted = append(repos, id), nil
		}
	}
	if len(repos) == 0 {
		return
	}
	var id TargetID
	var i timeline.Import
	var actor string
	var rowID int64
	pg.Each(m.batch, `
		SELECT target_id, id, row_id, label_name, action, actor_github_id, actor_login, at, shared, received_at
		FROM lt_imports WHERE target_id = ANY($1)`, []any{m.ids},
		[]any{&id, &i.ID, pg.NullInt(&rowID), &i.LabelName, (*string)(&i.Action), pg.NullText(&actor), pg.NullText(&i.Actor.Login), &i.At, &i.Shared, pg.NullTime(&i.ReceivedAt)},
		func() {
			t := m.targets[id]
			i.Actor.ID = actorID(actor)
			t.Imports, t.importedInto = append(t.Imports, i), append(t.importedInto, rowID)
		})
	var repo RepoID
	var label timeline.LabelID
	pg.Each(m.batch, `
		SELECT r.id, l.id FROM lt_repos r JOIN lt_labels l ON l.repo_id = r.id
		WHERE r.id = ANY($1::integer[]) AND l.id > 0 AND l.deleted_at IS NULL AND l.listed_by > r.catalogued_at`, []any{repos},
		[]any{(*int32)(&repo), (*int64)(&label)},
		func() { m.repos[repo].unlisted = append(m.repos[repo].unlisted, label) })
}

// importLink says which row accounts for an import: itself, another, or none.
type importLink struct {
	id, rowID int64
	shared    bool
}

// archive is what a merge has to write to lt_imports.
type archive struct {
	live         bool     // the imports added are a running mirror's
	extraColumns []string // of label_events, to keep in lt_imports.extra
	added        []owned[importLink]
	relinked     []owned[importLink]
	returning    []owned[int64]
}

// note records what becomes of a target's imports.
func (a *archive) note(t *targetState, res reconcile.Result, changes reconcile.Changes) {
	if len(t.Imports) == 0 {
		return
	}
	rowOf := make(map[int64]int64, len(t.Imports))
	for _, r := range res.Rows {
		for _, id := range r.Imports {
			rowOf[id] = r.ID
		}
	}
	for _, r := range res.Rows {
		rowOf[r.ID] = r.ID
	}
	for n, i := range t.Imports {
		l := owned[importLink]{t.id, importLink{i.ID, rowOf[i.ID], i.Shared}}
		if n >= len(t.importedInto) {
			a.added = append(a.added, l)
		} else if t.importedInto[n] != l.v.rowID {
			a.relinked = append(a.relinked, l)
		}
	}
	for _, r := range changes.Insert {
		if r.ID != 0 {
			a.returning = append(a.returning, owned[int64]{t.id, r.ID})
		}
	}
}

// queueBeforeRows queues the writes that must come before any to label_events.
func (a *archive) queueBeforeRows(b *pgx.Batch) {
	id, rowID := func(l *importLink) int64 { return l.id }, func(l *importLink) int64 { return l.rowID }
	if len(a.added) > 0 {
		extra := `NULL`
		if len(a.extraColumns) > 0 {
			extra = `(SELECT to_jsonb(x) FROM (SELECT e.` + strings.Join(a.extraColumns, `, e.`) + `) x)`
		}
		b.Queue(`
			INSERT INTO lt_imports (target_id, id, row_id, shared, at, repo_full_name, label_name, action, actor_github_id, actor_login, extra, received_at)
			SELECT n.target_id, n.id, nullif(n.row_id, 0), n.shared, e."timestamp", coalesce(e.written_as, e.repo_full_name), e.label_name, e.action,
			       e.actor_github_id, e.actor_login, `+extra+`, CASE WHEN $5 THEN now() END
			FROM unnest($1::bigint[], $2::bigint[], $3::bigint[], $4::boolean[]) n(target_id, id, row_id, shared)
			JOIN label_events e ON e.id = n.id`,
			targetsOf(a.added), field(a.added, id), field(a.added, rowID), field(a.added, func(l *importLink) bool { return l.shared }), a.live)
	}
	if len(a.relinked) > 0 {
		b.Queue(`
			UPDATE lt_imports i SET row_id = nullif(n.row_id, 0)
			FROM unnest($1::bigint[], $2::bigint[], $3::bigint[]) n(target_id, id, row_id) WHERE (i.target_id, i.id) = (n.target_id, n.id)`,
			targetsOf(a.relinked), field(a.relinked, id), field(a.relinked, rowID))
	}
	if len(a.returning) > 0 {
		b.Queue(restoreRows+`(i.target_id, i.id) IN (SELECT * FROM unnest($1::bigint[], $2::bigint[]))`,
			targetsOf(a.returning), field(a.returning, func(id *int64) int64 { return *id }))
	}
}

// restoreRows, with a condition on lt_imports i, puts rows back as the mirror wrote them.
const restoreRows = `
	INSERT INTO label_events (id, repo_full_name, target_number, target_type, label_name, action, actor_github_id, actor_login, "timestamp", natural_key)
	OVERRIDING SYSTEM VALUE
	SELECT id, repo_full_name, lt_target_number(target_id), lt_target_type(target_id),
	       label_name, action, actor_github_id, actor_login, at, false
	FROM lt_imports i WHERE `

package dedup

import (
	"context"
	"strconv"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/timeline"
)

// externalRow is a row of label_events that is not yet ours.
type externalRow struct {
	timeline.Import
	repo, actorID string // as written
	importable    bool   // else it is left alone
}

// spanRows returns a FROM clause and its arguments: the spans' external rows as e, and the
// index of each one's span as s.n.
func (m *mirrorDB) spanRows(spans []span, columns, lock string) (sql string, args []any) {
	var index, from, to []int32
	var names []string
	for i, s := range spans {
		for _, name := range s.repo.spellings {
			index, names, from, to = append(index, int32(i)), append(names, name), append(from, s.from), append(to, s.to)
		}
	}
	return `
		FROM unnest($1::integer[], $2::text[], $3::integer[], $4::integer[]) s(n, name, first, last),
		LATERAL (SELECT ` + columns + ` FROM label_events
		         WHERE ` + m.isExternal() + ` AND repo_full_name = s.name AND target_number BETWEEN s.first AND s.last OFFSET 0 ` + lock + `) e`,
		[]any{index, names, from, to}
}

// labelNames returns the label names in each span's external rows.
func (m *mirrorDB) labelNames(ctx context.Context, spans []span) ([][]string, error) {
	names := make([][]string, len(spans))
	from, args := m.spanRows(spans, `DISTINCT label_name`, ``)
	var span int
	var name string
	b := &pgx.Batch{}
	pg.Each(b, `SELECT s.n, e.label_name`+from+` WHERE e.label_name <> ''`, args, []any{&span, &name}, func() { names[span] = append(names[span], name) })
	return names, m.store.DB.Merges.SendBatch(ctx, b).Close()
}

// readExternalRows calls fn with each external row of the spans. Unless this is a dry run, it locks them.
func (m *mirrorDB) readExternalRows(ctx context.Context, q pg.Querier, spans []span, fn func(span int, key timeline.TargetKey, row externalRow)) error {
	lock := `FOR UPDATE`
	if m.DryRun {
		lock = ``
	}
	from, args := m.spanRows(spans,
		`id, repo_full_name, target_type, target_number, label_name, action, actor_github_id, actor_login, "timestamp", `+m.isUnderstood()+` AS understood`, lock)
	var (
		span int
		key  timeline.TargetKey
		r    externalRow
	)
	b := &pgx.Batch{}
	// The last column is Import.Shared: a neighbouring row removes the label from another target at the same instant.
	pg.Each(b, `
		SELECT s.n, e.target_type, e.target_number, e.id, e.repo_full_name, e.label_name, e.action, e.actor_github_id,
		       e.actor_login, least(greatest(e."timestamp", '1999-01-01Z'), '2201-01-01Z'), e.understood,
		       e.action = 'unlabeled' AND EXISTS (
		           SELECT FROM (SELECT * FROM label_events WHERE id BETWEEN e.id - 2::bigint AND e.id + 2::bigint OFFSET 0) n
		           WHERE (n."timestamp", n.action, n.label_name, n.repo_full_name) = (e."timestamp", e.action, e.label_name, e.repo_full_name)
		             AND n.target_number <> e.target_number)`+from, args,
		[]any{
			&span, (*string)(&key.Type), &key.Number, &r.ID, &r.repo, &r.LabelName, (*string)(&r.Action), pg.NullText(&r.actorID),
			pg.NullText(&r.Actor.Login), &r.At, &r.importable, &r.Shared,
		},
		func() {
			r.Actor.ID, _ = strconv.ParseInt(r.actorID, 10, 64) // zero if it has none
			fn(span, key, r)
		})
	return q.SendBatch(ctx, b).Close()
}

func isTarget(key timeline.TargetKey) bool {
	return key.Type == timeline.Issue || key.Type == timeline.PR
}

// isUnderstood returns the condition for an external row that can be imported.
func (m *mirrorDB) isUnderstood() string {
	condition := `id > 0 AND target_number > 0 AND target_type IN ('issue', 'pr') AND label_name <> '' AND action IN ('labeled', 'unlabeled')
		AND (actor_github_id ~ '^[1-9][0-9]{0,17}$') IS NOT FALSE AND "timestamp" BETWEEN '2000-01-01Z' AND '2200-01-01Z'`
	if m.adopted { // a writer that fills in our columns is not a mirror
		condition += ` AND github_node_id IS NULL AND platform = 'github'`
	}
	return condition
}

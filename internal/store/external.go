package store

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/timeline"
)

// externalTarget is the rows of one target that are not yet ours.
type externalTarget struct {
	span   int
	rows   []externalRow
	before []holding
}

type externalRow struct {
	timeline.Import
	repo, actorID string // as written
	readable      bool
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
		         WHERE ` + b.external() + ` AND repo_full_name = s.name AND target_number BETWEEN s.first AND s.last OFFSET 0 ` + lock + `) e`,
		[]any{index, names, from, to}
}

// prepare stores the spans' repositories and label names.
func (b *importBatch) prepare(ctx context.Context) error {
	type named struct {
		Span int
		Name string
	}
	from, args := b.spanRows(`DISTINCT label_name`, ``)
	found, err := pg.List(ctx, b.store.DB.Merges, pgx.RowToStructByPos[named], `SELECT s.n, e.label_name`+from+` WHERE e.label_name <> ''`, args...)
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
			// Wait for merges that loaded has_imports = false.
			err = n.exec(ctx, `
				UPDATE lt_repos SET has_imports = true
				WHERE id = (SELECT id FROM (SELECT id, pg_advisory_xact_lock($2, id) FROM lt_repos WHERE id = $1 AND NOT has_imports OFFSET 0) r)`, id, pg.LockRepo)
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
	var r externalRow
	var hasActorID bool
	pg.Each(b.merge.batch, `
		SELECT s.n, e.target_type, e.target_number, e.id, e.repo_full_name, e.label_name, e.action, e.actor_github_id,
		       e.actor_github_id IS NOT NULL, e.actor_login, least(greatest(e."timestamp", '1999-01-01Z'), '2201-01-01Z'),
		       e.plain AND e."timestamp" BETWEEN '2000-01-01Z' AND '2200-01-01Z',
		       e.action = 'unlabeled' AND EXISTS (
		           SELECT FROM (SELECT * FROM label_events WHERE id BETWEEN e.id - 2::bigint AND e.id + 2::bigint OFFSET 0) n
		           WHERE (n."timestamp", n.action, n.label_name, n.repo_full_name) = (e."timestamp", e.action, e.label_name, e.repo_full_name)
		             AND n.target_number <> e.target_number)`+from, args,
		[]any{
			&span, (*string)(&key.Type), &key.Number, &r.ID, &r.repo, &r.LabelName, (*string)(&r.Action), pg.NullText(&r.actorID),
			&hasActorID, pg.NullText(&r.Actor.Login), &r.At, &r.readable, &r.Shared,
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
			id := TargetIDOf(b.repos[span].ID, key)
			if b.rows[id] == nil {
				b.rows[id] = &externalTarget{span: span}
			}
			b.rows[id].rows = append(b.rows[id].rows, r)
		})
	if err := b.merge.flush(ctx); err != nil {
		return err
	}
	maps.DeleteFunc(b.rows, func(_ TargetID, f *externalTarget) bool {
		return !slices.ContainsFunc(f.rows, func(r externalRow) bool { return r.readable })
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

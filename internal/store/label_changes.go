package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/timeline"
)

// changeLabel applies a delivery about a label.
func (n *namesTx) changeLabel(ctx context.Context, repo RepoID, change timeline.LabelChange, by timeline.Actor) error {
	label, first := change.Label, change.Label
	if change.RenamedFrom != "" {
		first.Name = change.RenamedFrom
	}
	if err := n.lock(ctx, repo); err != nil {
		return err
	}
	if err := n.addLabels(ctx, repo, []timeline.Label{first}, n.now.Add(timeline.Lag)); err != nil {
		return err
	}
	var name string
	var deleted bool
	if err := n.tx.QueryRow(ctx, `SELECT name, deleted_at IS NOT NULL FROM lt_labels WHERE repo_id = $1 AND id = $2`, repo, label.ID).Scan(&name, &deleted); err != nil {
		return err
	}

	b := &pgx.Batch{}
	switch {
	case label.Deleted: // the payload has its last name
		if name != label.Name {
			queueUnreportedChange(b, repo, label.ID, "renamed", name, label.Name)
		}
		if _, err := n.recordChange(ctx, repo, label.ID, "deleted", label.Name, "", by); err != nil {
			return err
		}
		b.Queue(`UPDATE lt_labels SET name = $3, moved = false WHERE repo_id = $1 AND id = $2`, repo, label.ID, label.Name)
		if !deleted {
			b.Queue(`UPDATE lt_labels l SET `+setDeleted(`(SELECT catalogued_at FROM lt_repos WHERE id = $1)`, `now()`)+` WHERE repo_id = $1 AND id = $2`, repo, label.ID)
			b.Queue(`UPDATE lt_labels SET deleted_at = now(), existed_at = now()`+whereNamedOnly, repo, name)
		}
	case change.RenamedFrom != "":
		isNew, err := n.recordChange(ctx, repo, label.ID, "renamed", change.RenamedFrom, label.Name, by)
		if err == nil && isNew && !deleted {
			err = n.followRenames(ctx, repo, label.ID, name)
		}
		if err != nil {
			return err
		}
	}
	b.Queue(`UPDATE lt_labels SET color = $4 WHERE repo_id = $1 AND id = $2 AND name = $3 AND $4 <> ''`, repo, label.ID, label.Name, label.Color)
	b.Queue(labelsChanged, repo)
	if change.RenamedFrom != "" || name != label.Name {
		b.Queue(readSoon, []RepoID{repo}) // deliveries carry no time, so only a read can order them
	}
	return n.tx.SendBatch(ctx, b).Close()
}

// recordChange records who changed a label. The change is not new if a read noticed it
// recently enough for this to be its webhook.
func (n *namesTx) recordChange(ctx context.Context, repo RepoID, label timeline.LabelID, kind, from, to string, by timeline.Actor) (isNew bool, err error) {
	return pg.One[bool](ctx, n.tx, `
		WITH known AS (
			UPDATE lt_label_changes SET source = 'webhook', old_name = $4,
				actor_id = coalesce(actor_id, nullif($6::bigint, 0)), actor_login = coalesce(actor_login, nullif($7, ''))
			WHERE id = (SELECT max(id) FROM lt_label_changes
			            WHERE (repo_id, label_id, kind) = ($1, $2, $3)
			              AND (kind = 'deleted' OR (source = 'read' AND old_name = $4 AND new_name = $5 AND at > now() - $8::interval)))
			RETURNING id),
		added AS (
			INSERT INTO lt_label_changes (repo_id, label_id, kind, old_name, new_name, actor_id, actor_login, source, waiting)
			SELECT $1, $2, $3, $4, $5, nullif($6, 0), nullif($7, ''), 'webhook', $3 = 'renamed'
			WHERE NOT EXISTS (SELECT FROM known))
		SELECT NOT EXISTS (SELECT FROM known)`, repo, label, kind, from, to, by.ID, by.Login, RedeliveryWindow)
}

// followRenames applies the waiting renames that lead on from a label's stored name.
func (n *namesTx) followRenames(ctx context.Context, repo RepoID, label timeline.LabelID, name string) error {
	for {
		next, err := pg.List(ctx, n.tx, pgx.RowTo[string], `
			UPDATE lt_label_changes c SET waiting = false,
				-- It happened after the renames that lead up to it, and before those that lead on from it.
				at = greatest(
					(SELECT max(at) + interval '1 microsecond' FROM lt_label_changes WHERE (repo_id, label_id, kind) = ($1, $2, 'renamed') AND NOT waiting),
					least(at, (SELECT min(at) - interval '1 microsecond' FROM lt_label_changes WHERE (repo_id, label_id) = ($1, $2) AND waiting AND id < c.id)))
			WHERE id = (SELECT min(id) FROM lt_label_changes WHERE (repo_id, label_id, old_name) = ($1, $2, $3) AND waiting)
			RETURNING new_name`, repo, label, name)
		if err != nil || len(next) == 0 {
			return err
		}
		b := &pgx.Batch{}
		b.Queue(`UPDATE lt_labels SET name = $3`+whereNamedOnly, repo, name, next[0])
		name = next[0]
		b.Queue(`UPDATE lt_labels SET name = $3, named_at = now() WHERE repo_id = $1 AND id = $2`, repo, label, name)
		b.Queue(labelsRenamed, repo)
		if err := n.tx.SendBatch(ctx, b).Close(); err != nil {
			return err
		}
	}
}

// queueUnreportedChange records a change that no webhook has told of.
func queueUnreportedChange(b *pgx.Batch, repo RepoID, label timeline.LabelID, kind, from, to string) {
	b.Queue(`
		INSERT INTO lt_label_changes (repo_id, label_id, kind, old_name, new_name, source)
		SELECT $1, $2, $3, $4, $5, 'read'
		WHERE NOT EXISTS (SELECT FROM lt_label_changes
		                  WHERE (repo_id, label_id, kind, old_name, new_name) = ($1, $2, $3, $4, $5) AND waiting)`,
		repo, label, kind, from, to)
	if kind == "renamed" {
		b.Queue(labelsRenamed, repo)
	}
}

package store

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/facts"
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
	var lastList time.Time
	err := n.tx.QueryRow(ctx, `SELECT l.name, r.catalogued_at FROM lt_labels l JOIN lt_repos r ON r.id = l.repo_id WHERE l.repo_id = $1 AND l.id = $2`, repo, label.ID).
		Scan(&name, pg.NullTime(&lastList))
	if err != nil {
		return err
	}
	if label.Deleted || change.RenamedFrom != "" {
		seen := facts.Observation{Source: facts.Webhook, At: n.now, Value: label.Name, Former: change.RenamedFrom, Actor: by}
		if label.Deleted {
			seen = facts.Observation{Source: facts.Deletion, At: n.now, Value: label.Name}
		}
		if err := endRuns(ctx, n.tx, repo, factLabelName, []int64{int64(label.ID)}, lastList); err != nil {
			return err
		}
		if err := observe(ctx, n.tx, observation{FactKey: FactKey{repo, factLabelName, int64(label.ID)}, Observation: seen}); err != nil {
			return err
		}
	}

	b := &pgx.Batch{}
	switch {
	case label.Deleted:
		queueDeletion(b, repo, label, &by)
		b.Queue(`UPDATE lt_labels SET moved = false WHERE repo_id = $1 AND id = $2`, repo, label.ID)
		b.Queue(`
			WITH deleted AS (
				UPDATE lt_labels l SET `+setDeleted(`$4::timestamptz`, `now()`)+` WHERE repo_id = $1 AND id = $3 AND deleted_at IS NULL RETURNING id)
			UPDATE lt_labels SET deleted_at = now(), existed_at = now()`+whereNamedOnly+` AND EXISTS (TABLE deleted)`, repo, name, label.ID, pg.OrNull(lastList))
	case change.RenamedFrom != "":
		b.Queue(`UPDATE lt_labels SET name = (SELECT name FROM lt_labels WHERE repo_id = $1 AND id = $3)`+whereNamedOnly, repo, name, label.ID)
	}
	b.Queue(`UPDATE lt_labels SET color = $4 WHERE repo_id = $1 AND id = $2 AND name = $3 AND $4 <> ''`, repo, label.ID, label.Name, label.Color)
	b.Queue(labelsChanged, repo)
	if change.RenamedFrom != "" || name != label.Name {
		b.Queue(readSoon, []RepoID{repo}) // deliveries carry no time, so only a read can order them
	}
	return n.tx.SendBatch(ctx, b).Close()
}

// queueDeletion records a label's deletion once. by is nil unless a webhook tells of it.
func queueDeletion(b *pgx.Batch, repo RepoID, label timeline.Label, by *timeline.Actor) {
	b.Queue(`
		INSERT INTO lt_label_changes (repo_id, label_id, kind, old_name, new_name, source) SELECT $1, $2, 'deleted', $3, '', 'read'
		WHERE NOT EXISTS (SELECT FROM lt_label_changes WHERE (repo_id, label_id, kind) = ($1, $2, 'deleted'))`, repo, label.ID, label.Name)
	if by != nil {
		b.Queue(`
			UPDATE lt_label_changes SET source = 'webhook', old_name = $3,
				actor_id = coalesce(actor_id, nullif($4::bigint, 0)), actor_login = coalesce(actor_login, nullif($5, ''))
			WHERE (repo_id, label_id, kind) = ($1, $2, 'deleted')`, repo, label.ID, label.Name, by.ID, by.Login)
	}
}

// renameRow is a rename in lt_label_changes.
type renameRow struct {
	id int64
	facts.Change
}

// queueRenames makes a label's stored renames those wanted. One that only gains a sender, or
// a nearer former name, keeps its id, and so is announced once.
func queueRenames(b *pgx.Batch, label FactKey, stored []renameRow, wanted []facts.Change) {
	for _, c := range wanted {
		args := []any{c.From, c.At, c.By.ID, c.By.Login, map[bool]string{true: "webhook", false: "read"}[c.Reported]}
		// Renames that were learnt of together are set microseconds apart, anew when another joins them.
		i := slices.IndexFunc(stored, func(r renameRow) bool { return r.To == c.To && r.At.Sub(c.At).Abs() < 100*time.Microsecond })
		if i < 0 {
			b.Queue(`
				INSERT INTO lt_label_changes (old_name, at, actor_id, actor_login, source, repo_id, label_id, kind, new_name)
				VALUES ($1, $2, nullif($3::bigint, 0), nullif($4, ''), $5, $6, $7, 'renamed', $8)`, append(args, label.Repo, label.Subject, c.To)...)
			continue
		}
		if r := stored[i]; r.From != c.From || !r.At.Equal(c.At) || r.By != c.By || r.Reported != c.Reported {
			b.Queue(`
				UPDATE lt_label_changes SET (old_name, at, actor_id, actor_login, source) = ($1, $2, nullif($3::bigint, 0), nullif($4, ''), $5)
				WHERE id = $6`, append(args, r.id)...)
		}
		stored = slices.Delete(stored, i, i+1)
	}
	for _, r := range stored {
		b.Queue(`DELETE FROM lt_label_changes WHERE id = $1`, r.id)
	}
}

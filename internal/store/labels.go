package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/timeline"
)

const (
	// labelsChanged makes every process load a repository's labels afresh.
	labelsChanged = `UPDATE lt_repos SET labels_version = gen_random_uuid() WHERE id = $1`
	labelsRenamed = `UPDATE lt_repos SET labels_version = gen_random_uuid(), relabel_from = id::bigint << 32 WHERE id = $1`
	// namesake finds the label that stands in for the one named $2 on a mirror's unread targets.
	namesake = ` WHERE repo_id = $1 AND id < 0 AND name = $2 AND deleted_at IS NULL`
)

// neverListed is the listedBy of a label that may be another repository's, so that no list shows it deleted.
var neverListed = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// setDeleted is the SET list that marks lt_labels l deleted. The label is known to have existed
// until the list of labels that began at lastList, if that list had it, and else until orElse.
func setDeleted(lastList, orElse string) string {
	return `deleted_at = now(), existed_at = CASE WHEN l.listed_by <= ` + lastList + ` THEN ` + lastList + ` ELSE ` + orElse + ` END`
}

// queueLabelsMoved records that labels gave way to namesakes in a move, unless a webhook has told of their deletion.
func queueLabelsMoved(b *pgx.Batch, repo RepoID, labels []timeline.LabelID) {
	if len(labels) > 0 {
		b.Queue(`UPDATE lt_labels l SET moved = true WHERE repo_id = $1 AND id = ANY($2::bigint[]) AND NOT moved AND NOT `+deletedByWebhook, repo, labels)
	}
}

const deletedByWebhook = `EXISTS (SELECT FROM lt_label_changes c WHERE (c.repo_id, c.label_id, c.kind, c.source) = (l.repo_id, l.id, 'deleted', 'webhook'))`

// addLabels stores the labels that are new. A list of labels read after listedBy that
// lacks one of them shows it deleted.
func (n *names) addLabels(ctx context.Context, repo RepoID, labels []timeline.Label, listedBy time.Time) error {
	type L = timeline.Label
	return n.exec(ctx, `
		WITH added AS (
			INSERT INTO lt_labels (repo_id, id, name, color, named_at, listed_by)
			SELECT $1, id, name, color, '-infinity', $5 FROM unnest($2::bigint[], $3::text[], $4::text[]) n(id, name, color)
			ON CONFLICT DO NOTHING RETURNING id)
		`+labelsChanged+` AND EXISTS (SELECT FROM added)`, repo,
		pg.Column(labels, func(l *L) int64 { return int64(l.ID) }),
		pg.Column(labels, func(l *L) string { return l.Name }),
		pg.Column(labels, func(l *L) string { return l.Color }), listedBy)
}

// labelList is a read of all of a repository's labels.
type labelList struct {
	labels          []timeline.Label
	partial         bool      // it proves nothing of the labels that it lacks
	began, previous time.Time // of this read, and of the one before
	moved           bool      // the repository has changed owner or group since that one
}

// listLabels applies a list to a locked repository.
func (n *names) listLabels(ctx context.Context, repo RepoID, list labelList) error {
	began, listed := list.began, list.labels
	type stored struct {
		timeline.Label
		Nameable, Overdue, DeletedByWebhook bool
	}
	labels, err := pg.List(ctx, n.tx, pgx.RowToStructByPos[stored], `
		SELECT id, name, color, deleted_at IS NOT NULL, named_at < $2, listed_by < $2, `+deletedByWebhook+`
		FROM lt_labels l WHERE repo_id = $1`, repo, began)
	if err != nil {
		return err
	}
	byID := make(timeline.Labels, len(listed))
	for _, l := range listed {
		byID[l.ID] = l
	}
	b := &pgx.Batch{}
	for _, old := range labels {
		now, exists := byID[old.ID]
		switch {
		case old.DeletedByWebhook: // final, whatever a lagging list says
		case !exists && old.Overdue && !old.Deleted && old.ID > 0 && list.partial:
			// If the next list lacks it too, it must not seem to have existed until this one.
			b.Queue(`UPDATE lt_labels SET listed_by = $3::timestamptz + '1 microsecond' WHERE repo_id = $1 AND id = $2`, repo, old.ID, began)
		case !exists && old.Overdue && !old.Deleted && old.ID > 0:
			// A project that leaves its group leaves the group's labels behind.
			b.Queue(`UPDATE lt_labels l SET `+setDeleted(`$3::timestamptz`, `NULL`)+`, moved = moved OR $4 WHERE repo_id = $1 AND id = $2`,
				repo, old.ID, pg.OrNull(list.previous), list.moved)
			queueNoticed(b, repo, old.ID, "deleted", old.Name, "")
			if list.moved || slices.ContainsFunc(listed, func(l timeline.Label) bool { return strings.EqualFold(l.Name, old.Name) }) {
				queueMarkTargetsWith(b, repo, old.ID)
			}
		case exists && old.Nameable && (old.Label != now || !old.Overdue):
			b.Queue(`UPDATE lt_labels SET name = $3, color = $4, deleted_at = NULL, moved = false, named_at = $5, listed_by = least(listed_by, $5)
				WHERE repo_id = $1 AND id = $2`, repo, old.ID, now.Name, now.Color, began)
			if old.Deleted { // it was only hidden
				b.Queue(`DELETE FROM lt_label_changes WHERE repo_id = $1 AND label_id = $2 AND kind = 'deleted'`, repo, old.ID)
			}
			if old.Name != now.Name {
				queueNoticed(b, repo, old.ID, "renamed", old.Name, now.Name)
			}
		}
	}
	if b.Len() > 0 {
		b.Queue(labelsChanged, repo)
	}
	b.Queue(`UPDATE lt_label_changes SET waiting = false WHERE repo_id = $1 AND waiting AND at < $2`, repo, began)
	if err := n.tx.SendBatch(ctx, b).Close(); err != nil {
		return err
	}
	return n.addLabels(ctx, repo, listed, began)
}

// queueMarkTargetsWith asks for a read of the targets that have a label. If it was swapped for a
// namesake, nothing else will tell: that moves no update time.
func queueMarkTargetsWith(b *pgx.Batch, repo RepoID, label timeline.LabelID) {
	b.Queue(`
		UPDATE lt_targets SET marked_at = now(), read_due_at = least(read_due_at, now()) WHERE id IN (
			SELECT id FROM lt_targets WHERE id IN (SELECT target_id FROM lt_intervals WHERE repo_id = $1 AND label_id = $2 AND ended_at IS NULL)
			ORDER BY id FOR UPDATE)`, repo, label)
}

// queueNoticed records a change that no webhook has told of.
func queueNoticed(b *pgx.Batch, repo RepoID, label timeline.LabelID, kind, from, to string) {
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

// changeLabel applies a delivery about a label.
func (n *names) changeLabel(ctx context.Context, repo RepoID, change timeline.LabelChange, by timeline.Actor) error {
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
			queueNoticed(b, repo, label.ID, "renamed", name, label.Name)
		}
		if _, err := n.recordChange(ctx, repo, label.ID, "deleted", label.Name, "", by); err != nil {
			return err
		}
		b.Queue(`UPDATE lt_labels SET name = $3, moved = false WHERE repo_id = $1 AND id = $2`, repo, label.ID, label.Name)
		if !deleted {
			b.Queue(`UPDATE lt_labels l SET `+setDeleted(`(SELECT catalogued_at FROM lt_repos WHERE id = $1)`, `now()`)+` WHERE repo_id = $1 AND id = $2`, repo, label.ID)
			b.Queue(`UPDATE lt_labels SET deleted_at = now(), existed_at = now()`+namesake, repo, name)
		}
	case change.RenamedFrom != "":
		isNews, err := n.recordChange(ctx, repo, label.ID, "renamed", change.RenamedFrom, label.Name, by)
		if err == nil && isNews && !deleted {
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

// recordChange records who changed a label. It is no news if a read noticed it first, and
// so lately that this can be its webhook.
func (n *names) recordChange(ctx context.Context, repo RepoID, label timeline.LabelID, kind, from, to string, by timeline.Actor) (isNews bool, err error) {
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
func (n *names) followRenames(ctx context.Context, repo RepoID, label timeline.LabelID, name string) error {
	for {
		next, err := pg.List(ctx, n.tx, pgx.RowTo[string], `
			UPDATE lt_label_changes c SET waiting = false,
				-- It happened before the renames that lead on from it, even if they arrived first.
				at = least(at, (SELECT min(at) - interval '1 microsecond' FROM lt_label_changes
				                WHERE (repo_id, label_id) = ($1, $2) AND waiting AND id < c.id))
			WHERE id = (SELECT min(id) FROM lt_label_changes WHERE (repo_id, label_id, old_name) = ($1, $2, $3) AND waiting)
			RETURNING new_name`, repo, label, name)
		if err != nil || len(next) == 0 {
			return err
		}
		b := &pgx.Batch{}
		b.Queue(`UPDATE lt_labels SET name = $3`+namesake, repo, name, next[0])
		name = next[0]
		b.Queue(`UPDATE lt_labels SET name = $3, named_at = now() WHERE repo_id = $1 AND id = $2`, repo, label, name)
		b.Queue(labelsRenamed, repo)
		if err := n.tx.SendBatch(ctx, b).Close(); err != nil {
			return err
		}
	}
}

// unknown returns those of labels that are not stored.
func (r *repoState) unknown(labels []timeline.Label) []timeline.Label {
	var unknown []timeline.Label
	for _, l := range labels {
		if _, known := r.labels[l.ID]; !known && l.ID != 0 {
			unknown = append(unknown, l)
		}
	}
	return unknown
}

// misnames reports whether labels, said to be current, disagree with those stored.
func (r *repoState) misnames(labels []timeline.Label) bool {
	return slices.ContainsFunc(labels, func(l timeline.Label) bool {
		stored := r.labels[l.ID]
		return stored.Name != l.Name && !stored.Deleted
	})
}

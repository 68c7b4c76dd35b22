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

// labelList is a read of all of a repository's labels.
type labelList struct {
	labels          []timeline.Label
	partial         bool      // it proves nothing of the labels that it lacks
	began, previous time.Time // of this read, and of the one before
	moved           bool      // the repository has changed owner or group since that one
}

// applyLabelList applies a list to a locked repository.
func (n *namesTx) applyLabelList(ctx context.Context, repo RepoID, list labelList) error {
	began, listed := list.began, list.labels
	// ExistedBefore means that this list must have it, unless it was deleted. A name that
	// was stored after the list began is newer than the list's.
	type stored struct {
		timeline.Label
		NamedBefore, ExistedBefore, DeletedByWebhook bool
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
		case !exists && old.ExistedBefore && !old.Deleted && old.ID > 0 && list.partial:
			// If the next list lacks it too, it must not seem to have existed until this one.
			b.Queue(`UPDATE lt_labels SET listed_by = $3::timestamptz + '1 microsecond' WHERE repo_id = $1 AND id = $2`, repo, old.ID, began)
		case !exists && old.ExistedBefore && !old.Deleted && old.ID > 0:
			// A project that leaves its group leaves the group's labels behind.
			b.Queue(`UPDATE lt_labels l SET `+setDeleted(`$3::timestamptz`, `NULL`)+`, moved = moved OR $4 WHERE repo_id = $1 AND id = $2`,
				repo, old.ID, pg.OrNull(list.previous), list.moved)
			queueUnreportedChange(b, repo, old.ID, "deleted", old.Name, "")
			if list.moved || slices.ContainsFunc(listed, func(l timeline.Label) bool { return strings.EqualFold(l.Name, old.Name) }) {
				queueMarkTargetsWith(b, repo, old.ID)
			}
		case exists && old.NamedBefore && (old.Label != now || !old.ExistedBefore):
			b.Queue(`UPDATE lt_labels SET name = $3, color = $4, deleted_at = NULL, moved = false, named_at = $5, listed_by = least(listed_by, $5)
				WHERE repo_id = $1 AND id = $2`, repo, old.ID, now.Name, now.Color, began)
			if old.Deleted { // it was only hidden
				b.Queue(`DELETE FROM lt_label_changes WHERE repo_id = $1 AND label_id = $2 AND kind = 'deleted'`, repo, old.ID)
			}
			if old.Name != now.Name {
				queueUnreportedChange(b, repo, old.ID, "renamed", old.Name, now.Name)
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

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

// witnesses is how many of a label's targets are read when a list lacks it. If one still has
// the label, it is archived or hidden, and not deleted.
const witnesses = 3

// applyLabelList applies a list to a locked repository.
func (n *namesTx) applyLabelList(ctx context.Context, repo RepoID, l labelList) error {
	if _, err := n.insertLabels(ctx, repo, l.labels, l.began); err != nil {
		return err
	}
	// ExistedBefore means that this list must have it, unless it was deleted.
	type stored struct {
		timeline.Label
		ExistedBefore, DeletedByWebhook bool
	}
	labels, err := pg.List(ctx, n.tx, pgx.RowToStructByPos[stored], `
		SELECT id, name, color, deleted_at IS NOT NULL, listed_by <= $2, `+deletedByWebhook+` FROM lt_labels l WHERE repo_id = $1`, repo, l.began)
	if err != nil {
		return err
	}
	byID := make(timeline.Labels, len(l.labels))
	for _, label := range l.labels {
		byID[label.ID] = label
	}
	names := list{repo: repo, fact: factLabelName, previous: l.previous, began: l.began, now: map[int64]listed{}}
	b := &pgx.Batch{}
	for _, old := range labels {
		switch now, exists := byID[old.ID]; {
		case old.DeletedByWebhook: // final, whatever a lagging list says
		case exists:
			names.now[int64(old.ID)] = listed{value: now.Name}
			if old.Color != now.Color || old.Deleted || !old.ExistedBefore {
				b.Queue(`UPDATE lt_labels SET color = $3, listed_by = least(listed_by, $4) WHERE repo_id = $1 AND id = $2`, repo, old.ID, now.Color, l.began)
				b.Queue(restoreLabels+`id = $2`+andForgetDeletion, repo, old.ID)
			}
		case !old.ExistedBefore || old.Deleted || old.ID < 0:
		case l.partial:
			// If the next list lacks it too, it must not seem to have existed until this one.
			b.Queue(`UPDATE lt_labels SET listed_by = $3::timestamptz + '1 microsecond' WHERE repo_id = $1 AND id = $2`, repo, old.ID, l.began)
		default:
			// A project that leaves its group leaves the group's labels behind.
			b.Queue(`UPDATE lt_labels l SET `+setDeleted(`$3::timestamptz`, `NULL`)+`, moved = moved OR $4 WHERE repo_id = $1 AND id = $2`,
				repo, old.ID, pg.OrNull(l.previous), l.moved)
			queueDeletion(b, repo, old.Label, nil)
			limit := new(witnesses)
			if l.moved || slices.ContainsFunc(l.labels, func(other timeline.Label) bool { return strings.EqualFold(other.Name, old.Name) }) {
				limit = nil // if it was swapped for a namesake, nothing else will tell: that moves no update time
			}
			queueMarkTargetsWith(b, repo, old.ID, limit)
		}
	}
	if b.Len() > 0 {
		b.Queue(labelsChanged, repo)
	}
	if err := n.tx.SendBatch(ctx, b).Close(); err != nil {
		return err
	}
	if names.before, err = lastListed(ctx, n.tx, repo, factLabelName); err != nil {
		return err
	}
	return names.observe(ctx, n.tx)
}

// These go around a condition on the deleted labels of repository $1 that were only hidden.
const (
	restoreLabels     = `WITH restored AS (UPDATE lt_labels l SET deleted_at = NULL, moved = false WHERE repo_id = $1 AND deleted_at IS NOT NULL AND `
	andForgetDeletion = ` RETURNING id) DELETE FROM lt_label_changes WHERE repo_id = $1 AND label_id IN (TABLE restored) AND kind = 'deleted'`
)

// keepShownLabels takes back the deletion of labels that a list lacked, and that a later read
// has shown on a target. No list deletes them again, until one has had them.
func (n *namesTx) keepShownLabels(ctx context.Context, repo RepoID, shown []timeline.LabelID, began time.Time) error {
	if err := n.lock(ctx, repo); err != nil {
		return err
	}
	const unlisted = `id = ANY($2::bigint[]) AND deleted_at < $3 AND NOT ` + deletedByWebhook
	b := &pgx.Batch{}
	b.Queue(`UPDATE lt_labels l SET listed_by = $4 WHERE repo_id = $1 AND `+unlisted, repo, shown, began, neverListed)
	b.Queue(restoreLabels+unlisted+andForgetDeletion, repo, shown, began)
	b.Queue(labelsChanged, repo)
	return n.tx.SendBatch(ctx, b).Close()
}

// queueMarkTargetsWith asks for a read of the newest so many targets that have a label, or with nil of all.
func queueMarkTargetsWith(b *pgx.Batch, repo RepoID, label timeline.LabelID, limit *int) {
	b.Queue(`
		UPDATE lt_targets SET marked_at = now(), read_due_at = least(read_due_at, now()) WHERE id IN (
			SELECT id FROM lt_targets WHERE id IN (
				SELECT target_id FROM lt_intervals WHERE repo_id = $1 AND label_id = $2 AND ended_at IS NULL ORDER BY started_at DESC LIMIT $3)
			ORDER BY id FOR UPDATE)`, repo, label, limit)
}

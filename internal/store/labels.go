package store

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/facts"
	"labeltrail/internal/pg"
	"labeltrail/internal/slicex"
	"labeltrail/internal/timeline"
)

const (
	// labelsChanged makes every process load a repository's labels afresh.
	labelsChanged = `UPDATE lt_repos SET labels_version = gen_random_uuid() WHERE id = $1`
	labelsRenamed = `UPDATE lt_repos SET labels_version = gen_random_uuid(), relabel_from = lt_target_id(id, 'issue', 0) WHERE id = $1`
	// whereNamedOnly finds the label without a provider's id that imported rows of the name $2 have until a read.
	whereNamedOnly = ` WHERE repo_id = $1 AND id < 0 AND name = $2 AND deleted_at IS NULL`
)

// neverListed is the listedBy of a label that may be another repository's, or archived, so that no list shows it deleted.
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

// addLabels stores the labels that are new, under the names that mention them. A list of labels
// read after listedBy that lacks one of them shows it deleted.
func (n *namesTx) addLabels(ctx context.Context, repo RepoID, labels []timeline.Label, listedBy time.Time) error {
	added, err := n.insertLabels(ctx, repo, labels, listedBy)
	if err != nil {
		return err
	}
	var mentions []observation
	for _, l := range added {
		if l.ID > 0 {
			seen := facts.Observation{Source: facts.Mention, At: n.now, Value: l.Name}
			mentions = append(mentions, observation{FactKey: FactKey{repo, factLabelName, int64(l.ID)}, Observation: seen})
		}
	}
	return observe(ctx, n.tx, mentions...)
}

func (n *namesTx) insertLabels(ctx context.Context, repo RepoID, labels []timeline.Label, listedBy time.Time) (added []timeline.Label, _ error) {
	type L = timeline.Label
	return pg.List(ctx, n.tx, pgx.RowToStructByPos[L], `
		WITH added AS (
			INSERT INTO lt_labels (repo_id, id, name, color, listed_by)
			SELECT $1, *, $5 FROM unnest($2::bigint[], $3::text[], $4::text[])
			ON CONFLICT DO NOTHING RETURNING id, name, color, false),
		changed AS (`+labelsChanged+` AND EXISTS (SELECT FROM added))
		TABLE added`, repo,
		slicex.Map(labels, func(l *L) int64 { return int64(l.ID) }),
		slicex.Map(labels, func(l *L) string { return l.Name }),
		slicex.Map(labels, func(l *L) string { return l.Color }), listedBy)
}

// unstoredLabels returns those of labels that are not stored.
func (r *repoState) unstoredLabels(labels []timeline.Label) []timeline.Label {
	var unknown []timeline.Label
	for _, l := range labels {
		if _, known := r.labels[l.ID]; !known && l.ID != 0 {
			unknown = append(unknown, l)
		}
	}
	return unknown
}

// hasOtherNames reports whether labels, said to be current, disagree with those stored.
func (r *repoState) hasOtherNames(labels []timeline.Label) bool {
	return slices.ContainsFunc(labels, func(l timeline.Label) bool {
		stored := r.labels[l.ID]
		return stored.Name != l.Name && !stored.Deleted
	})
}

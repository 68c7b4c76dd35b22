package store

import (
	"context"
	"fmt"
	"time"

	"labeltrail/internal/pg"

	"github.com/jackc/pgx/v5"
)

// relabelChunk is how many targets Relabel locks at a time.
const relabelChunk = 500

// Relabel carries new names of labels and repositories into one chunk of label_events,
// and reports whether it found any to do.
func (s *Store) Relabel(ctx context.Context) (worked bool, err error) {
	if worked, err = s.moveAliasChunk(ctx); worked || err != nil {
		return worked, err
	}
	err = s.DB.Transact(ctx, func(tx pgx.Tx) error {
		// The repository that has come least far goes first, so a huge one holds up no other.
		froms, err := pg.List(ctx, tx, pgx.RowTo[TargetID], `
			SELECT relabel_from FROM lt_repos WHERE relabel_from IS NOT NULL
			ORDER BY relabel_from & 4294967295 LIMIT 1 FOR NO KEY UPDATE`)
		if worked = len(froms) > 0; err != nil || !worked {
			return err
		}
		repo := repoOfTarget(froms[0])
		_, last := TargetRange(repo)
		ids, err := pg.List(ctx, tx, pgx.RowTo[TargetID], `SELECT id FROM lt_targets WHERE id BETWEEN $1 AND $2 ORDER BY id LIMIT $3 FOR UPDATE`, froms[0], last, relabelChunk)
		if err != nil {
			return err
		}
		var next *TargetID
		if len(ids) == relabelChunk && ids[len(ids)-1] < last {
			next = new(ids[len(ids)-1] + 1)
		}
		b := &pgx.Batch{}
		b.Queue(`
			WITH stale AS MATERIALIZED (
				SELECT e.id, r.full_name, coalesce(l.name, e.label_name) AS label_name
				FROM unnest($2::bigint[]) t(id)
				CROSS JOIN LATERAL (SELECT * FROM label_events WHERE target_id = t.id OFFSET 0) e
				JOIN lt_repos r ON r.id = $1
				LEFT JOIN lt_labels l ON l.repo_id = $1 AND l.id = e.label_id
				WHERE e.repo_full_name <> r.full_name OR e.label_name <> l.name)
			UPDATE label_events e SET repo_full_name = s.full_name, label_name = s.label_name, natural_key = false
			FROM stale s WHERE e.id = s.id AND e.id = ANY(ARRAY(SELECT id FROM stale))`, repo, ids)
		queueReclaimKeys(b, ids)
		b.Queue(`UPDATE lt_repos SET relabel_from = $2 WHERE id = $1`, repo, next)
		return tx.SendBatch(ctx, b).Close()
	})
	if err != nil {
		return false, fmt.Errorf("carry new names into label_events: %w", err)
	}
	return worked, nil
}

// RelabelAll runs Relabel until nothing is left, or the time allowed has passed.
func (s *Store) RelabelAll(ctx context.Context, allowed time.Duration) error {
	for start := time.Now(); time.Since(start) < allowed; {
		if worked, err := s.Relabel(ctx); err != nil || !worked {
			return err
		}
	}
	return nil
}

package store

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
)

// relabelChunk is how many targets Relabel locks at a time.
const relabelChunk = 500

// staleRows selects the rows of targets $2, in repository $1, that carry a former name.
const staleRows = `
	SELECT e.id, e.target_id, r.full_name, coalesce(l.name, e.label_name) AS label_name
	FROM unnest($2::bigint[]) t(id)
	CROSS JOIN LATERAL (SELECT * FROM label_events WHERE target_id = t.id OFFSET 0) e
	JOIN lt_repos r ON r.id = $1
	LEFT JOIN lt_labels l ON l.repo_id = $1 AND l.id = e.label_id
	WHERE e.repo_full_name <> r.full_name OR e.label_name <> l.name`

// Relabel carries new names of labels and repositories into one chunk of label_events,
// and reports whether it found any to do. It waits only briefly for a target or a row
// that another transaction holds, and then leaves it to a later pass.
func (s *Store) Relabel(ctx context.Context) (worked bool, err error) {
	if worked, err = s.moveAliasChunk(ctx); worked || err != nil {
		return worked, err
	}
	tries := 0
	err = s.DB.Transact(ctx, func(tx pgx.Tx) error {
		tries++
		type place struct {
			From TargetID
			Held bool
		}
		// The repository that has come least far goes first, so a huge one holds up no other.
		// A new rename starts from the first target, and need not wait for a retry.
		due, err := pg.List(ctx, tx, pgx.RowToStructByPos[place], `
			SELECT relabel_from, relabel_held_since IS NOT NULL FROM lt_repos
			WHERE relabel_from IS NOT NULL AND (relabel_retry_at IS NULL OR relabel_retry_at <= now() OR lt_target_number(relabel_from) = 0)
			ORDER BY lt_target_type(relabel_from), lt_target_number(relabel_from) LIMIT 1 FOR NO KEY UPDATE`)
		if worked = len(due) > 0; err != nil || !worked {
			return err
		}
		return relabelFrom(ctx, tx, due[0].From, due[0].Held || tries > 1)
	})
	if err != nil {
		return false, fmt.Errorf("carry new names into label_events: %w", err)
	}
	return worked, nil
}

func relabelFrom(ctx context.Context, tx pgx.Tx, from TargetID, skipHeld bool) error {
	repo := repoOfTarget(from)
	_, last := TargetRange(repo)
	chunk := `SELECT id FROM lt_targets WHERE id BETWEEN $1 AND $2 ORDER BY id LIMIT $3`
	if !skipHeld {
		chunk += ` FOR UPDATE`
	}
	ids, err := pg.List(ctx, tx, pgx.RowTo[TargetID], chunk, from, last, relabelChunk)
	if err != nil {
		return err
	}
	var next, firstHeld *TargetID
	if len(ids) == relabelChunk && ids[len(ids)-1] < last {
		next = new(ids[len(ids)-1] + 1)
	}
	if skipHeld {
		if ids, firstHeld, err = lockStaleTargets(ctx, tx, repo, ids); err != nil {
			return err
		}
	}
	b := &pgx.Batch{}
	b.Queue(`
		WITH stale AS MATERIALIZED (`+staleRows+`)
		UPDATE label_events e SET repo_full_name = s.full_name, label_name = s.label_name, natural_key = false
		FROM stale s WHERE e.id = s.id AND e.id = ANY(ARRAY(SELECT id FROM stale))`, repo, ids)
	b.Queue(`UPDATE lt_repos SET relabel_from = $2, relabel_skipped = least(relabel_skipped, $3), relabel_retry_at = NULL WHERE id = $1`, repo, next, firstHeld)
	if next == nil { // the longer a row has been held, the less often a pass comes back for it
		b.Queue(`
			UPDATE lt_repos SET relabel_from = relabel_skipped, relabel_skipped = NULL,
				relabel_held_since = CASE WHEN relabel_skipped IS NOT NULL THEN coalesce(relabel_held_since, now()) END,
				relabel_retry_at = CASE WHEN relabel_skipped IS NOT NULL
					THEN clock_timestamp() + least(greatest((now() - relabel_held_since) / 4, '1 second'), '30 seconds') END
			WHERE id = $1`, repo)
	}
	return tx.SendBatch(ctx, b).Close()
}

// lockStaleTargets locks, with their rows, those of the targets that carry a former name
// and that nobody holds. It also returns the first that somebody does.
func lockStaleTargets(ctx context.Context, tx pgx.Tx, repo RepoID, ids []TargetID) (locked []TargetID, firstHeld *TargetID, err error) {
	err = tx.QueryRow(ctx, `
		WITH stale AS (SELECT DISTINCT target_id AS id FROM (`+staleRows+`) s),
		free_targets AS (SELECT id FROM lt_targets WHERE id = ANY(ARRAY(TABLE stale)) FOR UPDATE SKIP LOCKED),
		free_rows AS (SELECT id FROM label_events WHERE target_id = ANY(ARRAY(TABLE free_targets)) FOR UPDATE SKIP LOCKED),
		held AS (SELECT target_id AS id FROM label_events WHERE target_id = ANY(ARRAY(TABLE stale)) AND id NOT IN (TABLE free_rows))
		SELECT ARRAY(TABLE stale EXCEPT TABLE held), (SELECT min(id) FROM held)`, repo, ids).Scan(&locked, &firstHeld)
	return locked, firstHeld, err
}

// RelabelAll runs Relabel until nothing is left that it can do, or the time allowed has passed.
func (s *Store) RelabelAll(ctx context.Context, allowed time.Duration) error {
	for start := time.Now(); time.Since(start) < allowed; {
		if worked, err := s.Relabel(ctx); err != nil || !worked {
			return err
		}
	}
	return nil
}

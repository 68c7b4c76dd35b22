package store

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
)

// MisfiledRow is a row that no merge would put right: it belongs to no stored target, or the
// columns that say where it belongs disagree with its target.
type MisfiledRow struct {
	ID     int64
	Repo   string
	Type   string
	Number int
	Label  string
	Action string
	Login  string
	At     time.Time
	// Target is the one that it belongs to, as owner/name type number; empty if none.
	Target string
}

// misfiled selects from label_events e, for the repository $1, named $4, with the targets $2 to $3.
// It leaves out external rows that are not label actions on a target.
const misfiled = `
	FROM label_events e LEFT JOIN lt_targets t ON t.id = e.target_id LEFT JOIN lt_repos r ON r.id = t.repo_id
	WHERE (e.target_id BETWEEN $2 AND $3 OR e.repo_id = $1 OR e.repo_full_name = $4)
	  AND (e.target_id IS NOT NULL OR e.target_number IS NOT NULL AND e.action IN ('labeled', 'unlabeled'))
	  AND ((e.repo_id, e.platform, e.target_type, e.target_number) IS DISTINCT FROM (r.id, r.platform, t.type, t.number)
	       OR e.repo_full_name <> r.full_name AND r.relabel_from IS NULL)`

func misfiledArgs(repo Repo) []any {
	first, last := TargetRange(repo.ID)
	return []any{repo.ID, first, last, repo.FullName}
}

// Misfiled returns a repository's misfiled rows.
func (s *Store) Misfiled(ctx context.Context, repo Repo) ([]MisfiledRow, error) {
	found, err := pg.List(ctx, s.DB, pgx.RowToStructByPos[MisfiledRow], `
		SELECT e.id, e.repo_full_name, e.target_type, coalesce(e.target_number, 0), e.label_name, e.action, coalesce(e.actor_login, ''),
		       e."timestamp", coalesce(r.full_name || ' ' || t.type || ' ' || t.number, '')`+misfiled+` ORDER BY e.id`, misfiledArgs(repo)...)
	if err != nil {
		return nil, fmt.Errorf("find rows out of place: %w", err)
	}
	return found, nil
}

// MendMisfiled files rows under their target, and removes those that have none. In a database
// that a mirror wrote, such a row may be the only record of an action: it is left to be taken in
// unless one of our rows says the same.
func (s *Store) MendMisfiled(ctx context.Context, repo Repo) error {
	err := s.DB.Transact(ctx, func(tx pgx.Tx) error {
		b := &pgx.Batch{}
		b.Queue(`
		UPDATE label_events e SET repo_id = s.id, platform = s.platform, repo_full_name = s.full_name,
			target_type = s.type, target_number = s.number, natural_key = false
		FROM (SELECT e.id AS row_id, r.id, r.platform, r.full_name, t.type, t.number`+misfiled+` AND t.id IS NOT NULL) s
		WHERE e.id = s.row_id`, misfiledArgs(repo)...)
		b.Queue(`
		DELETE FROM label_events WHERE id IN (SELECT e.id`+misfiled+` AND t.id IS NULL AND (NOT (SELECT adopted FROM lt_origin) AND NOT lt_is_taken_in(e.repo_full_name) OR EXISTS (
			SELECT FROM label_events o WHERE o.target_id IS NOT NULL AND o.id <> e.id
			AND (o.repo_full_name, o.target_number, o."timestamp", o.target_type, o.label_name, o.action)
			  = (e.repo_full_name, e.target_number, e."timestamp", e.target_type, e.label_name, e.action))))`, misfiledArgs(repo)...)
		return tx.SendBatch(ctx, b).Close()
	})
	if err != nil {
		return fmt.Errorf("mend rows out of place: %w", err)
	}
	return nil
}

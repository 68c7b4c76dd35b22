package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// SetIntake says whether another writer's rows are to be taken in as they come: those under
// some names, or with none all. Rows that it leaves waiting get back the names that they were written with.
func (s *Store) SetIntake(ctx context.Context, names []string, enabled bool) error {
	return s.DB.Transact(ctx, func(tx pgx.Tx) error {
		b := &pgx.Batch{}
		b.Queue(`
			DELETE FROM lt_intake WHERE $1::text[] IS NULL OR repo IN (
				SELECT other.name FROM unnest($1::text[]) given JOIN lt_repo_names n ON n.name = lower(given) JOIN lt_repo_names other USING (repo_id))`, names)
		b.Queue(`
			INSERT INTO lt_intake SELECT DISTINCT lower(name), $2::boolean FROM unnest(coalesce($1::text[], '{""}')) name
			ON CONFLICT (repo) DO UPDATE SET enabled = EXCLUDED.enabled`, names, enabled)
		if !enabled {
			b.Queue(`DELETE FROM lt_mirror_names WHERE NOT lt_is_taken_in(name)`)
			b.Queue(`
				UPDATE label_events SET repo_full_name = written_as, written_as = NULL
				WHERE target_id IS NULL AND written_as IS NOT NULL AND NOT lt_is_taken_in(written_as)`)
		}
		return tx.SendBatch(ctx, b).Close()
	})
}

// SetMirrorNames stores the names under which a mirror asks its two views.
func (s *Store) SetMirrorNames(ctx context.Context, names []string) error {
	return s.DB.Transact(ctx, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `
			WITH dropped AS (DELETE FROM lt_mirror_names WHERE name <> ALL ($1::text[]))
			INSERT INTO lt_mirror_names SELECT unnest($1::text[]) ON CONFLICT DO NOTHING`, append([]string{}, names...))
		return err
	})
}

// ClaimProcessed claims GitHub's deliveries that a mirror has processed, so that a redelivery
// is a repeat to us too. It returns how many were new.
func (s *Store) ClaimProcessed(ctx context.Context, ids []string) (claimed int, err error) {
	err = s.DB.Transact(ctx, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, `
			INSERT INTO processed_events (event_id, platform)
			SELECT id, 'github' FROM unnest($1::text[]) id ORDER BY id COLLATE "C" ON CONFLICT DO NOTHING`, ids)
		claimed = int(tag.RowsAffected())
		return err
	})
	return claimed, err
}

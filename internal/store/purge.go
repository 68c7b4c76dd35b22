package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
)

// A purge removes so many targets, or rows of other writers, in one transaction.
const purgeTargets, purgeExternalRows = 200, 2000

// byTarget is the tables with a target_id. A table with a foreign key to lt_repos needs no mention.
var byTarget = []string{"label_events", "lt_sightings", "lt_events", "lt_state_reports", "lt_closers", "lt_imports", "lt_intervals", "lt_signs", "lt_state_changes", "lt_row_alerts"}

// Holdings is how much is stored of a repository.
type Holdings struct {
	Targets      int `json:"targets"`
	Rows         int `json:"rows" doc:"Of label_events."`
	ExternalRows int `json:"other_writers_rows" doc:"Those of rows that another program wrote."`
	Labels       int `json:"labels"`
	People       int `json:"people" doc:"Accounts with a role or an association."`
}

// underItsNames holds for the rows that other programs wrote under any name of repository $1.
const underItsNames = `target_id IS NULL AND lower(repo_full_name) IN (SELECT name FROM lt_repo_names WHERE repo_id = $1)`

// Holdings counts what Purge would remove.
func (s *Store) Holdings(ctx context.Context, id RepoID) (h Holdings, err error) {
	err = s.DB.QueryRow(ctx, `
		SELECT (SELECT count(*) FROM lt_targets WHERE repo_id = $1), (SELECT count(*) FROM label_events WHERE repo_id = $1),
		       (SELECT count(*) FROM label_events WHERE `+underItsNames+`), (SELECT count(*) FROM lt_labels WHERE repo_id = $1),
		       (SELECT count(*) FROM (
		           SELECT actor_id::text FROM lt_roles WHERE repo_id = $1
		           UNION SELECT github_id FROM maintainers WHERE repo_full_name IN (SELECT name FROM lt_repo_names WHERE repo_id = $1)) people)`,
		id).Scan(&h.Targets, &h.Rows, &h.ExternalRows, &h.Labels, &h.People)
	h.Rows += h.ExternalRows
	return h, err
}

// Purge removes all that is stored of an untracked repository but its names and identity,
// which keep deliveries from bringing it back. The caller first waits for the reads that
// began while it was tracked. It works in batches, and goes on where an interrupted one stopped.
func (s *Store) Purge(ctx context.Context, id RepoID, progress func(targets int)) error {
	// A mirror's rows may still be moving in from another of its names.
	var err error
	for more := true; more && err == nil; {
		more, err = s.moveAliasChunk(ctx)
	}
	from, _ := TargetRange(id)
	for done, n := 0, purgeTargets; n == purgeTargets && err == nil; progress(done) {
		n, from, err = s.purgeTargetsFrom(ctx, id, from)
		done += n
	}
	if err == nil {
		err = s.purgeExternalRows(ctx, id)
	}
	if err == nil {
		err = s.changeNames(ctx, func(n *namesTx) error { return n.blank(ctx, id) })
	}
	if err != nil {
		return fmt.Errorf("purge: %w", err)
	}
	return nil
}

// lockUntracked waits for the repository's merges, and keeps it untracked until tx ends.
func lockUntracked(ctx context.Context, tx pgx.Tx, id RepoID) error {
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1, $2)`, pg.LockRepo, id); err != nil {
		return err
	}
	tracking, err := pg.One[Tracking](ctx, tx, `SELECT tracking FROM lt_repos WHERE id = $1 FOR NO KEY UPDATE`, id)
	if err == nil && tracking != Dropped {
		return errors.New("the repository was tracked again meanwhile, and part of it is gone: purge it again, or read it with `labeltrail backfill --full`")
	}
	return err
}

// purgeTargetsFrom removes the next targets, and returns how many, and the id to go on from.
func (s *Store) purgeTargetsFrom(ctx context.Context, id RepoID, from TargetID) (n int, next TargetID, err error) {
	err = s.DB.Transact(ctx, func(tx pgx.Tx) error {
		if err := lockUntracked(ctx, tx, id); err != nil {
			return err
		}
		_, last := TargetRange(id)
		ids, err := pg.List(ctx, tx, pgx.RowTo[TargetID], `SELECT id FROM lt_targets WHERE id BETWEEN $1 AND $2 ORDER BY id LIMIT $3 FOR UPDATE`, from, last, purgeTargets)
		if err != nil {
			return err
		}
		if n = len(ids); n == purgeTargets {
			last = ids[n-1]
		}
		b := &pgx.Batch{}
		for _, table := range byTarget {
			b.Queue(`DELETE FROM `+table+` WHERE target_id BETWEEN $1 AND $2`, from, last)
		}
		b.Queue(`DELETE FROM lt_targets WHERE id BETWEEN $1 AND $2`, from, last)
		// Should it be tracked again before the end, its next read must be a full one.
		b.Queue(request(Emptied), []RepoID{id})
		next = last + 1
		return tx.SendBatch(ctx, b).Close()
	})
	return n, next, err
}

func (s *Store) purgeExternalRows(ctx context.Context, id RepoID) error {
	spellings, err := pg.List(ctx, s.DB, pgx.RowTo[string], `SELECT DISTINCT repo_full_name FROM label_events WHERE `+underItsNames, id)
	for more := len(spellings) > 0; more && err == nil; {
		err = s.DB.Transact(ctx, func(tx pgx.Tx) error {
			tag, err := tx.Exec(ctx, `
				DELETE FROM label_events WHERE id = ANY(ARRAY(
					SELECT id FROM label_events WHERE target_id IS NULL AND repo_full_name = ANY($1) LIMIT $2))`, spellings, purgeExternalRows)
			more = tag.RowsAffected() > 0
			return err
		})
	}
	return err
}

// blank stores a repository anew under its id, so that all that refers to it goes, and every
// column but those of its identity has its default. The id is part of the feed's cursors.
func (n *namesTx) blank(ctx context.Context, id RepoID) error {
	if err := lockUntracked(ctx, n.tx, id); err != nil {
		return err
	}
	r, _, err := findRepo(ctx, n.tx, `r.id = $1`, id)
	if err != nil {
		return err
	}
	known, err := pg.List(ctx, n.tx, pgx.RowTo[string], `SELECT name FROM lt_repo_names WHERE repo_id = $1`, id)
	if err != nil {
		return err
	}
	if err := n.deleteRepo(ctx, id); err != nil {
		return err
	}
	b := &pgx.Batch{}
	b.Queue(`DELETE FROM lt_label_changes WHERE repo_id = $1`, id)
	b.Queue(`DELETE FROM maintainers WHERE repo_full_name = ANY($1)`, known)
	b.Queue(`
		INSERT INTO lt_repos (id, platform, host, provider_id, full_name, seen_private, installation, tracking) OVERRIDING SYSTEM VALUE
		VALUES ($1, $2, $3, nullif($4::bigint, 0), $5, $6, $7, $8)`, id, r.Platform, r.Host, r.RepoKey.ID, r.FullName, r.Private, r.CredentialKey, Dropped)
	b.Queue(`INSERT INTO lt_repo_names (name, repo_id) SELECT unnest($2::text[]), $1`, id, known)
	return n.tx.SendBatch(ctx, b).Close()
}

package store

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/timeline"
)

// SetRoles stores a whole listing, begun at a time, of a repository's people. It writes only
// the roles that changed. An empty listing proves nothing, and neither does one older than the last.
func (s *Store) SetRoles(ctx context.Context, repo RepoID, began time.Time, grants []timeline.Grant) error {
	if len(grants) == 0 {
		return nil
	}
	err := s.DB.Transact(ctx, func(tx pgx.Tx) error {
		var previous time.Time
		err := tx.QueryRow(ctx, `SELECT roles_listed_at FROM lt_repos WHERE id = $1 FOR NO KEY UPDATE`, repo).Scan(pg.NullTime(&previous))
		if err != nil || !began.After(previous) {
			return err
		}
		before, err := pg.List(ctx, tx, pgx.RowToStructByPos[timeline.Grant],
			`SELECT actor_id::bigint, actor_login, role FROM lt_roles WHERE repo_id = $1 AND valid_until = 'infinity'`, repo)
		if err != nil {
			return err
		}
		b := &pgx.Batch{}
		queueRoleChanges(b, repo, previous, began, timeline.RoleChanges(before, grants))
		b.Queue(`UPDATE lt_repos SET roles_first_listed_at = coalesce(roles_first_listed_at, $2), roles_listed_at = $2 WHERE id = $1`, repo, began)
		return tx.SendBatch(ctx, b).Close()
	})
	if err != nil {
		return fmt.Errorf("store roles: %w", err)
	}
	return nil
}

// queueRoleChanges ends each old role at the previous listing, begins each new one at this
// listing, and gives the time between them the higher of the two.
func queueRoleChanges(b *pgx.Batch, repo RepoID, previous, began time.Time, changes []timeline.RoleChange) {
	if len(changes) == 0 {
		return
	}
	type C = timeline.RoleChange
	listed := pg.Arrays(`actor_id text, login text, old text, new text, higher text`)
	args := []any{
		pg.Column(changes, func(c *C) string { return strconv.FormatInt(c.ID, 10) }),
		pg.Column(changes, func(c *C) string { return c.Login }),
		pg.Column(changes, func(c *C) string { return string(c.From) }),
		pg.Column(changes, func(c *C) string { return string(c.To) }),
		pg.Column(changes, func(c *C) string { return string(c.From.Higher(c.To)) }),
		repo, pg.OrNull(previous), began,
	}
	b.Queue(`
		WITH listed AS (SELECT * FROM `+listed+`),
		ended AS (
			UPDATE lt_roles r SET actor_login = n.login, valid_until = CASE WHEN n.old = n.new THEN r.valid_until ELSE $7::timestamptz END
			FROM listed n WHERE r.repo_id = $6 AND r.actor_id = n.actor_id AND r.valid_until = 'infinity')
		INSERT INTO lt_roles (repo_id, actor_id, actor_login, valid_from, valid_until, changing, role)
		SELECT $6, actor_id, login, $7, $8::timestamptz, true, higher FROM listed WHERE old <> new AND $7 IS NOT NULL
		UNION ALL
		SELECT $6, actor_id, login, CASE WHEN $7 IS NULL THEN '-infinity' ELSE $8 END, 'infinity', false, new
		FROM listed WHERE old <> new AND new <> 'none'`, args...)
}

package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/slicex"
)

// mergeRepoAlias records that a repository known only from a mirror's rows is another one under
// an old or new name. moveAliasChunk then moves its imports, which are all that it has.
func (n *namesTx) mergeRepoAlias(ctx context.Context, from Repo, into RepoID) error {
	if err := n.lock(ctx, from.ID, into); err != nil {
		return err
	}
	b := &pgx.Batch{}
	b.Queue(`UPDATE lt_repos SET folds_into = $2, tracking = 'untracked' WHERE id = $1`, from.ID, into)
	b.Queue(`
		UPDATE lt_repos SET imported = true, labels_version = gen_random_uuid(),
			tracking = CASE WHEN $2 AND tracking = 'released' THEN 'tracked' ELSE tracking END
		WHERE id = $1`, into, from.Tracking == Tracked)
	b.Queue(`UPDATE lt_repo_names SET repo_id = $2 WHERE repo_id = $1`, from.ID, into)
	b.Queue(`
		INSERT INTO lt_labels (repo_id, id, name, color, listed_by)
		SELECT $2, id, name, color, listed_by FROM lt_labels WHERE repo_id = $1 ON CONFLICT DO NOTHING`, from.ID, into)
	// Until a read refreshes them, the roles that the mirror knew go with the rows.
	b.Queue(`
		INSERT INTO maintainers (repo_full_name, github_id, login, association, refreshed_at)
		SELECT lower(r.full_name), m.github_id, m.login, m.association, m.refreshed_at FROM maintainers m, lt_repos r
		WHERE m.repo_full_name = lower($1) AND r.id = $2 AND NOT EXISTS (SELECT FROM maintainers WHERE repo_full_name = lower(r.full_name))`,
		from.FullName, into)
	return n.tx.SendBatch(ctx, b).Close()
}

// moveAliasChunk moves some targets of an alias, or deletes an alias that has none
// left. It reports whether there was either to do.
func (s *Store) moveAliasChunk(ctx context.Context) (worked bool, err error) {
	type alias struct{ From, Into RepoID }
	found, err := pg.List(ctx, s.DB, pgx.RowToStructByPos[alias], `SELECT id, folds_into FROM lt_repos WHERE folds_into IS NOT NULL LIMIT 1`)
	if err != nil || len(found) == 0 {
		return false, err
	}
	from, into := found[0].From, found[0].Into
	first, last := TargetRange(from)
	old, err := pg.List(ctx, s.DB, pgx.RowTo[TargetID], `SELECT id FROM lt_targets WHERE id BETWEEN $1 AND $2 ORDER BY id LIMIT $3`, first, last, relabelChunk)
	switch {
	case err != nil:
	case len(old) == 0:
		err = s.changeNames(ctx, func(n *namesTx) error { return n.deleteRepo(ctx, from) })
	default:
		err = s.mergeWhenUnlocked(ctx, func(m *merge) error { return m.moveImports(ctx, old, into) })
	}
	if err != nil {
		return false, fmt.Errorf("join a repository's two names: %w", err)
	}
	return true, nil
}

func (m *merge) moveImports(ctx context.Context, old []TargetID, into RepoID) error {
	repo, err := m.lockRepo(ctx, into)
	if err != nil {
		return err
	}
	m.ids = slicex.Map(old, func(id *TargetID) TargetID { return TargetIDOf(into, KeyOf(*id)) })
	queueMakeTargets(m.batch, slices.Sorted(slices.Values(slices.Concat(old, m.ids))))
	const moves = ` FROM unnest($1::bigint[], $2::bigint[]) n(old, new) WHERE target_id = n.old`
	m.batch.Queue(`UPDATE lt_imports SET target_id = n.new`+moves, old, m.ids)
	m.batch.Queue(`UPDATE label_events SET target_id = n.new, repo_id = lt_target_repo(n.new), repo_full_name = $3, natural_key = false`+moves, old, m.ids, repo.FullName)
	queueDeleteTargets(m.batch, old, `true`)
	if err := m.loadTargets(ctx); err != nil {
		return err
	}
	for _, t := range m.targets {
		t.askAboutImports(repo, m.now)
	}
	_, err = m.save(ctx)
	return err
}

// askAboutImports marks a target to be read. That is needless in a repository that has never
// been read: its first read covers every target, and more cheaply.
func (t *targetState) askAboutImports(repo *repoState, now time.Time) {
	if repo.Catalogued {
		t.AskAboutImports(now)
	}
}

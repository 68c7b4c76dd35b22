package store

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/provider"
	"labeltrail/internal/timeline"
)

// names is a transaction that changes which repositories and labels exist, or what
// they are called. It touches no target, so it is brief however many rows carry a
// name: the views follow at once, and Relabel brings label_events along afterwards.
type names struct {
	tx  pgx.Tx
	now time.Time
}

// changeNames runs fn. Such transactions take turns, since a name can pass between
// repositories. So that one stuck repository holds up no other, none waits long during its
// turn: if a repository is in use, it starts over, and waits for that one before its turn.
func (s *Store) changeNames(ctx context.Context, fn func(*names) error) error {
	return s.changeNamesAfter(ctx, func(pgx.Tx) (bool, error) { return true, nil }, fn)
}

// changeNamesAfter is changeNames with a step, for a claim, that comes before any other lock.
func (s *Store) changeNamesAfter(ctx context.Context, first func(pgx.Tx) (proceed bool, err error), fn func(*names) error) error {
	for inUse := []RepoID{}; ; {
		err := s.DB.Transact(ctx, func(tx pgx.Tx) error {
			if proceed, err := first(tx); err != nil || !proceed {
				return err
			}
			n, b := &names{tx: tx}, &pgx.Batch{}
			b.Queue(`SELECT pg_advisory_xact_lock($1, unnest($2::integer[]))`, pg.LockRepo, inUse)
			pg.Each(b, `SELECT now() FROM pg_advisory_xact_lock($1, 0)`, []any{pg.LockNames}, []any{&n.now}, func() {})
			b.Queue(pg.BriefWait)
			if err := tx.SendBatch(ctx, b).Close(); err != nil {
				return err
			}
			return fn(n)
		})
		repo, ok := errors.AsType[repoInUse](err)
		if !ok {
			return err
		}
		inUse = append(inUse, RepoID(repo))
		slices.Sort(inUse) // as merges lock them
	}
}

// repoInUse makes changeNames start over.
type repoInUse RepoID

func (repoInUse) Error() string { return "the repository is in use" }

func (n *names) exec(ctx context.Context, sql string, args ...any) error {
	_, err := n.tx.Exec(ctx, sql, args...)
	return err
}

// lock keeps merges out of repositories.
func (n *names) lock(ctx context.Context, ids ...RepoID) error {
	inUse, err := pg.List(ctx, n.tx, pgx.RowTo[RepoID], `SELECT id FROM unnest($2::integer[]) id WHERE NOT pg_try_advisory_xact_lock($1, id)`, pg.LockRepo, ids)
	if len(inUse) > 0 {
		return repoInUse(inUse[0])
	}
	return err
}

// readSoon brings forward the next read of repositories whose stored names are in doubt.
const readSoon = `
	UPDATE lt_syncs SET next_read_at = now() + interval '3 seconds'
	WHERE repo_id IN (SELECT repo_id FROM lt_syncs WHERE repo_id = ANY($1::integer[])
	                  AND next_read_at > now() + interval '3 seconds' ORDER BY repo_id FOR UPDATE)`

// ensureRepo finds a repository by its identity, or stores it. One that was known only
// by its name, or by formerName, gains the identity, or is folded into the one that has it.
func (n *names) ensureRepo(ctx context.Context, seen timeline.Repo, formerName string) (Repo, error) {
	r, err := n.identify(ctx, seen, formerName)
	if err != nil || formerName == "" || strings.EqualFold(formerName, r.FullName) {
		return r, err
	}
	former, found, err := findRepo(ctx, n.tx, nameOnly+` AND lower(r.full_name) = lower($2)`, seen.Host, formerName)
	if err == nil && found {
		err = n.mergeRepoAlias(ctx, former, r.ID)
	}
	return r, err
}

// nameOnly holds for the repositories of host $1 that only a mirror has told of.
const nameOnly = `r.host = $1 AND r.provider_id IS NULL AND r.folds_into IS NULL`

func (n *names) identify(ctx context.Context, seen timeline.Repo, formerName string) (Repo, error) {
	r, found, err := findRepo(ctx, n.tx, `r.host = $1 AND r.provider_id = $2`, seen.Host, seen.ID)
	if err != nil || found {
		return r, err
	}
	r, found, err = findRepo(ctx, n.tx, nameOnly+` AND lower(r.full_name) IN (lower($2), lower($3)) ORDER BY lower(r.full_name) <> lower($2) LIMIT 1`,
		seen.Host, seen.FullName, formerName)
	if err != nil {
		return r, err
	}
	if found {
		r.RepoKey = seen.RepoKey
		return r, n.exec(ctx, `UPDATE lt_repos SET provider_id = nullif($2::bigint, 0) WHERE id = $1`, r.ID, seen.ID)
	}

	if err := n.vacate(ctx, seen.FullName, 0); err != nil {
		return r, err
	}
	return n.addRepo(ctx, Repo{Repo: seen, Tracking: Tracked})
}

// addRepo stores a repository under a free name.
func (n *names) addRepo(ctx context.Context, r Repo) (_ Repo, err error) {
	r.ID, err = pg.One[RepoID](ctx, n.tx, `
		WITH repo AS (
			INSERT INTO lt_repos (platform, host, provider_id, full_name, private, installation, tracking)
			VALUES ($1, $2, nullif($3::bigint, 0), $4, $5, $6, $7) RETURNING id, full_name),
		name AS (
			INSERT INTO lt_repo_names (name, repo_id) SELECT lower(full_name), id FROM repo
			ON CONFLICT (name) DO UPDATE SET repo_id = EXCLUDED.repo_id)
		INSERT INTO lt_syncs (repo_id) SELECT id FROM repo RETURNING repo_id`,
		r.Platform, r.Host, r.RepoKey.ID, r.FullName, r.Private, r.Installation, r.Tracking)
	return r, err
}

// noteRepo is ensureRepo, and then takes in what else a delivery says of the repository.
func (n *names) noteRepo(ctx context.Context, d timeline.Delivery) (Repo, error) {
	r, err := n.ensureRepo(ctx, d.Repo, "")
	if err != nil || r.after(d) == r {
		return r, err
	}
	r = r.after(d)
	return r, n.exec(ctx, `
		UPDATE lt_repos SET private = $2, installation = $3, tracking = CASE WHEN tracking = 'untracked' THEN tracking ELSE $4 END
		WHERE id = $1`, r.ID, r.Private, r.Installation, r.Tracking)
}

// vacate frees a name for another repository. Its holder must have been renamed or
// deleted unseen; it goes by a name that no provider allows until a read tells more.
func (n *names) vacate(ctx context.Context, name string, taker RepoID) error {
	holder, found, err := findRepo(ctx, n.tx, `lower(r.full_name) = lower($1) AND r.id <> $2`, name, taker)
	if err != nil || !found {
		return err
	}
	aside := fmt.Sprintf("%.240s~%d", holder.FullName, holder.ID)
	if holder.RepoKey.ID == 0 && taker != 0 { // a mirror's rows of the taker, under its new name
		if err := n.mergeRepoAlias(ctx, holder, taker); err != nil {
			return err
		}
		return n.exec(ctx, `UPDATE lt_repos SET full_name = $2 WHERE id = $1`, holder.ID, aside)
	}
	if err := n.renameRepo(ctx, holder, aside, time.Time{}); err != nil {
		return err
	}
	return n.exec(ctx, readSoon, []RepoID{holder.ID})
}

// renameRepo gives r a new name, true as of a time.
func (n *names) renameRepo(ctx context.Context, r Repo, name string, asOf time.Time) error {
	if err := n.vacate(ctx, name, r.ID); err != nil {
		return err
	}
	if err := n.lock(ctx, r.ID); err != nil {
		return err
	}
	b := &pgx.Batch{}
	b.Queue(`UPDATE lt_repos SET full_name = $2, named_at = greatest(named_at, $3), relabel_from = id::bigint << 32 WHERE id = $1`, r.ID, name, pg.OrNull(asOf))
	b.Queue(`INSERT INTO lt_repo_names VALUES (lower($2), $1) ON CONFLICT (name) DO UPDATE SET repo_id = EXCLUDED.repo_id`, r.ID, name)
	if !strings.EqualFold(r.FullName, name) {
		b.Queue(`DELETE FROM maintainers WHERE repo_full_name = lower($1)`, name)
		b.Queue(`UPDATE maintainers SET repo_full_name = lower($2) WHERE repo_full_name = lower($1)`, r.FullName, name)
	}
	return n.tx.SendBatch(ctx, b).Close()
}

// changeRepo applies a delivery about a repository. A rename counts only if it starts
// from the stored name, and either way a read settles it.
func (n *names) changeRepo(ctx context.Context, r Repo, d timeline.Delivery) error {
	change := d.RepoChange
	if change.RenamedFrom != "" && r.FullName != d.Repo.FullName && strings.EqualFold(r.FullName, change.RenamedFrom) {
		if err := n.renameRepo(ctx, r, d.Repo.FullName, n.now); err != nil {
			return err
		}
	}
	b := &pgx.Batch{}
	if change.RenamedFrom != "" {
		b.Queue(`INSERT INTO lt_repo_names VALUES (lower($2), $1) ON CONFLICT DO NOTHING`, r.ID, change.RenamedFrom)
	}
	if change.Deleted {
		b.Queue(`UPDATE lt_repos SET `+release+` WHERE id = $1 AND tracking = 'tracked'`, r.ID)
	}
	b.Queue(readSoon, []RepoID{r.ID})
	return n.tx.SendBatch(ctx, b).Close()
}

// DeliverChange stores a delivery about a label or a repository, with its claim.
func (s *Store) DeliverChange(ctx context.Context, d timeline.Delivery) (Outcome, error) {
	var outcomes []Outcome
	claim := func(tx pgx.Tx) (bool, error) {
		deliveries, b := []timeline.Delivery{d}, &pgx.Batch{}
		outcomes = queueClaimDone(b, deliveries)
		queueExplainRefusals(b, deliveries, outcomes)
		err := tx.SendBatch(ctx, b).Close()
		return outcomes[0] == Stored, err
	}
	err := s.changeNamesAfter(ctx, claim, func(n *names) error {
		if d.RepoChange != nil {
			if _, err := n.ensureRepo(ctx, d.Repo, d.RepoChange.RenamedFrom); err != nil {
				return err
			}
		}
		r, err := n.noteRepo(ctx, d)
		switch {
		case err != nil:
			return err
		case d.RepoChange != nil:
			return n.changeRepo(ctx, r, d) // even if untracked: its history must stay findable
		case r.Tracking == Dropped:
			outcomes[0] = Untracked
			return n.exec(ctx, `DELETE FROM processed_events WHERE event_id = $1 AND platform = $2`, d.ID, d.Platform)
		}
		return n.changeLabel(ctx, r.ID, *d.Label, d.Sender)
	})
	if err != nil {
		return "", fmt.Errorf("store delivery: %w", err)
	}
	return outcomes[0], nil
}

// ApplyCatalogue stores a read, begun at a time, of a repository and all its labels.
// asked is the name that it was asked for by, which may be a former one.
func (s *Store) ApplyCatalogue(ctx context.Context, began time.Time, asked string, c provider.Catalogue) (Repo, error) {
	seen := c.Repo
	var r Repo
	err := s.changeNames(ctx, func(n *names) (err error) {
		if r, err = n.ensureRepo(ctx, seen, asked); err != nil {
			return err
		}
		if err := n.lock(ctx, r.ID); err != nil {
			return err
		}
		var namedAt time.Time
		list := labelList{labels: c.Labels, partial: c.LabelsPartial || len(c.Labels) == 0, began: began}
		err = n.tx.QueryRow(ctx, `SELECT greatest(named_at, 'epoch'), catalogued_at FROM lt_repos WHERE id = $1`, r.ID).Scan(&namedAt, pg.NullTime(&list.previous))
		if err != nil || !began.After(list.previous) {
			return err
		}
		if r.FullName != seen.FullName && began.After(namedAt) {
			list.moved = !strings.EqualFold(path.Dir(r.FullName), path.Dir(seen.FullName))
			if err := n.renameRepo(ctx, r, seen.FullName, began); err != nil {
				return err
			}
		}
		err = n.tx.QueryRow(ctx, `
			UPDATE lt_repos r SET catalogued_at = $2, private = $3, installation = coalesce(nullif($4::bigint, 0), installation)
			WHERE id = $1 RETURNING `+RepoColumns, r.ID, began, seen.Private, seen.Installation).Scan(r.Fields()...)
		if err != nil {
			return err
		}
		return n.listLabels(ctx, r.ID, list)
	})
	// Before its targets are read, so that a mirror's rows are confirmed where they stand.
	for more := true; more && err == nil; {
		more, err = s.moveAliasChunk(ctx)
	}
	if err != nil {
		return Repo{}, fmt.Errorf("store labels: %w", err)
	}
	return r, nil
}

package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
)

// namesTx is a transaction that changes which repositories and labels exist, or what
// is known of them. It touches no target, so it is brief however many rows carry a
// name: the views follow at once, and Relabel updates label_events afterwards.
type namesTx struct {
	tx  pgx.Tx
	now time.Time
}

// changeNames runs fn. Such transactions take turns, since a name can pass between
// repositories. So that one stuck repository holds up no other, none waits long during its
// turn: if a repository is in use, it starts over, and waits for that one before its turn.
func (s *Store) changeNames(ctx context.Context, fn func(*namesTx) error) error {
	return s.changeNamesAfter(ctx, func(pgx.Tx) (bool, error) { return true, nil }, fn)
}

// changeNamesAfter is changeNames with a step, for a claim, that comes before any other lock.
func (s *Store) changeNamesAfter(ctx context.Context, first func(pgx.Tx) (proceed bool, err error), fn func(*namesTx) error) error {
	for inUse := []RepoID{}; ; {
		err := s.DB.Transact(ctx, func(tx pgx.Tx) error {
			if proceed, err := first(tx); err != nil || !proceed {
				return err
			}
			n, b := &namesTx{tx: tx}, &pgx.Batch{}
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

func (n *namesTx) exec(ctx context.Context, sql string, args ...any) error {
	_, err := n.tx.Exec(ctx, sql, args...)
	return err
}

// lock keeps merges out of repositories.
func (n *namesTx) lock(ctx context.Context, ids ...RepoID) error {
	inUse, err := pg.List(ctx, n.tx, pgx.RowTo[RepoID], `SELECT id FROM unnest($2::integer[]) id WHERE NOT pg_try_advisory_xact_lock($1, id)`, pg.LockRepo, ids)
	if len(inUse) > 0 {
		return repoInUse(inUse[0])
	}
	return err
}

package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/reconcile"
	"labeltrail/internal/timeline"
)

// merge is one transaction that adds evidence and derives rows from it. Statements
// are queued and sent together, so a merge of any size takes four round trips: lock the
// repositories, lock and load the targets, draw ids for new rows, write and commit.
// Deliveries to repositories that this process has met before send the first three as one.
type merge struct {
	store *Store
	conn  *pgx.Conn
	batch *pgx.Batch
	now   time.Time

	repos   map[RepoID]*repoState
	targets map[TargetID]*targetState
	ids     []TargetID // of targets, sorted

	newestErased []byte
	erased       Erased

	rowIDs       []int64  // drawn for new rows, which intervals and signs name
	namesInDoubt []RepoID // evidence disagreed with a stored name
	archive      archive

	noNewEvidence bool // so nothing that it writes is news
}

// repoState is a repository as it stays for the length of a merge.
type repoState struct {
	Repo
	version [16]byte
	labels  timeline.Labels

	alertsAfter time.Time // zero while alerts are off
	hasImports  bool
	unlisted    []timeline.LabelID // loaded only if it has imports
}

// targetState is a locked target with its evidence, and what is stored of all that it yields.
type targetState struct {
	targetRow
	id     TargetID
	stored bool
	loaded targetRow // as it is stored, not decoded

	// How much of the evidence is stored, and how it was before a read changed any.
	storedSightings, storedEvents, storedStates int
	eventsBefore                                []timeline.Event
	statesBefore                                []timeline.StateReport
	storedClosers                               []timeline.Closer
	importedInto                                []int64 // the row that accounts for each stored import; those after them are new

	rows    []timeline.Row // by id
	derived timeline.Derived

	// Set by derive.
	result  reconcile.Result
	changes reconcile.Changes
}

// startOver makes a merge roll back, call the function, and start over. It is for rare
// work that needs a repository's exclusive lock, such as adding a label.
type startOver func(context.Context) error

func (startOver) Error() string { return "the merge must start over" }

// merge runs fn in a transaction and commits whatever fn has left queued.
func (s *Store) merge(ctx context.Context, fn func(*merge) error) error {
	var err error
	for range 8 {
		err = s.mergeOnce(ctx, fn)
		if pg.LostRace(err) {
			continue
		}
		prepare, ok := errors.AsType[startOver](err)
		if !ok {
			return err
		}
		if err := prepare(ctx); err != nil {
			return err
		}
	}
	return err
}

// mergeWhenUnlocked is merge for callers that can wait out another's locks.
func (s *Store) mergeWhenUnlocked(ctx context.Context, fn func(*merge) error) error {
	for {
		if err := s.merge(ctx, fn); !pg.Contended(err) {
			return err
		}
	}
}

func (s *Store) mergeOnce(ctx context.Context, fn func(*merge) error) error {
	conn, err := s.DB.Merges.Acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release() // drops a connection that is still in a transaction
	m := &merge{store: s, conn: conn.Conn(), batch: &pgx.Batch{}, repos: map[RepoID]*repoState{}}
	m.batch.Queue(`BEGIN`)
	m.batch.Queue(pg.RequireSchema)
	if err = fn(m); err == nil {
		m.batch.Queue(`COMMIT`)
		err = m.flush(ctx)
	}
	if err != nil && m.conn.PgConn().TxStatus() != 'I' {
		_, _ = m.conn.Exec(ctx, `ROLLBACK`)
	}
	return err
}

// beginInstead replaces the beginning of a merge that will write nothing, and so needs no check
// of the schema's version. It must be the merge's first call.
func (m *merge) beginInstead(begin string) {
	m.batch = &pgx.Batch{}
	m.batch.Queue(begin)
}

func (m *merge) flush(ctx context.Context) error {
	b := m.batch
	if b.Len() == 0 {
		return nil
	}
	m.batch = &pgx.Batch{}
	return m.conn.SendBatch(ctx, b).Close()
}

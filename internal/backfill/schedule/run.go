package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"labeltrail/internal/pg"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// Phase is how far a run has come.
type Phase string

// The phases of a run, in order.
const (
	Queued      Phase = "queued"
	Listing     Phase = "listing"    // walking the targets
	Rechecking  Phase = "rechecking" // listing again what changed during the walk
	Listed      Phase = "listed"
	Reading     Phase = "reading" // reading the marked targets
	Maintainers Phase = "maintainers"
	Done        Phase = "done"
	Failed      Phase = "failed"
)

// RunKind says what a run walks.
type RunKind string

// The kinds of run. A repository has at most one unfinished run of each.
const (
	Full        RunKind = "full"
	Incremental RunKind = "incremental"
)

// Run is one backfill of one repository, saved after every step.
type Run struct {
	ID         int64        `json:"id"`
	Kind       RunKind      `json:"kind" enum:"full,incremental"`
	Phase      Phase        `json:"phase" enum:"queued,listing,rechecking,listed,reading,maintainers,done,failed"`
	Total      int          `json:"total" doc:"Targets in the repository, for a full read; 0 if unknown."`
	Counts     store.Counts `json:"counts"`
	Warning    string       `json:"warning,omitempty"`
	Error      string       `json:"error,omitempty" doc:"Why it failed, or why its last step is being retried."`
	CreatedAt  time.Time    `json:"created_at"`
	StartedAt  time.Time    `json:"started_at,omitzero"`
	FinishedAt time.Time    `json:"finished_at,omitzero"`

	Repo      store.RepoID `json:"-"`
	Since     time.Time    `json:"-"` // zero for a full read
	Reread    bool         `json:"-"`
	Cursor    string       `json:"-"`
	Pages     int          `json:"-"`
	Watermark time.Time    `json:"-"`
	ListedAt  time.Time    `json:"-"`
	Gaps      []string     `json:"-"` // what the provider's lists lacked
	step      int
}

// Finished reports whether the run has ended, well or not.
func (r Run) Finished() bool { return r.Phase == Done || r.Phase == Failed }

// ErrRunMoved means that a run was changed by someone else since it was loaded.
var ErrRunMoved = errors.New("the run has moved on")

// RunColumns are of lt_runs u.
const RunColumns = `u.id, u.kind, u.phase, u.total, u.counts, u.warning, u.error, u.created_at, u.started_at, u.finished_at,
	u.repo_id, u.since, u.reread, u.cursor, u.pages, u.watermark, u.listed_at, u.gaps, u.step`

// Fields returns what to scan RunColumns into.
func (r *Run) Fields() []any {
	return []any{
		&r.ID, &r.Kind, &r.Phase, &r.Total, &r.Counts, &r.Warning, &r.Error, &r.CreatedAt, pg.NullTime(&r.StartedAt), pg.NullTime(&r.FinishedAt),
		&r.Repo, pg.NullTime(&r.Since), &r.Reread, &r.Cursor, &r.Pages, pg.NullTime(&r.Watermark), pg.NullTime(&r.ListedAt), &r.Gaps, &r.step,
	}
}

// Overlap is how far before its watermark an incremental read begins. It allows for a
// lagging API, and for GitLab's updated_at, which can stand still for a minute.
const Overlap = 5 * time.Minute

// Request is what an operator asks to have read. With neither field set, it is what
// has changed, or everything if the repository has never been read.
type Request struct {
	Full bool
	Days int // reread the targets updated in this many days
}

// RequestRun tracks a repository and returns the run that will serve the request. An
// unfinished run that covers it is joined.
func (s *Schedule) RequestRun(ctx context.Context, repo store.RepoID, req Request, interval time.Duration) (Run, error) {
	var run Run
	if err := cmp.Or(s.store.SetTracking(ctx, repo, store.Tracked), s.takeRequests(ctx)); err != nil {
		return Run{}, fmt.Errorf("request a read: %w", err)
	}
	b := &pgx.Batch{}
	b.Queue(`
		INSERT INTO lt_runs AS u (repo_id, kind, since, reread)
		SELECT repo_id, kind, CASE WHEN kind = 'full' THEN NULL WHEN $3 > 0 THEN now() - make_interval(days => $3) ELSE watermark - $4::interval END, $3 > 0
		FROM lt_syncs, LATERAL (SELECT CASE WHEN $3 = 0 AND ($2 OR watermark IS NULL) THEN 'full' ELSE 'incremental' END) k(kind)
		WHERE repo_id = $1
		ON CONFLICT (repo_id, kind) WHERE finished_at IS NULL DO UPDATE SET
			background = false, since = least(u.since, EXCLUDED.since), reread = u.reread OR EXCLUDED.reread,
			-- A request for more than the run has set out to read starts it over.
			(phase, cursor, step) = (SELECT CASE WHEN wider THEN 'queued' ELSE u.phase END, CASE WHEN wider THEN '' ELSE u.cursor END, u.step + wider::integer
				FROM (SELECT coalesce(EXCLUDED.since < u.since, false) OR EXCLUDED.reread > u.reread) w(wider))
		RETURNING `+RunColumns, repo, req.Full, req.Days, Overlap).QueryRow(func(row pgx.Row) error { return row.Scan(run.Fields()...) })
	// A run that is under way has already passed some targets, so another follows it.
	b.Queue(`
		UPDATE lt_syncs SET failures = 0, not_before = '-infinity', next_read_at = CASE
			WHEN EXISTS (SELECT FROM lt_runs WHERE repo_id = $1 AND finished_at IS NULL AND phase <> 'queued') THEN now()
			WHEN $3 > 0 AND watermark IS NOT NULL THEN next_read_at
			ELSE now() + $2::interval END
		WHERE repo_id = $1`, repo, interval, req.Days)
	if err := s.db.SendBatch(ctx, b).Close(); err != nil {
		return Run{}, fmt.Errorf("request a read: %w", err)
	}
	return run, nil
}

// Run returns a run and its repository.
func (s *Schedule) Run(ctx context.Context, id int64) (Run, store.Repo, error) {
	var run Run
	var repo store.Repo
	err := s.db.QueryRow(ctx, `SELECT `+RunColumns+`, `+store.RepoColumns+` FROM lt_runs u JOIN lt_repos r ON r.id = u.repo_id WHERE u.id = $1`, id).
		Scan(append(run.Fields(), repo.Fields()...)...)
	if errors.Is(err, pgx.ErrNoRows) {
		err = timeline.Errorf(timeline.ErrNotFound, "there is no job %d: use the id that its request returned, within %d days of its end", id, keepRunsDays)
	}
	return run, repo, err
}

// HasOpenRun reports whether a repository has an unfinished run.
func (s *Schedule) HasOpenRun(ctx context.Context, repo store.RepoID) (bool, error) {
	return pg.One[bool](ctx, s.db, `SELECT EXISTS (SELECT FROM lt_runs WHERE repo_id = $1 AND finished_at IS NULL)`, repo)
}

// queueSaveRun queues a checkpoint. Once it is sent, check says whether it counted.
func queueSaveRun(b *pgx.Batch, r *Run) (check func() error) {
	err := ErrRunMoved
	b.Queue(`
		UPDATE lt_runs SET step = step + 1, served_at = now(), phase = $3, total = $4, counts = $5, warning = $6, error = $7,
			started_at = $8, cursor = $9, pages = $10, watermark = $11, listed_at = $12, gaps = coalesce($13::text[], '{}'),
			finished_at = CASE WHEN $3 IN ('done', 'failed') THEN now() END
		WHERE id = $1 AND step = $2`,
		r.ID, r.step, r.Phase, r.Total, r.Counts, r.Warning, r.Error, pg.OrNull(r.StartedAt), r.Cursor, r.Pages, pg.OrNull(r.Watermark), pg.OrNull(r.ListedAt), r.Gaps,
	).Exec(func(tag pgconn.CommandTag) error {
		if tag.RowsAffected() == 1 {
			r.step, err = r.step+1, nil
		}
		return nil
	})
	return func() error { return err }
}

// ApplyReads merges reads into the store. If run is not nil, it gains the counts and is
// saved in the same transaction, so a walk resumes exactly where its rows end.
func (s *Schedule) ApplyReads(ctx context.Context, reads store.Reads, run *Run) (store.Counts, error) {
	if run == nil {
		return s.store.ApplyReads(ctx, reads, nil)
	}
	var saved Run
	counts, err := s.store.ApplyReads(ctx, reads, func(b *pgx.Batch, counts store.Counts) func() error {
		saved = *run
		saved.Counts.Add(counts)
		return queueSaveRun(b, &saved)
	})
	if err == nil {
		*run = saved
	}
	return counts, err
}

// SaveRun saves a checkpoint, or returns ErrRunMoved.
func (s *Schedule) SaveRun(ctx context.Context, run *Run) error {
	return s.saveRunAfter(ctx, run, func(*pgx.Batch) {})
}

func (s *Schedule) saveRunAfter(ctx context.Context, run *Run, queue func(*pgx.Batch)) error {
	return s.db.Transact(ctx, func(tx pgx.Tx) error {
		b := &pgx.Batch{}
		// A suspended process must not keep the rows locked for longer than the credential.
		b.Queue(`SELECT set_config('idle_in_transaction_session_timeout', $1, true)`, fmt.Sprint(LeaseTime.Milliseconds()))
		queue(b)
		check := queueSaveRun(b, run)
		if err := tx.SendBatch(ctx, b).Close(); err != nil {
			return err
		}
		return check()
	})
}

// EndListing moves a run on to reading the marked targets, whenever they were due. After
// a full walk those include every target that it did not meet, which may be gone.
func (s *Schedule) EndListing(ctx context.Context, run *Run) (err error) {
	if run.ListedAt, err = s.db.Now(ctx); err != nil {
		return err
	}
	run.Phase, run.Cursor = Reading, ""
	return s.saveRunAfter(ctx, run, func(b *pgx.Batch) {
		store.QueueMarksDue(b, run.Repo, run.ListedAt, run.StartedAt, run.Kind == Full)
	})
}

// FinishRun ends a run that has walked to its end. The watermark moves only if the walk
// began at or before it; targets that could not be read are still marked, and gaps bring
// on a full read.
func (s *Schedule) FinishRun(ctx context.Context, run *Run) error {
	return s.saveRunAfter(ctx, run, func(b *pgx.Batch) {
		b.Queue(`
			UPDATE lt_syncs SET
				watermark = CASE WHEN $2 OR $3 <= watermark THEN greatest(watermark, $4) ELSE watermark END,
				last_full_at = CASE WHEN $2 THEN now() ELSE last_full_at END,
				gaps = CASE WHEN $2 OR gaps = '{}' THEN coalesce($6::text[], '{}') ELSE gaps END,
				last_read_at = CASE WHEN $5 = '' THEN now() ELSE last_read_at END,
				last_error = nullif($5, ''), last_error_at = CASE WHEN $5 <> '' THEN now() END
			WHERE repo_id = $1`, run.Repo, run.Kind == Full, pg.OrNull(run.Since), run.Watermark, run.Error, run.Gaps)
	})
}

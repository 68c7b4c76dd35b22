// Package schedule keeps what is to be read and when: the runs, each repository's pace,
// each credential's budget and lease, and the deliveries to ask for again.
package schedule

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/provider"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// Schedule is the schedule in a store's database.
type Schedule struct {
	store *store.Store
	db    *pg.DB
}

// New returns a store's schedule.
func New(s *store.Store) *Schedule {
	return &Schedule{store: s, db: s.DB}
}

// keepRunsDays is how long a finished run can be looked up.
const keepRunsDays = 7

// StartDueRuns queues a run for each of a host's repositories whose time has come: a full
// one at first sight, then an incremental one each interval, with a full one in the
// background each fullInterval, or four times as often while its lists have gaps. When one
// comes due by the interval, those that soon would join it, so that they can share requests.
func (s *Schedule) StartDueRuns(ctx context.Context, host string, interval, fullInterval time.Duration) error {
	if err := s.takeRequests(ctx); err != nil {
		return err
	}
	_, err := s.db.Exec(ctx, `
		WITH round AS (
			SELECT EXISTS (SELECT FROM lt_syncs y JOIN lt_repos r ON r.id = y.repo_id
			               WHERE `+ready+` AND y.next_read_at <= now() AND y.last_read_at BETWEEN now() - 2 * $2::interval AND now() - $2::interval / 2
			                 AND NOT EXISTS (SELECT FROM lt_runs u WHERE u.repo_id = r.id AND u.finished_at IS NULL))),
		due AS (
			SELECT y.* FROM lt_syncs y JOIN lt_repos r ON r.id = y.repo_id
			WHERE r.host = $1 AND r.tracking = 'tracked' AND y.not_before <= now()
			  AND (y.next_read_at <= now() OR y.next_read_at <= now() + $2::interval / 2 AND y.watermark IS NOT NULL AND (TABLE round))
			  AND NOT EXISTS (SELECT FROM lt_runs u WHERE u.repo_id = r.id AND u.finished_at IS NULL
			                  AND (u.kind = 'incremental' OR y.watermark IS NULL))
			FOR UPDATE OF y SKIP LOCKED),
		started AS (
			INSERT INTO lt_runs (repo_id, kind, since, background)
			SELECT repo_id, 'incremental', watermark - $4::interval, false FROM due WHERE watermark IS NOT NULL
			UNION ALL
			SELECT repo_id, 'full', NULL, watermark IS NOT NULL FROM due
			WHERE watermark IS NULL OR last_full_at + $3::interval / CASE WHEN gaps = '{}' THEN 1 ELSE 4 END <= now()
			ON CONFLICT DO NOTHING)
		UPDATE lt_syncs SET next_read_at = now() + CASE WHEN archived AND watermark IS NOT NULL THEN `+archivedInterval+` ELSE $2::interval END
		WHERE repo_id IN (SELECT repo_id FROM due)`,
		host, interval, fullInterval, Overlap)
	return err
}

// ShortenWaits makes a lowered interval count at once.
func (s *Schedule) ShortenWaits(ctx context.Context, interval time.Duration) error {
	_, err := s.db.Exec(ctx, `UPDATE lt_syncs SET next_read_at = now() + $1::interval WHERE next_read_at > now() + $1::interval AND (NOT archived OR watermark IS NULL)`, interval)
	return err
}

// Prune forgets old runs, and deliveries too old to be made again.
func (s *Schedule) Prune(ctx context.Context) error {
	b := &pgx.Batch{}
	b.Queue(`DELETE FROM lt_runs WHERE finished_at < now() - make_interval(days => $1)`, keepRunsDays)
	b.Queue(`DELETE FROM lt_redeliveries WHERE first_at < now() - 2 * $1::interval`, store.RedeliveryWindow)
	return s.db.SendBatch(ctx, b).Close()
}

const (
	// ready holds for the repositories, as lt_repos r and lt_syncs y, that may be read now.
	ready = `r.host = $1 AND r.tracking = 'tracked' AND y.not_before <= now()`
	// ofAccount narrows them to an account's.
	ofAccount = ` AND $2::bigint IN (r.installation, -1)`
	// hasMarked holds when targets are due. The labels must have been read first.
	hasMarked = `(r.catalogued_at IS NOT NULL AND EXISTS (SELECT FROM lt_targets t WHERE t.repo_id = r.id AND t.read_due_at <= now()))`
)

// DueWork is a credential whose repositories have something to be read.
type DueWork struct {
	CredentialKey timeline.CredentialKey
	Priority      Priority // of the most urgent
}

// Priority ranks work. The less urgent stops sooner as points run low.
type Priority int

// The priorities, most urgent first.
const (
	Confirming Priority = iota
	Requested
	Background
)

// DueWork returns what there is to do on a host.
func (s *Schedule) DueWork(ctx context.Context, host string) ([]DueWork, error) {
	return pg.List(ctx, s.db, pgx.RowToStructByPos[DueWork], `
		SELECT r.installation, min(w.priority) FROM lt_repos r JOIN lt_syncs y ON y.repo_id = r.id,
		LATERAL (SELECT 0 WHERE `+rolesDue+` OR `+hasMarked+`
		         UNION ALL SELECT 1 + u.background::integer FROM lt_runs u WHERE u.repo_id = r.id AND u.finished_at IS NULL) w(priority)
		WHERE `+ready+` GROUP BY r.installation`, host)
}

// NextMarked returns the account's repository that has waited longest with targets due.
func (s *Schedule) NextMarked(ctx context.Context, account provider.Account) (store.Repo, bool, error) {
	var r store.Repo
	err := s.db.QueryRow(ctx, `
		UPDATE lt_syncs SET confirmed_at = now() FROM lt_repos r
		WHERE r.id = repo_id AND repo_id = (
			SELECT r.id FROM lt_repos r JOIN lt_syncs y ON y.repo_id = r.id
			WHERE `+ready+ofAccount+` AND `+hasMarked+` ORDER BY y.confirmed_at LIMIT 1)
		RETURNING `+store.RepoColumns, account.Host, account.CredentialKey).Scan(r.Fields()...)
	if errors.Is(err, pgx.ErrNoRows) {
		return store.Repo{}, false, nil
	}
	return r, err == nil, err
}

// NextRun returns the id of the account's run that has waited longest, or zero.
func (s *Schedule) NextRun(ctx context.Context, account provider.Account, lowest Priority) (int64, error) {
	return pg.One[int64](ctx, s.db, `
		SELECT coalesce((
			SELECT u.id FROM lt_runs u JOIN lt_repos r ON r.id = u.repo_id JOIN lt_syncs y ON y.repo_id = r.id
			WHERE u.finished_at IS NULL AND `+ready+ofAccount+` AND 1 + u.background::integer <= $3
			ORDER BY u.served_at, u.id LIMIT 1), 0)`, account.Host, account.CredentialKey, int(lowest))
}

// Pace is how gently a repository is being read.
type Pace struct {
	PageSize int // negative for the provider's largest
	Ceiling  Ceiling
	Failures int           // steps that have failed in a row
	Wait     time.Duration // until the next may be tried
}

// Pace returns a repository's pace.
func (s *Schedule) Pace(ctx context.Context, repo store.RepoID) (Pace, error) {
	var p Pace
	err := s.db.QueryRow(ctx, `SELECT page_limit, coalesce(page_size, -1), failures, greatest(not_before, now()) - now() FROM lt_syncs WHERE repo_id = $1`, repo).
		Scan(&p.Ceiling, &p.PageSize, &p.Failures, &p.Wait)
	return p, err
}

// SetPace stores a repository's pace after a step, and the step's error if it had one.
// The error stays on show until a step goes well, and then gives way to the latest run's, if
// that has one: marked targets may be readable while the listing is not.
func (s *Schedule) SetPace(ctx context.Context, repo store.RepoID, p Pace, stepErr string) error {
	_, err := s.db.Exec(ctx, `
		UPDATE lt_syncs SET page_size = nullif($2, -1), page_limit = $6, failures = $3, not_before = now() + $4::interval,
			unseen_since = CASE WHEN $3 > 0 THEN unseen_since END,
			(last_error, last_error_at) = (
				SELECT error, CASE WHEN $5 <> '' THEN now() WHEN error IS NOT NULL THEN last_error_at END
				FROM (SELECT CASE WHEN $5 <> '' THEN $5 WHEN $3 > 0 OR failures = 0 THEN last_error
					ELSE (SELECT nullif(error, '') FROM lt_runs WHERE repo_id = $1 ORDER BY id DESC LIMIT 1) END) e(error))
		WHERE repo_id = $1`, repo, p.PageSize, p.Failures, p.Wait, stepErr, p.Ceiling)
	return err
}

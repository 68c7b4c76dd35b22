package schedule

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/provider"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// Grantors stands for all the owners that have given a credential access.
const Grantors = ""

// archivedInterval is the time between the reads of an archived repository, which nobody can change.
const archivedInterval = `interval '7 days'`

// SetFollowed records an operator's decision about an owner, and reports whether that had been to untrack it.
func (s *Schedule) SetFollowed(ctx context.Context, host, owner string, followed bool, listIn time.Duration) (wasUntracked bool, err error) {
	return pg.One[bool](ctx, s.db, `
		WITH old AS (SELECT followed FROM lt_owners WHERE (host, name) = ($1, lower($2))),
		new AS (
			INSERT INTO lt_owners (host, name, followed, next_list_at) VALUES ($1, lower($2), $3, now() + $4::interval)
			ON CONFLICT (host, name) DO UPDATE SET followed = $3, next_list_at = EXCLUDED.next_list_at)
		SELECT EXISTS (SELECT FROM old WHERE NOT followed)`, host, owner, followed, listIn)
}

// Untrack stops following repositories, and unless it is empty their owner and its subgroups.
func (s *Schedule) Untrack(ctx context.Context, owner string, repos []store.Repo) error {
	if _, err := s.db.Exec(ctx, `
		WITH subgroups AS (UPDATE lt_owners SET followed = false WHERE $2 <> '' AND starts_with(name, lower($2) || '/'))
		INSERT INTO lt_owners (host, name, followed) SELECT DISTINCT host, lower($2), false FROM lt_repos WHERE $2 <> '' AND id = ANY($1::integer[])
		ON CONFLICT (host, name) DO UPDATE SET followed = false`, repoIDs(repos), owner); err != nil {
		return err
	}
	for _, repo := range repos {
		if err := s.store.SetTracking(ctx, repo.ID, store.Dropped); err != nil {
			return err
		}
	}
	return nil
}

func repoIDs(repos []store.Repo) []store.RepoID {
	return pg.Column(repos, func(r *store.Repo) store.RepoID { return r.ID })
}

// UntrackedOwners returns, in lower case, the owners on a host that an operator has untracked.
func (s *Schedule) UntrackedOwners(ctx context.Context, host string) ([]string, error) {
	return pg.List(ctx, s.db, pgx.RowTo[string], `SELECT name FROM lt_owners WHERE host = $1 AND NOT followed`, host)
}

// TakeDueOwners returns the followed owners that are due to be listed within so long, and puts their next listing off.
func (s *Schedule) TakeDueOwners(ctx context.Context, host string, within, interval time.Duration) ([]string, error) {
	return pg.List(ctx, s.db, pgx.RowTo[string], `
		UPDATE lt_owners SET next_list_at = now() + $3::interval
		WHERE host = $1 AND followed AND (next_list_at <= now() + $2::interval OR next_list_at > now() + $3::interval) RETURNING name`, host, within, interval)
}

// NoteListed records which of a host's repositories are archived, and returns those that are stored.
func (s *Schedule) NoteListed(ctx context.Context, host string, listed []provider.ListedRepo) ([]store.Repo, error) {
	return pg.List(ctx, s.db, func(row pgx.CollectableRow) (r store.Repo, err error) { err = row.Scan(r.Fields()...); return r, err }, `
		WITH listed AS (
			SELECT r.id, n.archived FROM unnest($2::bigint[], $3::boolean[]) n(provider_id, archived)
			JOIN lt_repos r ON r.host = $1 AND r.provider_id = n.provider_id),
		changed AS (UPDATE lt_syncs y SET archived = l.archived, next_read_at = now() FROM listed l WHERE y.repo_id = l.id AND y.archived <> l.archived)
		SELECT `+store.RepoColumns+` FROM lt_repos r WHERE id IN (SELECT id FROM listed) ORDER BY lower(full_name)`, host,
		pg.Column(listed, func(r *provider.ListedRepo) int64 { return r.ID }), pg.Column(listed, func(r *provider.ListedRepo) bool { return r.Archived }))
}

// AtRest returns those of some repositories that are archived, read, and not yet due again.
func (s *Schedule) AtRest(ctx context.Context, repos []store.Repo) ([]store.RepoID, error) {
	return pg.List(ctx, s.db, pgx.RowTo[store.RepoID], `
		SELECT repo_id FROM lt_syncs WHERE repo_id = ANY($1::integer[]) AND archived AND last_read_at + `+archivedInterval+` > now()`, repoIDs(repos))
}

// OpenRun is an unfinished run, and the credential that it needs.
type OpenRun struct {
	ID            int64
	Repo          store.RepoID
	CredentialKey timeline.CredentialKey
}

// OpenRuns returns the unfinished runs of a host's tracked repositories, by name.
func (s *Schedule) OpenRuns(ctx context.Context, host string) ([]OpenRun, error) {
	return pg.List(ctx, s.db, pgx.RowToStructByPos[OpenRun], `
		SELECT u.id, r.id, r.installation FROM lt_runs u JOIN lt_repos r ON r.id = u.repo_id
		WHERE u.finished_at IS NULL AND r.host = $1 AND r.tracking = 'tracked' ORDER BY lower(r.full_name), u.id`, host)
}

// RunOf is a run with its repository.
type RunOf struct {
	Run  Run
	Repo store.Repo
}

// Glanceable returns some of an account's runs that one shared request could begin.
func (s *Schedule) Glanceable(ctx context.Context, account provider.Account, limit int) ([]RunOf, error) {
	return pg.List(ctx, s.db, func(row pgx.CollectableRow) (r RunOf, err error) {
		err = row.Scan(append(r.Run.Fields(), r.Repo.Fields()...)...)
		return r, err
	}, `
		SELECT `+RunColumns+`, `+store.RepoColumns+` FROM lt_runs u JOIN lt_repos r ON r.id = u.repo_id JOIN lt_syncs y ON y.repo_id = r.id
		WHERE u.finished_at IS NULL AND u.kind = 'incremental' AND u.phase = 'queued' AND NOT u.reread AND NOT u.alone
		  AND `+ready+ofAccount+` AND y.failures = 0 AND r.provider_id IS NOT NULL LIMIT $3`, account.Host, account.CredentialKey, limit)
}

// LeaveAlone keeps runs out of shared requests.
func (s *Schedule) LeaveAlone(ctx context.Context, runs []int64) error {
	_, err := s.db.Exec(ctx, `UPDATE lt_runs SET alone = true WHERE id = ANY($1)`, runs)
	return err
}

package schedule

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/provider"
	"labeltrail/internal/slicex"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// Grantors stands for all the owners that have given a credential access.
var Grantors = timeline.Account{}

// archivedInterval is the time between the reads of an archived repository, which nobody can change.
const archivedInterval = `interval '7 days'`

// ownerName is the name now of a row o of lt_owners, which has an id or else a name.
var ownerName = `coalesce(` + store.OwnerName(`o.host`, `o.owner_id`) + `, o.name)`

// SetFollowed records an operator's decision about an owner, and reports whether that had been to untrack it.
func (s *Schedule) SetFollowed(ctx context.Context, host string, owner timeline.Account, followed bool, listIn time.Duration) (wasUntracked bool, err error) {
	return pg.One[bool](ctx, s.db, `
		WITH old AS (SELECT followed FROM lt_owners WHERE host = $1 AND (owner_id, name) IN (($2, ''), (0, lower($3)))),
		by_name AS (DELETE FROM lt_owners WHERE $2::bigint <> 0 AND (host, owner_id, name) = ($1, 0, lower($3))),
		new AS (
			INSERT INTO lt_owners (host, owner_id, name, followed, next_list_at)
			VALUES ($1, $2, CASE WHEN $2 = 0 THEN lower($3) ELSE '' END, $4, now() + $5::interval)
			ON CONFLICT (host, owner_id, name) DO UPDATE SET followed = $4, listing_failed = false, next_list_at = EXCLUDED.next_list_at)
		SELECT EXISTS (SELECT FROM old WHERE NOT followed)`, host, owner.ID, owner.Name, followed, listIn)
}

// IdentifyOwner gives its id to an owner that is stored by name.
func (s *Schedule) IdentifyOwner(ctx context.Context, host string, owner timeline.Account) error {
	_, err := s.db.Exec(ctx, `
		WITH by_name AS (DELETE FROM lt_owners WHERE (host, owner_id, name) = ($1, 0, lower($3)) RETURNING *)
		INSERT INTO lt_owners (host, owner_id, name, followed, next_list_at) SELECT host, $2, '', followed, next_list_at FROM by_name
		ON CONFLICT DO NOTHING`, host, owner.ID, owner.Name)
	return err
}

// Untrack stops following repositories, and unless it is empty their owner and its subgroups.
func (s *Schedule) Untrack(ctx context.Context, owner string, repos []store.Repo) error {
	if owner != "" {
		if err := s.untrackOwner(ctx, repos[0].Host, owner); err != nil {
			return err
		}
	}
	for _, repo := range repos {
		if err := s.store.SetTracking(ctx, repo.ID, store.Dropped); err != nil {
			return err
		}
	}
	_, err := s.db.Exec(ctx, `
		UPDATE lt_runs SET phase = 'failed', step = step + 1, finished_at = now(), error = 'the repository was untracked'
		WHERE repo_id = ANY($1::integer[]) AND finished_at IS NULL`, repoIDs(repos))
	return err
}

func (s *Schedule) untrackOwner(ctx context.Context, host, name string) error {
	owner, err := s.store.Owner(ctx, name)
	if err != nil {
		return err
	}
	if _, err := s.db.Exec(ctx, `UPDATE lt_owners o SET followed = false WHERE starts_with(lower(`+ownerName+`), lower($1) || '/')`, owner.Name); err != nil {
		return err
	}
	_, err = s.SetFollowed(ctx, host, owner, false, 0)
	return err
}

func repoIDs(repos []store.Repo) []store.RepoID {
	return slicex.Map(repos, func(r *store.Repo) store.RepoID { return r.ID })
}

// UntrackedOwners returns the owners on a host that an operator has untracked.
func (s *Schedule) UntrackedOwners(ctx context.Context, host string) ([]timeline.Account, error) {
	return pg.List(ctx, s.db, pgx.RowToStructByPos[timeline.Account], `SELECT owner_id, `+ownerName+` FROM lt_owners o WHERE host = $1 AND NOT followed`, host)
}

// TakeDueOwners returns the followed owners that are due to be listed within so long, and puts their next listing off.
func (s *Schedule) TakeDueOwners(ctx context.Context, host string, within, interval time.Duration) ([]timeline.Account, error) {
	return pg.List(ctx, s.db, pgx.RowToStructByPos[timeline.Account], `
		UPDATE lt_owners o SET next_list_at = now() + $3::interval
		WHERE host = $1 AND followed AND (next_list_at <= now() + $2::interval OR next_list_at > now() + $3::interval)
		RETURNING owner_id, `+ownerName, host, within, interval)
}

// NoteListed records which of a host's repositories are archived, and returns those that are stored.
func (s *Schedule) NoteListed(ctx context.Context, host string, listed []provider.ListedRepo) ([]store.Repo, error) {
	return pg.List(ctx, s.db, func(row pgx.CollectableRow) (r store.Repo, err error) { err = row.Scan(r.Fields()...); return r, err }, `
		WITH listed AS (
			SELECT r.id, n.archived FROM unnest($2::bigint[], $3::boolean[]) n(provider_id, archived)
			JOIN lt_repos r ON r.host = $1 AND r.provider_id = n.provider_id),
		changed AS (UPDATE lt_syncs y SET archived = l.archived, archived_since = now(), next_read_at = now() FROM listed l WHERE y.repo_id = l.id AND y.archived <> l.archived)
		SELECT `+store.RepoColumns+` FROM lt_repos r WHERE id IN (SELECT id FROM listed) ORDER BY lower(full_name)`, host,
		slicex.Map(listed, func(r *provider.ListedRepo) int64 { return r.ID }), slicex.Map(listed, func(r *provider.ListedRepo) bool { return r.Archived }))
}

// AtRest returns those of some repositories that are archived, read, and not yet due again.
func (s *Schedule) AtRest(ctx context.Context, repos []store.Repo) ([]store.RepoID, error) {
	return pg.List(ctx, s.db, pgx.RowTo[store.RepoID], `
		SELECT repo_id FROM lt_syncs WHERE repo_id = ANY($1::integer[]) AND archived AND last_read_at > greatest(archived_since, now() - `+archivedInterval+`)`, repoIDs(repos))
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

// BatchableRuns returns some of an account's runs that one shared request could begin.
func (s *Schedule) BatchableRuns(ctx context.Context, account provider.Account, limit int) ([]RunOf, error) {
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

package query

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/backfill/schedule"
	"labeltrail/internal/pg"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// Status is the health of the sync.
type Status struct {
	Repos       []RepoStatus           `json:"repos"`
	Accounts    []AccountStatus        `json:"credentials"`
	Leases      []schedule.LeaseStatus `json:"leases" doc:"The credentials that are in use just now."`
	Waits       []LockWait             `json:"waits" doc:"Work that another session of PostgreSQL holds up just now."`
	WaitingRows []WaitingRows          `json:"waiting_rows" doc:"Another writer's rows that are not yet taken in."`
}

// RepoStatus is the health of one repository's sync.
type RepoStatus struct {
	FullName      string            `json:"repo_full_name"`
	Platform      timeline.Platform `json:"platform" enum:"github,gitlab"`
	Private       bool              `json:"private"`
	Tracking      store.Tracking    `json:"tracking" enum:"tracked,released,untracked"`
	LastReadAt    *time.Time        `json:"last_read_at" doc:"When a read last ended well."`
	LastFullAt    *time.Time        `json:"last_full_read_at"`
	LastError     *string           `json:"last_error" doc:"Cleared when a read ends well."`
	LastErrorAt   *time.Time        `json:"last_error_at"`
	Provisional   int64             `json:"provisional_rows"`
	Unconfirmed   int64             `json:"unconfirmed_rows"`
	Marked        int64             `json:"marked_targets" doc:"Targets waiting to be read."`
	PointsLeft    *int              `json:"points_left" doc:"Of the credential that last read it."`
	Jobs          []schedule.Run    `json:"jobs" doc:"Its unfinished reads."`
	Unread        []string          `json:"unread" doc:"What the provider will not show: up to 20 targets, and the gaps in its lists. They are tried again."`
	RolesKnown    bool              `json:"roles_known" doc:"Its people have been listed. Until then actor_role is null."`
	RolesListedAt *time.Time        `json:"roles_listed_at"`
	RolesError    *string           `json:"roles_error" doc:"Why its roles are unknown or old. Cleared when a listing succeeds."`
	RolesGap      *string           `json:"roles_gap" doc:"Whose roles the last listing left unknown, and why."`
	ReadThrough   *time.Time        `json:"read_through" doc:"All of it has been read up to this time."`
	Trouble       Trouble           `json:"trouble,omitempty" enum:"untracked,failing,unread,partial,overdue" doc:"Why answers about it warn."`
	ID            store.RepoID      `json:"-"`
}

// AccountStatus is a credential's rate limit, as the provider last told it.
type AccountStatus struct {
	Host      string     `json:"host"`
	Name      string     `json:"name"`
	Left      int        `json:"points_left"`
	Limit     int        `json:"points_limit"`
	ResetAt   *time.Time `json:"reset_at"`
	WaitUntil *time.Time `json:"wait_until" doc:"Set while the provider has told us to wait."`
}

const pointsLeft = `CASE WHEN a.reset_at > now() THEN a.points_left ELSE a.points_limit END`

// Status reports on one repository, or on all if only is zero.
func (a *Answers) Status(ctx context.Context, only store.RepoID) (Status, error) {
	status := Status{Repos: []RepoStatus{}, Accounts: []AccountStatus{}}
	index := map[store.RepoID]int{}
	b := &pgx.Batch{}
	var r RepoStatus
	pg.Each(b, `
		SELECT r.id, r.full_name, r.platform, r.private, r.tracking, y.last_read_at, y.last_full_at, y.last_error, y.last_error_at,
		       r.roles_listed_at IS NOT NULL, r.roles_listed_at, y.roles_error, y.roles_gap, `+schedule.UnreadParts+`,
		       (SELECT count(*) FROM label_events e WHERE e.repo_id = r.id AND e.state = 'provisional'),
		       (SELECT count(*) FROM label_events e WHERE e.repo_id = r.id AND e.state = 'unconfirmed'),
		       (SELECT count(*) FROM lt_targets t WHERE t.repo_id = r.id AND t.read_due_at IS NOT NULL),
		       (SELECT `+pointsLeft+` FROM lt_accounts a
		        WHERE a.host = r.host AND a.installation IN (r.installation, -1) AND a.points_limit > 0 ORDER BY a.used_at DESC LIMIT 1),
		       c.read_through, `+troubleOf("$2")+`
		FROM lt_repos r JOIN lt_syncs y ON y.repo_id = r.id JOIN label_coverage c ON c.repo_id = r.id
		WHERE $1 IN (r.id, 0) ORDER BY lower(r.full_name)`, []any{only, a.overdueAfter()},
		[]any{&r.ID, &r.FullName, &r.Platform, &r.Private, &r.Tracking, &r.LastReadAt, &r.LastFullAt, &r.LastError, &r.LastErrorAt,
			&r.RolesKnown, &r.RolesListedAt, &r.RolesError, &r.RolesGap, &r.Unread, &r.Provisional, &r.Unconfirmed, &r.Marked, &r.PointsLeft, &r.ReadThrough, &r.Trouble},
		func() {
			index[r.ID], r.Jobs = len(status.Repos), []schedule.Run{}
			status.Repos = append(status.Repos, r)
		})
	var run schedule.Run
	pg.Each(b, `SELECT `+schedule.RunColumns+` FROM lt_runs u WHERE finished_at IS NULL AND $1 IN (repo_id, 0) ORDER BY id`, []any{only}, run.Fields(), func() {
		if i, ok := index[run.Repo]; ok {
			status.Repos[i].Jobs = append(status.Repos[i].Jobs, run)
		}
		run = schedule.Run{}
	})
	var c AccountStatus
	pg.Each(b, `
		SELECT host, `+schedule.CredentialName+`, `+pointsLeft+`, points_limit,
		       CASE WHEN reset_at > now() THEN reset_at END, CASE WHEN not_before > now() THEN not_before END
		FROM lt_accounts a WHERE used_at > now() - interval '1 day' AND (points_limit > 0 OR not_before > now()) ORDER BY 1, 2`, nil,
		[]any{&c.Host, &c.Name, &c.Left, &c.Limit, &c.ResetAt, &c.WaitUntil},
		func() { status.Accounts = append(status.Accounts, c) })
	schedule.QueueLeases(b, &status.Leases)
	queueWaits(b, only, &status.Waits)
	b.Queue(waitingRowsSQL, only).Query(func(rows pgx.Rows) (err error) {
		status.WaitingRows, err = pgx.CollectRows(rows, pgx.RowToStructByPos[WaitingRows])
		return err
	})
	if err := a.sendUnlessLocked(ctx, b); err != nil {
		return Status{}, fmt.Errorf("read status: %w", err)
	}
	return status, nil
}

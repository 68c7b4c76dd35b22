package query

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// WaitingRows is the rows that another writer has filed under one name, and that are not yet taken in.
type WaitingRows struct {
	Repo    string        `json:"repo_full_name"`
	Rows    int64         `json:"rows"`
	TakenIn bool          `json:"taken_in" doc:"serve and backfill take them in. If not, they wait for a dedup."`
	FirstID int64         `json:"first_id" doc:"The least of their ids in label_events."`
	RepoID  *store.RepoID `json:"-"`
}

// Remedy says what gets them taken in.
func (w WaitingRows) Remedy() string {
	if w.TakenIn {
		return "start `labeltrail serve` or run `labeltrail backfill`, and mend or delete any that `labeltrail dedup` does not understand"
	}
	return "run `labeltrail dedup`"
}

// waitingRowsSQL is for repository $1, or for all. It leaves out rows that name no target, which no answer could use.
const waitingRowsSQL = `
	SELECT w.name, e.count, lt_is_taken_in(w.name), e.min, w.repo_id FROM lt_waiting_repos w,
	LATERAL (SELECT count(*), min(id) FROM label_events WHERE target_id IS NULL AND repo_full_name = w.name AND target_number > 0) e
	WHERE e.count > 0 AND $1 IN (w.repo_id, 0) ORDER BY w.name`

// WaitingRows returns the rows that wait, by name.
func (a *Answers) WaitingRows(ctx context.Context) ([]WaitingRows, error) {
	return pg.List(ctx, a.db, pgx.RowToStructByPos[WaitingRows], waitingRowsSQL, 0)
}

const rowsWait = "another writer's rows wait to be taken in for "

// warnOfWaitingRows warns if any waits in the scope, from before the end of the question.
func (q *question) warnOfWaitingRows(ctx context.Context, end time.Time) error {
	// Most stores have none, and a statement with no parameter is planned only once.
	if some, err := pg.One[bool](ctx, q.tx, `SELECT EXISTS (SELECT FROM lt_waiting_repos)`); err != nil || !some {
		return err
	}
	// With OFFSET 0 it stops at the first row of a name. As a join it would read them all, for every answer.
	names, err := pg.List(ctx, q.tx, pgx.RowTo[string], `
		SELECT name FROM lt_waiting_repos w WHERE (repo_id = ANY ($1::integer[]) OR name = ANY ($2::text[])) AND EXISTS (
			SELECT FROM label_events WHERE target_id IS NULL AND repo_full_name = w.name AND target_number BETWEEN $3 AND $4 AND ("timestamp" > $5) IS NOT TRUE
			OFFSET 0)`,
		idsOf(q.repos), namesOf(q.repos), max(q.scope.Target.Number, 1), cmp.Or(q.scope.Target.Number, timeline.MaxNumber), pg.OrNull(end))
	if len(names) > 0 {
		q.Warn(rowsWait + someOf(names) + ", and this answer leaves them out: see `labeltrail status`")
	}
	return err
}

// includeWaitingRows is for the answers in which they count at once.
func (q *question) includeWaitingRows() {
	q.Warnings = slices.DeleteFunc(q.Warnings, func(warning string) bool { return strings.HasPrefix(warning, rowsWait) })
}

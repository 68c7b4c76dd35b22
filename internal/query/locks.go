package query

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// LockWait is some of labeltrail's work that another session of PostgreSQL holds up.
type LockWait struct {
	Kind      string     `json:"kind" enum:"names,repository,row,table,schema,dedup,rename,feed"`
	Repo      *string    `json:"repo_full_name" doc:"Set if the work is one repository's."`
	HolderPID *int       `json:"holder_pid" doc:"The PostgreSQL process that holds it up."`
	Holder    *string    `json:"holder" doc:"That process's application_name."`
	Since     *time.Time `json:"since" doc:"When the holder's transaction began, if this role may see that; for a rename, when it was first held up."`
}

var waitTexts = map[string]string{
	"names":      "New labels, repositories and renames wait",
	"repository": "Changes to names and targets wait",
	"row":        "A write waits for a locked row",
	"table":      "Queries wait for a locked table",
	"schema":     "A start or a write waits for a migration",
	"dedup":      "A dedup waits for another",
	"rename":     "A new name has not reached some locked rows of label_events",
	"feed":       "The feed waits for an open transaction",
}

func (w LockWait) String() string {
	text := waitTexts[w.Kind]
	if w.Repo != nil {
		text += " in " + *w.Repo
	}
	if w.HolderPID != nil {
		text += fmt.Sprintf(": held by PostgreSQL process %d", *w.HolderPID)
	}
	if w.Holder != nil {
		text += " (" + *w.Holder + ")"
	}
	if w.Since != nil {
		text += " since " + w.Since.UTC().Format(time.DateTime) + " UTC"
	}
	return text
}

// waitsSQL lists the waits of repository $1, or of all. A bounded wait is begun again at
// once, so it is the age of the holder's transaction that tells it from a passing one.
// The repository is the one whose lock the waiting session holds or wants.
var waitsSQL = fmt.Sprintf(`
	WITH locks AS MATERIALIZED (SELECT * FROM pg_locks),
	waits (kind, repo_id, holder, since) AS (
		SELECT CASE WHEN l.locktype = 'relation' THEN 'table' WHEN l.locktype <> 'advisory' THEN 'row'
		            WHEN l.classid = %[1]d THEN 'names' WHEN l.classid = %[2]d THEN 'repository'
		            WHEN (l.classid, l.objid) = (%[3]d, %[4]d) THEN 'dedup' WHEN l.classid = %[3]d THEN 'schema' END,
		       (SELECT objid::integer FROM locks WHERE (pid, locktype, classid) = (l.pid, 'advisory', %[2]d) ORDER BY granted LIMIT 1),
		       h.pid, h.xact_start
		FROM locks l JOIN pg_stat_activity a ON a.pid = l.pid
		JOIN pg_stat_activity h ON h.pid = ANY(pg_blocking_pids(l.pid))
		WHERE NOT l.granted AND a.datname = current_database() AND (starts_with(a.application_name, 'labeltrail') OR a.application_name = current_setting('application_name'))
		  AND coalesce(h.xact_start < now() - interval '1 second', true)
		UNION
		SELECT 'rename', r.id, (SELECT min(h.pid) FROM label_events e JOIN pg_stat_activity h ON h.backend_xid = e.xmax WHERE e.target_id = r.relabel_from), r.relabel_held_since
		FROM lt_repos r WHERE r.relabel_from IS NOT NULL AND r.relabel_held_since IS NOT NULL
		UNION
		SELECT 'feed', NULL, pid, xact_start FROM pg_stat_activity WHERE backend_xid IS NOT NULL AND xact_start < now() - interval '1 minute')
	SELECT kind, r.full_name, holder, nullif(h.application_name, ''), since
	FROM waits LEFT JOIN lt_repos r ON r.id = repo_id LEFT JOIN pg_stat_activity h ON h.pid = holder
	WHERE kind IS NOT NULL AND (repo_id IS NULL OR $1 IN (repo_id, 0)) ORDER BY since, kind, r.full_name`,
	pg.LockNames, pg.LockRepo, pg.LockSchema, pg.Importing)

func queueWaits(b *pgx.Batch, only store.RepoID, waits *[]LockWait) {
	b.Queue(waitsSQL, only).Query(func(rows pgx.Rows) (err error) {
		*waits, err = pgx.CollectRows(rows, pgx.RowToStructByPos[LockWait])
		return err
	})
}

// sendUnlessLocked sends a batch. If a table is locked even against reading, it names the
// holder instead of joining those that wait for it.
func (a *Answers) sendUnlessLocked(ctx context.Context, b *pgx.Batch) error {
	err := pgx.BeginTxFunc(ctx, a.db, pgx.TxOptions{BeginQuery: `BEGIN; SET LOCAL lock_timeout = '2s'`},
		func(tx pgx.Tx) error { return tx.SendBatch(ctx, b).Close() })
	if !pg.Contended(err) {
		return err
	}
	holders, err := pg.List(ctx, a.db, pgx.RowToStructByPos[LockWait], `
		SELECT DISTINCT 'table', NULL, h.pid, nullif(h.application_name, ''), h.xact_start FROM pg_locks l JOIN pg_stat_activity h ON (h.pid, h.datid) = (l.pid, l.database)
		WHERE l.locktype = 'relation' AND l.mode = 'AccessExclusiveLock' AND h.datname = current_database()`)
	if err != nil {
		return err
	}
	texts := []string{"a table is locked"}
	for _, h := range holders {
		texts = append(texts, h.String())
	}
	return timeline.Errorf(timeline.ErrUnavailable, "%s", strings.Join(texts, ". "))
}

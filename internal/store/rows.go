package store

import (
	"context"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/reconcile"
	"labeltrail/internal/slicex"
	"labeltrail/internal/timeline"
)

func queueLoadRows(b *pgx.Batch, ids []TargetID, fn func(TargetID, timeline.Row)) {
	var id TargetID
	var r timeline.Row
	var actor string
	pg.Each(b, `
		SELECT target_id, id, label_id, label_name, seen_name, action, actor_github_id, actor_login, "timestamp", seq,
		       state, event_id, github_node_id, sighting_id
		FROM label_events WHERE target_id = ANY($1)`, []any{ids},
		[]any{
			&id, &r.ID, pg.NullInt((*int64)(&r.Label)), &r.LabelName, pg.NullText(&r.SeenName), (*string)(&r.Action), pg.NullText(&actor),
			pg.NullText(&r.Actor.Login), &r.At, &r.Seq, (*string)(&r.State), pg.NullInt(&r.EventID), pg.NullText(&r.NodeID), pg.NullInt(&r.SightingID),
		},
		func() {
			r.Actor.ID = actorID(actor)
			fn(id, r)
		})
}

// actorID reads actor_github_id. Text that is no number gets an id that no account has.
func actorID(text string) int64 {
	if text == "" {
		return 0
	}
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return timeline.StandInID(text)
	}
	return id
}

// newRows names the arrays that queueRows passes, beside each row's repository.
var newRows = pg.Arrays(`target_id bigint, id bigint, label_id bigint, label_name text, seen_name text, action text,
	actor_id bigint, actor_login text, at timestamptz, seq bigint, state text, event_id bigint, node_id text,
	sighting_id bigint, repo_full_name text, platform text`)

var insertRows = `
	INSERT INTO label_events (id, repo_full_name, platform, repo_id, target_id, target_number, target_type, label_id, label_name,
		seen_name, action, actor_github_id, actor_login, "timestamp", seq, state, event_id, github_node_id, sighting_id, natural_key)
	OVERRIDING SYSTEM VALUE
	SELECT id, repo_full_name, platform, lt_target_repo(target_id), target_id, lt_target_number(target_id),
		lt_target_type(target_id), label_id, label_name, nullif(seen_name, ''), action,
		nullif(actor_id, 0), nullif(actor_login, ''), at, seq, state, nullif(event_id, 0), nullif(node_id, ''), nullif(sighting_id, 0), false
	FROM ` + newRows

// A row that is taken in leaves the natural key, or the mirror's next insert of it could wait for a merge.
var updateRows = `
	UPDATE label_events e SET
		target_id = n.target_id, repo_id = lt_target_repo(n.target_id), repo_full_name = n.repo_full_name,
		label_id = n.label_id, label_name = n.label_name, seen_name = nullif(n.seen_name, ''), action = n.action,
		actor_github_id = nullif(n.actor_id, 0), actor_login = nullif(n.actor_login, ''), "timestamp" = n.at, seq = n.seq,
		state = n.state, event_id = nullif(n.event_id, 0), github_node_id = nullif(n.node_id, ''), sighting_id = nullif(n.sighting_id, 0),
		natural_key = false, written_as = NULL
	FROM ` + newRows + `
	WHERE e.id = n.id`

func (m *merge) queueRows(sql string, rows []owned[timeline.Row]) {
	if len(rows) == 0 {
		return
	}
	type R = timeline.Row
	m.batch.Queue(sql,
		targetsOf(rows),
		field(rows, func(r *R) int64 { return r.ID }),
		field(rows, func(r *R) int64 { return int64(r.Label) }),
		field(rows, func(r *R) string { return r.LabelName }),
		field(rows, func(r *R) string { return r.SeenName }),
		field(rows, func(r *R) string { return string(r.Action) }),
		field(rows, func(r *R) int64 { return r.Actor.ID }),
		field(rows, func(r *R) string { return r.Actor.Login }),
		field(rows, func(r *R) time.Time { return r.At }),
		field(rows, func(r *R) int64 { return r.Seq }),
		field(rows, func(r *R) string { return string(r.State) }),
		field(rows, func(r *R) int64 { return r.EventID }),
		field(rows, func(r *R) string { return r.NodeID }),
		field(rows, func(r *R) int64 { return r.SightingID }),
		slicex.Map(rows, func(r *owned[R]) string { return m.repos[repoOfTarget(r.target)].FullName }),
		slicex.Map(rows, func(r *owned[R]) string { return string(m.repos[repoOfTarget(r.target)].Platform) }))
}

func queueRemoveRows(b *pgx.Batch, removals []owned[reconcile.Removal]) {
	if len(removals) == 0 {
		return
	}
	b.Queue(`
		WITH gone AS (
			DELETE FROM label_events e USING unnest($1::bigint[], $2::bigint[], $3::bigint[]) n(target_id, id, merged_into)
			WHERE e.id = n.id RETURNING n.*, e.repo_full_name)
		INSERT INTO lt_removed_rows (id, merged_into, repo_id, target_id, repo_full_name)
		SELECT id, nullif(merged_into, 0), lt_target_repo(target_id), target_id, repo_full_name FROM gone
		ON CONFLICT (id) DO UPDATE SET changed_xid = EXCLUDED.changed_xid, merged_into = EXCLUDED.merged_into,
			repo_id = EXCLUDED.repo_id, target_id = EXCLUDED.target_id, repo_full_name = EXCLUDED.repo_full_name`,
		targetsOf(removals),
		field(removals, func(r *reconcile.Removal) int64 { return r.Row.ID }),
		field(removals, func(r *reconcile.Removal) int64 { return r.Into }))
}

const drawRowIDs = `SELECT lt_next_row_id() FROM generate_series(1, $1::integer)`

// queueDrawRowIDs draws ids for the rows that a merge expects to make, which spares it a round trip.
func (m *merge) queueDrawRowIDs(n int) {
	var id int64
	pg.Each(m.batch, drawRowIDs, []any{n}, []any{&id}, func() { m.rowIDs = append(m.rowIDs, id) })
}

// needRowIDs makes sure that the merge has n ids for new rows. It sends nothing that is queued.
func (m *merge) needRowIDs(ctx context.Context, n int) error {
	if n <= len(m.rowIDs) {
		return nil
	}
	more, err := pg.List(ctx, m.conn, pgx.RowTo[int64], drawRowIDs, n-len(m.rowIDs))
	m.rowIDs = append(m.rowIDs, more...)
	return err
}

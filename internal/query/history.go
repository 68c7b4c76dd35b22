package query

import (
	"context"
	"math"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/slicex"
	"labeltrail/internal/store"
	"labeltrail/internal/timeline"
)

// HistoryRow is a row of the view label_history.
type HistoryRow struct {
	ID            int64             `json:"id"`
	LabelName     string            `json:"label_name" doc:"The label's name now."`
	Action        timeline.Action   `json:"action" doc:"labeled or unlabeled."`
	ActorID       *string           `json:"actor_github_id"`
	ActorLogin    *string           `json:"actor_login"`
	Timestamp     time.Time         `json:"timestamp"`
	State         timeline.State    `json:"state" enum:"provisional,confirmed,unconfirmed"`
	NodeID        *string           `json:"github_node_id"`
	Platform      timeline.Platform `json:"platform"`
	TargetType    string            `json:"target_type"`
	TargetNumber  *int              `json:"target_number"`
	TargetGone    *string           `json:"target_gone" doc:"Set once the target has left the repository."`
	LabelID       *int64            `json:"label_id"`
	LabelNameThen string            `json:"label_name_then" doc:"The earliest name known for the label since the action."`
	LabelDeleted  bool              `json:"label_deleted"`
	Color         string            `json:"color"`
	Standing
	Repo     string          `json:"repo_full_name"`
	Seq      int64           `json:"seq,string" doc:"A 64-bit integer that orders the rows and target_events of one timestamp."`
	RepoID   *store.RepoID   `json:"-"`
	TargetID *store.TargetID `json:"-"`
}

// historyColumns, of label_history h, fill a HistoryRow.
const historyColumns = `h.id, h.label_name, h.action, h.actor_github_id, h.actor_login, h."timestamp", h.state, h.github_node_id, h.platform,
	h.target_type, h.target_number, h.target_gone, CASE WHEN h.label_id > 0 THEN h.label_id END, h.label_name_then, h.label_deleted, h.color,
	` + standingColumns + `, h.repo_full_name, h.seq, h.repo_id, ` + targetID

var historyTies = [2]string{`h.seq`, `h.id`}

// LabelChange is a row of the view label_changes.
type LabelChange struct {
	LabelID    int64     `json:"label_id"`
	Kind       string    `json:"kind" enum:"renamed,deleted,moved"`
	OldName    string    `json:"old_name"`
	NewName    *string   `json:"new_name"`
	ActorID    *string   `json:"actor_github_id" doc:"Null unless its webhook arrived."`
	ActorLogin *string   `json:"actor_login"`
	NoticedAt  time.Time `json:"noticed_at"`
	Repo       string    `json:"repo_full_name"`
	ID         int64     `json:"-"`
}

const labelChangeColumns = `label_id, kind, old_name, new_name, actor_github_id, actor_login, noticed_at, repo_full_name, id`

// TargetEvent is a row of the view label_target_events, or a target's coming or going.
type TargetEvent struct {
	Event      string     `json:"event" doc:"closed, reopened, merged, drafted or ready; moved_in; or how it left: deleted, transferred, converted or missing."`
	ActorID    *string    `json:"actor_github_id"`
	ActorLogin *string    `json:"actor_login"`
	Timestamp  time.Time  `json:"timestamp" doc:"For a target that left, when that was noticed."`
	State      *string    `json:"state" doc:"As for a label action. Null for a coming or going."`
	MovedTo    *string    `json:"moved_to,omitempty"`
	Estimated  bool       `json:"estimated" doc:"Only a later description proves it, so its time is a guess between earliest_at and latest_at."`
	Earliest   *time.Time `json:"earliest_at,omitempty"`
	Latest     *time.Time `json:"latest_at,omitempty"`
	Seq        int64      `json:"seq,string" doc:"As for a row. Where the order is not known, it comes after them."`

	CloseReason    *string `json:"close_reason" doc:"Of an issue's close: completed, not_planned or duplicate."`
	ClosedByRepo   *string `json:"closed_by_repo" doc:"With closed_by_number, the merged pull request behind that close."`
	ClosedByNumber *int    `json:"closed_by_number"`
	On
}

// AfterRows is the Seq of what comes after every row of its instant.
const AfterRows int64 = math.MaxInt64

// HistoryPage is part of a history, oldest first.
type HistoryPage struct {
	List[HistoryRow]
	Total        *int64        `json:"-"` // of the rows in the part that Only names, unless counts are skipped
	LabelChanges []LabelChange `json:"label_changes" doc:"Renames, deletions and moves of the labels on this page."`
	TargetEvents []TargetEvent `json:"target_events" doc:"What else happened in the period to the targets on this page."`
}

func (q *question) history() statement[HistoryRow] {
	q.includeWaitingRows()
	return statement[HistoryRow]{`SELECT ` + historyColumns + ` FROM label_history h`, q.whereActions(), forwards.orderBy(historyTies)}
}

// History returns a page of a scope's rows.
func (a *Answers) History(ctx context.Context, scope Scope, f Filter, page Page) (result HistoryPage, err error) {
	after, err := historyCursor.parsePosition(page.Cursor)
	if err != nil {
		return HistoryPage{}, err
	}
	err = a.ask(ctx, scope, f, func(ctx context.Context, q *question) (err error) {
		if result.Items, err = pageByTime(ctx, q, q.history(), historyTies, forwards, after, page.Limit+1); err != nil {
			return err
		}
		result.cut(page.Limit, func(last HistoryRow) *string {
			return historyCursor.spellPosition(position{last.Timestamp, last.Seq, last.ID})
		})
		if q.Only != "" && !page.SkipCounts {
			if result.Total, err = q.history().count(ctx, q); err != nil {
				return err
			}
		}
		if result.TargetEvents, err = q.targetEvents(ctx, result.Items); err != nil {
			return err
		}
		result.Notes = q.Notes
		result.LabelChanges, err = pg.List(ctx, q.tx, pgx.RowToStructByPos[LabelChange], `
			SELECT `+labelChangeColumns+` FROM label_changes
			WHERE (repo_id, label_id) IN (SELECT * FROM unnest($1::integer[], $2::bigint[])) ORDER BY noticed_at, id`,
			slicex.Map(result.Items, func(r *HistoryRow) *store.RepoID { return r.RepoID }), slicex.Map(result.Items, func(r *HistoryRow) *int64 { return r.LabelID }))
		return err
	})
	return result, err
}

// targetEvents returns the events of some rows' targets. A target that is asked about needs no row.
func (q *question) targetEvents(ctx context.Context, rows []HistoryRow) ([]TargetEvent, error) {
	ids := slicex.Map(rows, func(r *HistoryRow) *store.TargetID { return r.TargetID })
	if q.scope.IsTarget() {
		ids = []*store.TargetID{new(store.TargetIDOf(q.scope.Repo.ID, q.scope.Target))}
	}
	w := newWhere().add(`h."timestamp" IS NOT NULL`, pgx.NamedArgs{"ids": ids, "last": AfterRows, "public": q.scope.PublicOnly}).period(`h."timestamp"`, q.Period)
	return pg.List(ctx, q.tx, pgx.RowToStructByPos[TargetEvent], `
		SELECT event, actor_github_id, actor_login, "timestamp", state, CASE WHEN NOT @public THEN moved_to END,
		       estimated, earliest_at, latest_at, coalesce(history_seq, @last),
		       close_reason, CASE WHEN shown THEN closed_by_repo END, CASE WHEN shown THEN closed_by_number END, `+onColumns+`
		FROM (
			SELECT event, actor_github_id, actor_login, "timestamp", state, NULL AS moved_to, estimated, earliest_at, latest_at, history_seq, seq,
			       close_reason, closed_by_repo, closed_by_number, NOT @public OR closed_by_repo IN (SELECT full_name FROM lt_repos WHERE NOT private) AS shown, `+onColumns+`
			FROM label_target_events h WHERE target_id = ANY (@ids)
			UNION ALL
			SELECT m.event, NULL, NULL, m.at, NULL, m.moved_to, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, false, t.type, t.number, r.full_name
			FROM lt_targets t JOIN lt_repos r ON r.id = t.repo_id
			CROSS JOIN LATERAL (VALUES ('moved_in', t.moved_in_at, NULL), (t.gone, t.gone_at, t.moved_to)) m (event, at, moved_to)
			WHERE t.id = ANY (@ids) AND m.event IS NOT NULL) h`+w.String()+`
		ORDER BY "timestamp", `+targetOrder+`, seq`, w.args)
}

// StreamHistory is History for all pages, with the rows alone.
func (a *Answers) StreamHistory(ctx context.Context, scope Scope, f Filter, emit Emit[Notes, HistoryRow]) error {
	return a.askToStream(ctx, scope, f, func(ctx context.Context, q *question) error {
		return q.history().stream(ctx, q, func(items []HistoryRow) error { return emit(q.Notes, items) })
	})
}

// Latest returns a scope's newest rows, newest first.
func (a *Answers) Latest(ctx context.Context, scope Scope, f Filter, limit int) (rows []HistoryRow, err error) {
	err = a.ask(ctx, scope, f, func(ctx context.Context, q *question) (err error) {
		rows, err = pageByTime(ctx, q, q.history(), historyTies, backwards, nil, limit)
		return err
	})
	return rows, err
}

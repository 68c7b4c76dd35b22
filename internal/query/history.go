package query

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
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
	Repo          string            `json:"repo_full_name"`
	Seq           int64             `json:"-"`
	RepoID        *store.RepoID     `json:"-"`
}

// historyColumns, of label_history h, fill a HistoryRow.
const historyColumns = `h.id, h.label_name, h.action, h.actor_github_id, h.actor_login, h."timestamp", h.state, h.github_node_id, h.platform,
	h.target_type, h.target_number, h.target_gone, CASE WHEN h.label_id > 0 THEN h.label_id END, h.label_name_then, h.label_deleted, h.color,
	h.repo_full_name, h.seq, h.repo_id`

var historyTies = [2]string{`h.seq`, `h.id`}

// LabelChange is a row of the view label_changes.
type LabelChange struct {
	LabelID    int64     `json:"label_id"`
	Kind       string    `json:"kind" enum:"renamed,deleted"`
	OldName    string    `json:"old_name"`
	NewName    *string   `json:"new_name"`
	ActorID    *string   `json:"actor_github_id" doc:"Null unless its webhook arrived."`
	ActorLogin *string   `json:"actor_login"`
	NoticedAt  time.Time `json:"noticed_at"`
	Repo       string    `json:"repo_full_name"`
	ID         int64     `json:"-"`
}

const labelChangeColumns = `label_id, kind, old_name, new_name, actor_github_id, actor_login, noticed_at, repo_full_name, id`

// HistoryPage is part of a history, oldest first.
type HistoryPage struct {
	List[HistoryRow]
	LabelChanges []LabelChange `json:"label_changes" doc:"Renames and deletions of the labels on this page."`
}

func (q *question) history() statement[HistoryRow] {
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
		if len(result.Items) > page.Limit {
			last := result.Items[page.Limit-1]
			result.Items, result.NextCursor = result.Items[:page.Limit], historyCursor.spellPosition(position{last.Timestamp, last.Seq, last.ID})
		}
		result.Notes = q.Notes
		result.LabelChanges, err = pg.List(ctx, q.tx, pgx.RowToStructByPos[LabelChange], `
			SELECT `+labelChangeColumns+` FROM label_changes
			WHERE (repo_id, label_id) IN (SELECT * FROM unnest($1::integer[], $2::bigint[])) ORDER BY noticed_at, id`,
			pg.Column(result.Items, func(r *HistoryRow) *store.RepoID { return r.RepoID }), pg.Column(result.Items, func(r *HistoryRow) *int64 { return r.LabelID }))
		return err
	})
	return result, err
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

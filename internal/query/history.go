package query

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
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
	Seq           int64             `json:"-"`
}

// historyColumns, of label_history h, fill a HistoryRow.
const historyColumns = `h.id, h.label_name, h.action, h.actor_github_id, h.actor_login, h."timestamp", h.state, h.github_node_id, h.platform,
	h.target_type, h.target_number, h.target_gone, CASE WHEN h.label_id > 0 THEN h.label_id END, h.label_name_then, h.label_deleted, h.color, h.seq`

// LabelChange is a row of the view label_changes.
type LabelChange struct {
	LabelID    int64     `json:"label_id"`
	Kind       string    `json:"kind" enum:"renamed,deleted"`
	OldName    string    `json:"old_name"`
	NewName    *string   `json:"new_name"`
	ActorID    *string   `json:"actor_github_id" doc:"Null unless its webhook arrived."`
	ActorLogin *string   `json:"actor_login"`
	NoticedAt  time.Time `json:"noticed_at"`
	ID         int64     `json:"-"`
}

const labelChangeColumns = `label_id, kind, old_name, new_name, actor_github_id, actor_login, noticed_at, id`

// HistoryPage is part of a history, oldest first.
type HistoryPage struct {
	Items        []HistoryRow  `json:"items"`
	NextCursor   *string       `json:"next_cursor" doc:"Null on the last page."`
	LabelChanges []LabelChange `json:"label_changes" doc:"Renames and deletions of the labels on this page."`
}

// History returns a page of a scope's rows.
func (a *Answers) History(ctx context.Context, scope Scope, f Filter, page Page) (HistoryPage, error) {
	after, err := historyCursor.parsePosition(page.Cursor)
	if err != nil {
		return HistoryPage{}, err
	}
	w := newWhere().visible(scope).actions(f)
	if after != nil {
		w.add(`"timestamp" >= @at AND ("timestamp", seq, id) > (@at, @seq, @id)`, pgx.NamedArgs{"at": after.at, "seq": after.seq, "id": after.id})
	}
	var result HistoryPage
	if result.Items, err = a.historyRows(ctx, scope, w, `"timestamp", seq, id`, page.Limit+1); err != nil {
		return HistoryPage{}, err
	}
	if len(result.Items) > page.Limit {
		last := result.Items[page.Limit-1]
		result.Items, result.NextCursor = result.Items[:page.Limit], historyCursor.spellPosition(position{last.Timestamp, last.Seq, last.ID})
	}
	result.LabelChanges, err = pg.List(ctx, a.db, pgx.RowToStructByPos[LabelChange],
		`SELECT `+labelChangeColumns+` FROM label_changes WHERE repo_id = $1 AND label_id = ANY($2) ORDER BY noticed_at, id`,
		scope.Repo.ID, pg.Column(result.Items, func(r *HistoryRow) *int64 { return r.LabelID }))
	if err != nil {
		return HistoryPage{}, fmt.Errorf("read history: %w", err)
	}
	return result, nil
}

// historyRows reads each writer's rows apart, so that ours come in order from an index.
func (a *Answers) historyRows(ctx context.Context, scope Scope, w *where, order string, limit int) ([]HistoryRow, error) {
	const query = `(SELECT ` + historyColumns + ` FROM label_history h`
	first := `ORDER BY ` + order + ` LIMIT @limit`
	ours, theirs := w.bind(pgx.NamedArgs{"limit": limit}).writers(scope)
	rows, err := pg.List(ctx, a.db, pgx.RowToStructByPos[HistoryRow], query+w.and(ours)+first+`) UNION ALL `+query+w.and(theirs)+first+`) `+first, w.args)
	if err != nil {
		return nil, fmt.Errorf("read history: %w", err)
	}
	return rows, nil
}

package store

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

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
	Seq           int64             `json:"-"`
}

// historyColumns, of label_history h, fill a HistoryRow.
const historyColumns = `h.id, h.label_name, h.action, h.actor_github_id, h.actor_login, h."timestamp", h.state, h.github_node_id, h.platform,
	h.target_type, h.target_number, h.target_gone, CASE WHEN h.label_id > 0 THEN h.label_id END, h.label_name_then, h.label_deleted, h.seq`

// LabelChange is a row of the view label_changes.
type LabelChange struct {
	LabelID    int64     `json:"label_id"`
	Kind       string    `json:"kind" enum:"renamed,deleted"`
	OldName    string    `json:"old_name"`
	NewName    *string   `json:"new_name"`
	ActorID    *string   `json:"actor_github_id" doc:"Null unless its webhook arrived."`
	ActorLogin *string   `json:"actor_login"`
	NoticedAt  time.Time `json:"noticed_at"`
}

// HistoryPage is part of a history, oldest first.
type HistoryPage struct {
	Items        []HistoryRow  `json:"items"`
	NextCursor   *string       `json:"next_cursor" doc:"Null on the last page."`
	LabelChanges []LabelChange `json:"label_changes" doc:"Renames and deletions of the labels on this page."`
}

// History returns up to limit rows of a scope, after those that cursor stands for.
func (s *Store) History(ctx context.Context, scope Scope, cursor string, limit int) (HistoryPage, error) {
	after, err := parseCursor(cursor)
	if err != nil {
		return HistoryPage{}, err
	}
	ours, theirs := `h.repo_id = $1`, `h.repo_full_name = $2`
	args := []any{scope.Repo.ID, scope.Repo.FullName, after.at, after.seq, after.id, limit + 1, scope.PublicOnly}
	if scope.Target.Number != 0 {
		ours, theirs = `h.target_id = $1`, theirs+` AND h.target_number = $8 AND h.target_type = $9`
		args[0] = idOfTarget(scope.Repo.ID, scope.Target)
		args = append(args, scope.Target.Number, scope.Target.Type)
	}
	const part = `(SELECT ` + historyColumns + ` FROM label_history h
		WHERE h."timestamp" >= $3 AND (h."timestamp", h.seq, h.id) > ($3, $4, $5) AND NOT (h.confidential AND $7) AND %s
		ORDER BY h."timestamp", h.seq, h.id LIMIT $6)`
	var page HistoryPage
	page.Items, err = list(ctx, s.pool, pgx.RowToStructByPos[HistoryRow],
		fmt.Sprintf(part+` UNION ALL `+part+` ORDER BY "timestamp", seq, id LIMIT $6`, ours, `h.target_id IS NULL AND `+theirs), args...)
	if err != nil {
		return HistoryPage{}, fmt.Errorf("read history: %w", err)
	}
	if len(page.Items) > limit {
		last := page.Items[limit-1]
		page.Items, page.NextCursor = page.Items[:limit], new(position{last.Timestamp, last.Seq, last.ID}.cursor())
	}
	page.LabelChanges, err = list(ctx, s.pool, pgx.RowToStructByPos[LabelChange], `
		SELECT label_id, kind, old_name, new_name, actor_github_id, actor_login, noticed_at
		FROM label_changes WHERE repo_id = $1 AND label_id = ANY($2) ORDER BY noticed_at, id`,
		scope.Repo.ID, column(page.Items, func(r *HistoryRow) *int64 { return r.LabelID }))
	if err != nil {
		return HistoryPage{}, fmt.Errorf("read history: %w", err)
	}
	return page, nil
}

// position is a place in history order.
type position struct {
	at      time.Time
	seq, id int64
}

// earliest is the first moment that a provider's time can name.
var earliest = time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)

// cursor spells p with a checksum, so that a mangled one is refused and not misread.
func (p position) cursor() string {
	b := binary.AppendVarint(binary.AppendVarint(binary.AppendVarint(nil, p.at.UnixMicro()), p.seq), p.id)
	return base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint32(b, crc32.ChecksumIEEE(b)))
}

func parseCursor(cursor string) (position, error) {
	if cursor = strings.TrimSpace(cursor); cursor == "" {
		return position{earliest, math.MinInt64, 0}, nil
	}
	b, _ := base64.RawURLEncoding.DecodeString(cursor)
	var n [3]int64
	for i := range n {
		var size int
		n[i], size = binary.Varint(b)
		b = b[max(size, 0):]
	}
	p := position{time.UnixMicro(n[0]), n[1], n[2]}
	if p.cursor() != cursor || p.at.Before(earliest) || p.at.Year() > 200_000 {
		return position{}, timeline.Errorf(timeline.ErrInvalid, "the cursor is not one of ours: pass next_cursor unchanged, or leave it out to begin")
	}
	return p, nil
}

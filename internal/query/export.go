package query

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/timeline"
)

// Record is a row of label_events, for a copy kept elsewhere.
type Record struct {
	ID           int64             `json:"id"`
	Repo         string            `json:"repo_full_name"`
	TargetType   string            `json:"target_type"`
	TargetNumber *int64            `json:"target_number"`
	LabelName    string            `json:"label_name"`
	Action       timeline.Action   `json:"action"`
	ActorID      *string           `json:"actor_github_id"`
	ActorLogin   *string           `json:"actor_login"`
	Timestamp    time.Time         `json:"timestamp"`
	State        timeline.State    `json:"state" enum:"provisional,confirmed,unconfirmed"`
	Platform     timeline.Platform `json:"platform"`
	NodeID       *string           `json:"github_node_id"`
	LabelID      *int64            `json:"label_id"`
	Seq          int64             `json:"seq,string" doc:"A 64-bit integer. History order is timestamp, seq, id."`
}

// recordColumns are read by Record.fields.
const recordColumns = `id, repo_full_name, target_type, target_number, label_name, action, actor_github_id, actor_login, "timestamp",
	state, platform, github_node_id, CASE WHEN label_id > 0 THEN label_id END, seq`

func (r *Record) fields() []any {
	return []any{
		&r.ID, &r.Repo, &r.TargetType, &r.TargetNumber, &r.LabelName, (*string)(&r.Action), &r.ActorID, &r.ActorLogin, &r.Timestamp,
		(*string)(&r.State), (*string)(&r.Platform), &r.NodeID, &r.LabelID, &r.Seq,
	}
}

// exportPatience is how long an export waits for its turn.
const exportPatience = 5 * time.Second

// Export passes a scope's rows to write in history order, holding one at a time. They
// come from one snapshot: pages could double or miss a row whose time is corrected meanwhile.
func (a *Answers) Export(ctx context.Context, scope Scope, f Filter, write func(*Record) error) error {
	waiting, cancel := context.WithTimeout(ctx, exportPatience)
	defer cancel()
	if a.exports.Acquire(waiting, 1) != nil {
		return timeline.Errorf(timeline.ErrUnavailable, "%d exports are running, which is the most at once: try again when one has ended", maxExports)
	}
	defer a.exports.Release(1)

	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	w := newWhere().rows(scope).actions(f)
	rows, err := a.db.Query(ctx, `SELECT `+recordColumns+` FROM label_history h`+w.String()+`ORDER BY "timestamp", seq, id`, w.args)
	if err == nil {
		var r Record
		_, err = pgx.ForEachRow(rows, r.fields(), func() error {
			err := write(&r)
			if err != nil {
				abandon() // or closing would read the rest
			}
			return err
		})
	}
	if err != nil {
		return fmt.Errorf("export: %w", err)
	}
	return nil
}

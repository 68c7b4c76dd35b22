package query

import (
	"context"
	"time"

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

// Export streams a scope's rows in history order. Pages could double or miss a row whose
// time is corrected meanwhile.
func (a *Answers) Export(ctx context.Context, scope Scope, f Filter, emit Emit[Notes, Record]) error {
	return a.askToStream(ctx, scope, f, func(ctx context.Context, q *question) error {
		q.includeWaitingRows()
		w := q.whereActions()
		if scope.Name() == "" && !scope.PublicOnly {
			w = q.narrowActions(newWhere()) // every row, even one that verify would call misfiled
		}
		s := statement[Record]{`SELECT ` + recordColumns + ` FROM label_history h`, w, forwards.orderBy(historyTies)}
		return s.stream(ctx, q, func(items []Record) error { return emit(q.Notes, items) })
	})
}

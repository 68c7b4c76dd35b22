package notify

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/query"
	"labeltrail/internal/store"
)

// queuedRename is a claimed row of lt_label_changes. A rename is one action, so its signs on
// all the targets that had the label are one message.
type queuedRename struct {
	id      int64
	claim   time.Time
	at      time.Time
	waited  time.Duration
	repo    store.Repo
	news    bool // a read had begun before it
	settled bool // a read has ended since, and no add before it is provisional: its targets are known
}

func (n *Notifier) lookAtRenames(ctx context.Context) error {
	claimed, err := pg.List(ctx, n.Store.DB, func(row pgx.CollectableRow) (q queuedRename, err error) {
		err = row.Scan(append([]any{&q.id, &q.claim, &q.at, &q.waited, &q.news, &q.settled}, q.repo.Fields()...)...)
		return q, err
	}, `
		WITH claimed AS (
			UPDATE lt_label_changes SET alert_due_at = now() + $1::interval
			WHERE id = ANY(ARRAY(SELECT id FROM lt_label_changes WHERE alert_due_at <= now() AND kind = 'renamed' ORDER BY alert_due_at LIMIT 5 FOR UPDATE SKIP LOCKED))
			RETURNING *)
		SELECT c.id, c.alert_due_at, c.at, greatest(now() - c.at, '0'), (c.at > r.first_read_at) IS TRUE,
		       (y.last_read_at > c.at) IS TRUE AND NOT EXISTS (
		           SELECT FROM label_events e WHERE e.repo_id = r.id AND e.state = 'provisional' AND e.label_id = c.label_id AND e."timestamp" < c.at),
		       `+store.RepoColumns+`
		FROM claimed c JOIN lt_repos r ON r.id = c.repo_id JOIN lt_syncs y ON y.repo_id = r.id`, claimFor)
	for _, rename := range claimed {
		err = errors.Join(err, n.lookAtRename(ctx, rename))
	}
	return err
}

func (n *Notifier) lookAtRename(ctx context.Context, rename queuedRename) error {
	wait := rename.news && !rename.settled && rename.waited < holdFor
	var found message
	if rename.news && !wait && (len(n.Filter.Signs) == 0 || slices.Contains(n.Filter.Signs, renamed)) {
		filter := n.Filter
		filter.Since, filter.Until, filter.Signs = rename.at, rename.at, []query.SignKind{renamed}
		err := n.Answers.StreamSigns(ctx, query.Scope{Repo: rename.repo}, filter, func(_ query.SignPage, signs []query.Sign) error {
			for _, s := range signs {
				if s.Rename.ID == rename.id {
					found.add(s)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return n.commit(ctx, rename.repo.ID, found,
		`UPDATE lt_label_changes SET alert_due_at = CASE WHEN $3 THEN now() + $4::interval END WHERE (id, alert_due_at) = ($1, $2)`,
		rename.id, rename.claim, wait, whileHeld(rename.waited))
}

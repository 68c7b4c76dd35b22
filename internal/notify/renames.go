package notify

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/query"
	"labeltrail/internal/slicex"
	"labeltrail/internal/store"
)

// queuedRename is a claimed row of lt_label_changes. A rename is one action, so its signs on
// all the targets that had the label are one message.
type queuedRename struct {
	store.AlertClaim
	at      time.Time
	waited  time.Duration
	repo    store.Repo
	news    bool // a read had begun before it
	settled bool // a read has ended since, and no add before it is provisional: its targets are known
}

func (n *Notifier) lookAtRenames(ctx context.Context) error {
	claimed, err := n.Store.ClaimRenameAlerts(ctx, 5, claimFor)
	if err != nil || len(claimed) == 0 {
		return err
	}
	renames, err := pg.List(ctx, n.Store.DB, func(row pgx.CollectableRow) (q queuedRename, err error) {
		err = row.Scan(append([]any{&q.ID, &q.Until, &q.at, &q.waited, &q.news, &q.settled}, q.repo.Fields()...)...)
		return q, err
	}, `
		SELECT c.id, c.alert_due_at, c.at, greatest(now() - c.at, '0'), (c.at > r.first_read_at) IS TRUE,
		       (y.last_read_at > c.at) IS TRUE AND NOT EXISTS (
		           SELECT FROM label_events e WHERE e.repo_id = r.id AND e.state = 'provisional' AND e.label_id = c.label_id AND e."timestamp" < c.at),
		       `+store.RepoColumns+`
		FROM lt_label_changes c JOIN lt_repos r ON r.id = c.repo_id JOIN lt_syncs y ON y.repo_id = r.id
		WHERE c.id = ANY($1) AND c.alert_due_at = $2`, slicex.Map(claimed, func(c *store.AlertClaim) int64 { return c.ID }), claimed[0].Until)
	for _, rename := range renames {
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
				if s.Rename.ID == rename.ID {
					found.add(s)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	var again time.Duration
	if wait {
		again = whileHeld(rename.waited)
	}
	return n.commit(ctx, rename.repo.ID, found, func(tx pgx.Tx) (bool, error) { return rename.End(ctx, tx, again, nil) })
}

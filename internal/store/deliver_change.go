package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/timeline"
)

// DeliverChange stores a delivery about a label or a repository, with its claim.
func (s *Store) DeliverChange(ctx context.Context, d timeline.Delivery) (Outcome, error) {
	var outcomes []Outcome
	claim := func(tx pgx.Tx) (bool, error) {
		deliveries, b := []timeline.Delivery{d}, &pgx.Batch{}
		outcomes = queueClaimDone(b, deliveries)
		queueExplainRefusals(b, deliveries, outcomes)
		err := tx.SendBatch(ctx, b).Close()
		return outcomes[0] == Stored, err
	}
	err := s.changeNamesAfter(ctx, claim, func(n *namesTx) error {
		erased, err := ReadErased(ctx, n.tx)
		if err != nil {
			return err
		}
		d.Sender = erased.Mask(d.Repo.Host, d.Sender)
		if d.RepoChange != nil {
			if _, err := n.ensureRepo(ctx, d.Repo, d.RepoChange.RenamedFrom); err != nil {
				return err
			}
		}
		r, err := n.updateRepo(ctx, d)
		switch {
		case err != nil:
			return err
		case d.RepoChange != nil:
			return n.changeRepo(ctx, r, d) // even if untracked: its history must stay findable
		case r.Tracking == Dropped:
			outcomes[0] = Untracked
			return n.exec(ctx, `DELETE FROM processed_events WHERE event_id = $1 AND platform = $2`, d.ID, d.Platform)
		}
		return n.changeLabel(ctx, r.ID, *d.Label, d.Sender)
	})
	if err != nil {
		return "", fmt.Errorf("store delivery: %w", err)
	}
	return outcomes[0], nil
}

package store

import (
	"context"
	"fmt"
	"slices"

	"labeltrail/internal/pg"
	"labeltrail/internal/slicex"
	"labeltrail/internal/timeline"
)

// Outcome is what became of a delivery.
type Outcome string

// The outcomes of a delivery.
const (
	Stored     Outcome = "stored"
	Repeat     Outcome = "repeat"      // already done
	InProgress Outcome = "in_progress" // another holds a live claim on it
	Untracked  Outcome = "untracked"   // an operator has untracked its repository; no claim is kept
)

// Receipt is what became of a delivery about a target.
type Receipt struct {
	Outcome Outcome
	// Rows is how many its target has, which sets the cost of a merge. It is zero unless Stored.
	Rows int
}

func (r Receipt) String() string { return string(r.Outcome) }

// DeliverTargets stores deliveries about targets. Their claims and effects commit
// together, in one transaction for all of them. It soon gives up on a lock, with an error
// that is pg.Contended, so that the caller can let the deliveries of free targets go ahead.
func (s *Store) DeliverTargets(ctx context.Context, deliveries []timeline.Delivery) ([]Receipt, error) {
	var outcomes []Outcome
	var receipts []Receipt
	err := s.merge(ctx, func(m *merge) error {
		m.batch.Queue(pg.BriefWait)
		receipts = make([]Receipt, len(deliveries))
		outcomes = queueClaimDone(m.batch, deliveries)
		m.queueDrawRowIDs(countSightings(deliveries))
		if m.ids = sortedSet(s.labels.guessTargets(deliveries)); len(m.ids) > 0 {
			m.queueLockRepoIDs(reposOfTargets(m.ids))
			m.queueLoad(forUpdate)
		} else {
			m.queueLockRepos(`(r.host, r.provider_id) IN (SELECT unnest($1::text[]), unnest($2::bigint[]))`,
				slicex.Map(deliveries, func(d *timeline.Delivery) string { return d.Repo.Host }),
				slicex.Map(deliveries, func(d *timeline.Delivery) int64 { return d.Repo.ID }))
		}
		if err := m.loadLabels(ctx); err != nil {
			return err
		}
		queueExplainRefusals(m.batch, deliveries, outcomes)
		ids, err := m.admit(deliveries, outcomes)
		if err != nil || !slices.Contains(outcomes, Stored) {
			return err
		}
		m.ids = slices.DeleteFunc(sortedSet(ids), func(id TargetID) bool { return id == 0 })
		if slices.ContainsFunc(m.ids, func(id TargetID) bool { return m.targets[id] == nil }) {
			m.queueLoad(forUpdate) // there was no guess, or a restore has made it wrong
		}
		if err := m.finishLoad(ctx); err != nil {
			return err
		}
		for i, id := range ids {
			if id != 0 {
				maskAll(m.erased, deliveries[i].Repo.Host, deliveries[i].Target)
				m.targets[id].AddDelivery(deliveries[i].ID, deliveries[i].Target, m.now)
			}
		}
		_, err = m.save(ctx)
		for i, id := range ids {
			if id != 0 {
				receipts[i].Rows = len(m.targets[id].result.Rows)
			}
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("store deliveries: %w", err)
	}
	// A copy within the batch shares the fate of the first, which alone took the claim.
	for i, d := range deliveries {
		if first := firstCopy(deliveries, d); first < i && outcomes[first] != Stored {
			outcomes[i] = outcomes[first]
		}
		receipts[i].Outcome = outcomes[i]
	}
	return receipts, nil
}

// admit returns the target of each delivery that is to be stored, and zero for the rest.
func (m *merge) admit(deliveries []timeline.Delivery, outcomes []Outcome) ([]TargetID, error) {
	byKey := make(map[timeline.RepoKey]*repoState, len(m.repos))
	for _, r := range m.repos {
		byKey[r.RepoKey] = r
	}
	ids := make([]TargetID, len(deliveries))
	var unprepared []timeline.Delivery
	for i, d := range deliveries {
		r := byKey[d.Repo.RepoKey]
		switch {
		case outcomes[i] != Stored:
		case r != nil && r.Tracking == Dropped:
			outcomes[i] = Untracked
			m.batch.Queue(`DELETE FROM processed_events WHERE event_id = $1 AND platform = $2`, d.ID, d.Platform)
		case r == nil || r.afterDelivery(d) != r.Repo || len(r.unstoredLabels(labelsOf(d))) > 0:
			unprepared = append(unprepared, d)
		default:
			ids[i] = TargetIDOf(r.ID, d.Target.TargetKey)
			if r.FullName != d.Repo.FullName || r.hasOtherNames(labelsOf(d)) {
				m.namesInDoubt = append(m.namesInDoubt, r.ID)
			}
		}
	}
	if len(unprepared) > 0 {
		// One of a burst will do. If another needs more, the next try finds that.
		unprepared = slices.CompactFunc(unprepared, func(a, b timeline.Delivery) bool {
			return a.Repo == b.Repo && slices.Equal(labelsOf(a), labelsOf(b))
		})
		return nil, startOver(func(ctx context.Context) error { return m.store.prepareDeliveries(ctx, unprepared) })
	}
	return ids, nil
}

func countSightings(deliveries []timeline.Delivery) (n int) {
	for i := range deliveries {
		n += len(deliveries[i].Target.Sightings)
	}
	return n
}

func labelsOf(d timeline.Delivery) []timeline.Label {
	return slicex.Map(d.Target.Sightings, func(s *timeline.Sighting) timeline.Label { return s.Label })
}

// prepareDeliveries stores the repositories and labels that deliveries are the first to mention.
func (s *Store) prepareDeliveries(ctx context.Context, deliveries []timeline.Delivery) error {
	s.labels.forgetIDs(deliveries) // a restore may have given them others
	return s.changeNames(ctx, func(n *namesTx) error {
		for _, d := range deliveries {
			repo, err := n.updateRepo(ctx, d)
			if err != nil {
				return err
			}
			if err := n.addLabels(ctx, repo.ID, labelsOf(d), n.now.Add(timeline.Lag)); err != nil {
				return err
			}
		}
		return nil
	})
}

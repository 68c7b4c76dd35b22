package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"labeltrail/internal/pg"
	"labeltrail/internal/provider"
	"labeltrail/internal/slicex"
	"labeltrail/internal/timeline"
)

// Reads is what one request, or one batch of them, found out about a repository's targets.
type Reads struct {
	Repo      RepoID
	BeganAt   time.Time // from Now, before the first request was sent
	Snapshots []timeline.Snapshot
	Absent    []Absence
	Links     []timeline.Links
	// Stubs are marked to be read, unless they are unchanged and Reread is off.
	Stubs  []timeline.Target
	Reread bool
}

// Absence is a target that could not be shown. With no Gone, it is only hidden for now.
type Absence struct {
	timeline.TargetKey
	Gone timeline.Gone
}

// Add adds the outcome of a read that did not fail.
func (r *Reads) Add(key timeline.TargetKey, o provider.Outcome) {
	if o.Snapshot != nil {
		r.Snapshots = append(r.Snapshots, *o.Snapshot)
	} else {
		r.Absent = append(r.Absent, Absence{key, o.Gone})
	}
}

// Checkpoint queues a reader's place, to be committed with the rows that it has read. Once
// that is sent, check says whether to commit.
type Checkpoint func(b *pgx.Batch, counts Counts) (check func() error)

// ApplyReads merges reads into the store, with a checkpoint unless that is nil.
func (s *Store) ApplyReads(ctx context.Context, reads Reads, checkpoint Checkpoint) (Counts, error) {
	var counts Counts
	var moved []string
	var deletionsChecked bool
	apply := func(m *merge) (err error) {
		repo, err := m.lockRepo(ctx, reads.Repo)
		if err != nil {
			return err
		}
		if shown := reads.deletedLabels(repo); len(shown) > 0 && !deletionsChecked {
			deletionsChecked = true
			return startOver(func(ctx context.Context) error {
				return s.changeNames(ctx, func(n *namesTx) error { return n.keepShownLabels(ctx, repo.ID, shown, reads.BeganAt) })
			})
		}
		if err := m.addReads(ctx, repo, reads, moved); err != nil {
			return err
		}
		if counts, err = m.save(ctx); err != nil {
			return err
		}
		counts.Targets = len(reads.Snapshots) + len(reads.Absent)
		queueMarkStubs(m.batch, reads)
		if checkpoint == nil {
			return nil
		}
		check := checkpoint(m.batch, counts)
		if err := m.flush(ctx); err != nil {
			return err
		}
		return check()
	}
	err := s.mergeWhenUnlocked(ctx, apply)
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.ConstraintName == "uq_label_events_node_id" {
		if moved, err = s.releaseNodeIDs(ctx, reads); err == nil {
			err = s.mergeWhenUnlocked(ctx, apply)
		}
	}
	if err != nil {
		return Counts{}, fmt.Errorf("store reads: %w", err)
	}
	return counts, nil
}

func (m *merge) addReads(ctx context.Context, repo *repoState, reads Reads, movedNodeIDs []string) error {
	if slices.ContainsFunc(reads.Snapshots, func(s timeline.Snapshot) bool { return repo.hasOtherNames(s.Labels) }) {
		m.namesInDoubt = []RepoID{repo.ID}
	}
	if native, carried := reads.unknownLabels(repo); len(native)+len(carried) > 0 {
		return startOver(func(ctx context.Context) error {
			return m.store.changeNames(ctx, func(n *namesTx) error {
				if err := n.addLabels(ctx, repo.ID, native, reads.BeganAt); err != nil {
					return err
				}
				return n.addLabels(ctx, repo.ID, carried, neverListed)
			})
		})
	}
	ids := reads.targetIDs()
	if len(ids) == 0 {
		return nil
	}
	if err := m.lockTargets(ctx, ids); err != nil {
		return err
	}
	m.addToEvidence(reads, movedNodeIDs)
	return nil
}

func (r Reads) targetIDs() []TargetID {
	return slices.Concat(
		slicex.Map(r.Links, func(l *timeline.Links) TargetID { return TargetIDOf(r.Repo, l.Issue) }),
		slicex.Map(r.Snapshots, func(s *timeline.Snapshot) TargetID { return TargetIDOf(r.Repo, s.TargetKey) }),
		slicex.Map(r.Absent, func(a *Absence) TargetID { return TargetIDOf(r.Repo, a.TargetKey) }))
}

// deletedLabels returns the labels that are on a target, and are stored as deleted.
func (r Reads) deletedLabels(repo *repoState) (shown []timeline.LabelID) {
	for _, snap := range r.Snapshots {
		for _, l := range snap.Labels {
			if repo.labels[l.ID].Deleted {
				shown = append(shown, l.ID)
			}
		}
	}
	return shown
}

// unknownLabels returns the labels that are not stored, the present ones first, since an
// event may carry a former name. Those that only events from before a move name are carried:
// they may be another repository's.
func (r Reads) unknownLabels(repo *repoState) (native, carried []timeline.Label) {
	var past []timeline.Label
	for _, snap := range r.Snapshots {
		native = append(native, repo.unstoredLabels(snap.Labels)...)
		for _, e := range snap.Events {
			if unknown := repo.unstoredLabels([]timeline.Label{e.Label}); e.At.Before(snap.MovedInAt) {
				carried = append(carried, unknown...)
			} else {
				past = append(past, unknown...)
			}
		}
	}
	return append(native, past...), carried
}

// addToEvidence adds reads to the evidence of the loaded targets. New events do without the
// node ids that stay with another target.
func (m *merge) addToEvidence(reads Reads, heldElsewhere []string) {
	maskAll(m.erased, m.repos[reads.Repo].Host, &reads)
	for i := range reads.Snapshots {
		snap := &reads.Snapshots[i]
		t := m.targets[TargetIDOf(reads.Repo, snap.TargetKey)]
		if t.eventsBefore == nil && t.statesBefore == nil {
			t.eventsBefore, t.statesBefore = slices.Clone(t.Events[:t.storedEvents]), slices.Clone(t.States[:t.storedStates])
		}
		t.AddRead(snap, reads.BeganAt, m.now)
		for j := t.storedEvents; j < len(t.Events); j++ {
			if slices.Contains(heldElsewhere, t.Events[j].NodeID) {
				t.Events[j].NodeID = ""
			}
		}
	}
	for _, l := range reads.Links {
		m.targets[TargetIDOf(reads.Repo, l.Issue)].AddLinks(l.Closers, reads.BeganAt)
	}
	for _, a := range reads.Absent {
		m.targets[TargetIDOf(reads.Repo, a.TargetKey)].AddAbsence(a.Gone, reads.BeganAt, m.now)
	}
}

func queueMarkStubs(b *pgx.Batch, reads Reads) {
	if len(reads.Stubs) == 0 {
		return
	}
	ids := slicex.Map(reads.Stubs, func(t *timeline.Target) TargetID { return TargetIDOf(reads.Repo, t.TargetKey) })
	b.Queue(`
		INSERT INTO lt_targets (id, repo_id, number, type, confidential, marked_at, read_due_at)
		SELECT DISTINCT ON (id) `+unpackedID+`, confidential, now(), now()
		FROM unnest($1::bigint[], $2::timestamptz[], $3::boolean[]) n(id, updated_at, confidential)
		WHERE $4 OR NOT EXISTS (SELECT FROM lt_targets t WHERE t.id = n.id AND t.settled_at = n.updated_at)
		ORDER BY id
		ON CONFLICT (id) DO UPDATE SET marked_at = now(), read_due_at = least(lt_targets.read_due_at, now())`,
		ids,
		slicex.Map(reads.Stubs, func(t *timeline.Target) time.Time { return t.UpdatedAt }),
		slicex.Map(reads.Stubs, func(t *timeline.Target) bool { return t.Confidential }), reads.Reread)
}

// releaseNodeIDs settles who holds the node ids that a transferred issue brought along:
// the target that was read last. The other keeps its rows without them. It returns the
// ids that the reads themselves must do without.
func (s *Store) releaseNodeIDs(ctx context.Context, reads Reads) (kept []string, err error) {
	var nodeIDs []string
	var takers []TargetID
	for _, snap := range reads.Snapshots {
		for _, e := range snap.Events {
			nodeIDs, takers = append(nodeIDs, e.NodeID), append(takers, TargetIDOf(reads.Repo, snap.TargetKey))
		}
	}
	const held = `
		SELECT e.id, e.target_id, e.event_id, e.github_node_id FROM unnest($1::text[], $2::bigint[]) n(node_id, taker)
		JOIN label_events e ON e.github_node_id = n.node_id AND e.target_id IS DISTINCT FROM n.taker`
	err = s.DB.Transact(ctx, func(tx pgx.Tx) error {
		losers, err := pg.List(ctx, tx, pgx.RowTo[TargetID], `
			SELECT id FROM lt_targets WHERE id IN (SELECT target_id FROM (`+held+`) h) AND read_began_at <= $3
			ORDER BY id FOR UPDATE`, nodeIDs, takers, reads.BeganAt)
		if err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `
			WITH lost AS (SELECT * FROM (`+held+`) h WHERE target_id = ANY($3) OR target_id IS NULL),
			evidence AS (UPDATE lt_events e SET node_id = NULL FROM lost WHERE (e.target_id, e.id) = (lost.target_id, lost.event_id)),
			mark AS (UPDATE lt_targets SET marked_at = now(), read_due_at = now() WHERE id = ANY($3) AND gone IS NULL)
			UPDATE label_events SET github_node_id = NULL WHERE id IN (SELECT id FROM lost)`, nodeIDs, takers, losers)
		if err != nil {
			return err
		}
		kept, err = pg.List(ctx, tx, pgx.RowTo[string], `SELECT github_node_id FROM (`+held+`) h`, nodeIDs, takers)
		return err
	})
	return kept, err
}

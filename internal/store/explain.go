package store

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/reconcile"
	"labeltrail/internal/timeline"
)

// TargetEvidence is what the providers said that a target's rows are derived from.
type TargetEvidence struct {
	Items []RowEvidence `json:"items" doc:"One for each row that labeltrail derived."`
	Read  *ReadEvidence `json:"read,omitempty" doc:"The last read of the timeline, if there has been one."`
}

// RowEvidence is what stands behind one row.
type RowEvidence struct {
	RowID     int64              `json:"row_id"`
	Event     *Said              `json:"event,omitempty" doc:"The timeline's event; its id is the provider's."`
	Sightings []SightingEvidence `json:"sightings" doc:"The webhook paired with it, then any repeats."`
	Imports   []Said             `json:"imports,omitempty" doc:"A mirror's rows that it accounts for, by their ids in label_events."`
}

// Said is one statement about a label action.
type Said struct {
	ID         string    `json:"id"`
	At         time.Time `json:"timestamp"`
	LabelName  string    `json:"label_name"`
	ActorLogin string    `json:"actor_login" doc:"Empty if it named nobody."`
}

// SightingEvidence is what one delivery said; its id is the delivery's.
type SightingEvidence struct {
	Said
	ReceivedAt time.Time `json:"received_at"`
	Covered    bool      `json:"covered" doc:"The last read was late enough that it must have shown the action."`
}

// ReadEvidence is what a read showed beside its events.
type ReadEvidence struct {
	BeganAt time.Time `json:"began_at"`
	Labels  []string  `json:"labels"`
}

// Explain runs the reconciler over a target's evidence, writing nothing, to tell which
// of it stands behind each row.
func (s *Store) Explain(ctx context.Context, scope Scope) (TargetEvidence, error) {
	result := TargetEvidence{Items: []RowEvidence{}}
	if scope.Repo.ID == unregistered {
		return result, nil
	}
	err := pgx.BeginTxFunc(ctx, s.pool, readOnlySnapshot, func(tx pgx.Tx) error {
		id := idOfTarget(scope.Repo.ID, scope.Target)
		m := &merge{store: s, conn: tx.Conn(), batch: &pgx.Batch{}, repos: map[RepoID]*repoState{}, ids: []targetID{id}}
		repo, err := m.holdRepo(ctx, scope.Repo.ID)
		if err == nil {
			err = m.loadTargets(ctx)
		}
		if err != nil {
			return err
		}
		t := m.targets[id]
		derived, _ := m.derive(t)
		result.Items = t.evidenceOfRows(derived.Rows)
		if !t.read.BeganAt.IsZero() {
			result.Read = &ReadEvidence{t.read.BeganAt, column(t.read.Labels, func(l *timeline.LabelID) string { return repo.labels[*l].Name })}
		}
		return nil
	})
	if err != nil {
		return TargetEvidence{}, fmt.Errorf("read evidence: %w", err)
	}
	return result, nil
}

func (t *targetState) evidenceOfRows(derived []reconcile.Row) []RowEvidence {
	sightings, events := map[int64]SightingEvidence{}, map[int64]*Said{}
	for _, s := range t.sightings {
		sightings[s.ID] = SightingEvidence{Said{s.DeliveryID, s.At, s.Label.Name, s.Actor.Login}, s.ReceivedAt, t.read.Covers(s)}
	}
	for _, e := range t.events {
		events[e.ID] = &Said{e.NodeID, e.At, e.Label.Name, e.Actor.Login}
	}
	imports := map[int64][]Said{}
	for i, row := range t.imports {
		into := t.importedInto[i]
		imports[into] = append(imports[into], Said{strconv.FormatInt(row.ID, 10), row.At, row.LabelName, row.Actor.Login})
	}
	type key struct{ event, sighting int64 }
	behind := map[key][]int64{}
	for _, r := range derived {
		behind[key{r.EventID, r.SightingID}] = r.Sightings
	}
	return column(t.rows, func(r *timeline.Row) RowEvidence {
		ids, ok := behind[key{r.EventID, r.SightingID}]
		if !ok && r.SightingID != 0 { // stored under another RECONCILE_WINDOW
			ids = []int64{r.SightingID}
		}
		evidence := RowEvidence{RowID: r.ID, Event: events[r.EventID], Sightings: []SightingEvidence{}, Imports: imports[r.ID]}
		for _, id := range ids {
			if s, ok := sightings[id]; ok {
				evidence.Sightings = append(evidence.Sightings, s)
			}
		}
		return evidence
	})
}

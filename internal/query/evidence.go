package query

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"labeltrail/internal/slicex"
	"labeltrail/internal/store"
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

// Explain tells which of a target's evidence stands behind each of its rows.
func (a *Answers) Explain(ctx context.Context, scope Scope) (TargetEvidence, error) {
	if scope.Repo.ID == unregistered {
		return TargetEvidence{Items: []RowEvidence{}}, nil
	}
	found, err := a.store.Explain(ctx, scope.Repo.ID, scope.Target)
	if err != nil {
		return TargetEvidence{}, fmt.Errorf("read evidence: %w", err)
	}
	result := TargetEvidence{Items: evidenceOfRows(found)}
	if ev := found.Evidence; ev.Read != nil {
		result.Read = &ReadEvidence{ev.Read.BeganAt, slicex.Map(ev.Read.Labels, func(l *timeline.LabelID) string { return ev.Labels[*l].Name })}
	}
	return result, nil
}

func evidenceOfRows(found store.Explanation) []RowEvidence {
	ev := found.Evidence
	sightings, events := map[int64]SightingEvidence{}, map[int64]*Said{}
	for _, s := range ev.Sightings {
		sightings[s.ID] = SightingEvidence{Said{s.DeliveryID, s.At, s.Label.Name, s.Actor.Login}, s.ReceivedAt, ev.Read.Covers(s)}
	}
	for _, e := range ev.Events {
		events[e.ID] = &Said{e.NodeID, e.At, e.Label.Name, e.Actor.Login}
	}
	imports := map[int64][]Said{}
	for i, row := range ev.Imports {
		into := found.ImportedInto[i]
		imports[into] = append(imports[into], Said{strconv.FormatInt(row.ID, 10), row.At, row.LabelName, row.Actor.Login})
	}
	type key struct{ event, sighting int64 }
	behind := map[key][]int64{}
	for _, r := range found.Derived {
		behind[key{r.EventID, r.SightingID}] = r.Sightings
	}
	return slicex.Map(found.Stored, func(r *timeline.Row) RowEvidence {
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

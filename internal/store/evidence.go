package store

import (
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/timeline"
)

type (
	sighting    = timeline.Sighting
	event       = timeline.Event
	stateReport = timeline.StateReport
	closer      = timeline.Closer
)

var sightingsTable = newTable(tableSpec[sighting]{
	name: "lt_sightings", target: "target_id",
	key: []column[sighting]{bigint("id", func(s *sighting) *int64 { return &s.ID })},
	rest: append(actorColumns("actor", func(s *sighting) *timeline.Actor { return &s.Actor }),
		bigint("label_id", func(s *sighting) *int64 { return (*int64)(&s.Label.ID) }),
		text("label_name", func(s *sighting) *string { return &s.Label.Name }),
		text("action", func(s *sighting) *string { return (*string)(&s.Action) }),
		timestamp("at", func(s *sighting) *time.Time { return &s.At }),
		timestamp("received_at", func(s *sighting) *time.Time { return &s.ReceivedAt }),
		text("delivery_id", func(s *sighting) *string { return &s.DeliveryID }),
		boolean("initial", func(s *sighting) *bool { return &s.Initial }),
		nullText("head", func(s *sighting) *string { return &s.Head })),
})

var eventsTable = newTable(tableSpec[event]{
	name: "lt_events", target: "target_id",
	key: []column[event]{bigint("id", func(e *event) *int64 { return &e.ID })},
	rest: append(actorColumns("actor", func(e *event) *timeline.Actor { return &e.Actor }),
		nullText("node_id", func(e *event) *string { return &e.NodeID }),
		bigint("ord", func(e *event) *int64 { return &e.Order }),
		bigint("label_id", func(e *event) *int64 { return (*int64)(&e.Label.ID) }),
		text("label_name", func(e *event) *string { return &e.Label.Name }),
		text("action", func(e *event) *string { return (*string)(&e.Action) }),
		timestamp("at", func(e *event) *time.Time { return &e.At })),
})

var stateReportsTable = newTable(tableSpec[stateReport]{
	name: "lt_state_reports", target: "target_id",
	key: []column[stateReport]{bigint("id", func(s *stateReport) *int64 { return &s.ID })},
	rest: append(actorColumns("actor", func(s *stateReport) *timeline.Actor { return &s.Actor }),
		bigint("ord", func(s *stateReport) *int64 { return &s.Order }),
		text("action", func(s *stateReport) *string { return (*string)(&s.Action) }),
		timestamp("at", func(s *stateReport) *time.Time { return &s.At }),
		timestamp("received_at", func(s *stateReport) *time.Time { return &s.ReceivedAt }),
		nullText("reason", func(s *stateReport) *string { return (*string)(&s.Reason) })),
})

var closersTable = newTable(tableSpec[closer]{
	name: "lt_closers", target: "target_id",
	key: []column[closer]{
		bigint("repo_number", func(c *closer) *int64 { return &c.RepoID }),
		bigint("number", func(c *closer) *int64 { return &c.Number }),
	},
	rest: slices.Concat(
		[]column[closer]{
			text("repo_name", func(c *closer) *string { return &c.RepoName }),
			timestamp("merged_at", func(c *closer) *time.Time { return &c.MergedAt }),
			nullBigint("close_id", func(c *closer) *int64 { return &c.CloseID }),
			nullText("base_branch", func(c *closer) *string { return &c.BaseBranch }),
		},
		actorColumns("author", func(c *closer) *timeline.Actor { return &c.Author }),
		actorColumns("merged_by", func(c *closer) *timeline.Actor { return &c.MergedBy })),
})

// evidenceWrites is the evidence that a merge has added or changed.
type evidenceWrites struct {
	sightings writes[sighting]
	events    writes[event]
	states    writes[stateReport]
	closers   writes[closer]
}

func (w *evidenceWrites) add(t *targetState) {
	sightingsTable.grow(&w.sightings, t.id, t.Sightings, t.storedSightings, nil)
	eventsTable.grow(&w.events, t.id, t.Events, t.storedEvents, t.eventsBefore)
	stateReportsTable.grow(&w.states, t.id, t.States, t.storedStates, t.statesBefore)
	closersTable.grow(&w.closers, t.id, t.Closers, len(t.storedClosers), t.storedClosers)
}

func (w *evidenceWrites) queue(b *pgx.Batch) {
	sightingsTable.queue(b, w.sightings)
	eventsTable.queue(b, w.events)
	stateReportsTable.queue(b, w.states)
	closersTable.queue(b, w.closers)
}

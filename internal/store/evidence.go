package store

import (
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
	"labeltrail/internal/timeline"
)

// on is something that belongs to a target.
type on[T any] struct {
	target TargetID
	v      T
}

func targetsOf[T any](items []on[T]) []TargetID {
	return pg.Column(items, func(o *on[T]) TargetID { return o.target })
}

// field returns one field of each item, as an array parameter for unnest.
func field[T, F any](items []on[T], get func(*T) F) []F {
	return pg.Column(items, func(o *on[T]) F { return get(&o.v) })
}

func queueLoadSightings(b *pgx.Batch, ids []TargetID, fn func(TargetID, timeline.Sighting)) {
	var id TargetID
	var s timeline.Sighting
	pg.Each(b, `
		SELECT target_id, id, label_id, label_name, action, actor_id, actor_login, at, received_at, delivery_id
		FROM lt_sightings WHERE target_id = ANY($1)`, []any{ids},
		[]any{&id, &s.ID, (*int64)(&s.Label.ID), &s.Label.Name, (*string)(&s.Action), pg.NullInt(&s.Actor.ID), pg.NullText(&s.Actor.Login), &s.At, &s.ReceivedAt, &s.DeliveryID},
		func() { fn(id, s) })
}

var insertSightings = `
	INSERT INTO lt_sightings (target_id, id, label_id, label_name, action, actor_id, actor_login, at, received_at, delivery_id)
	SELECT target_id, id, label_id, label_name, action, nullif(actor_id, 0), nullif(actor_login, ''), at, now(), delivery_id
	FROM ` + pg.Arrays(`target_id bigint, id bigint, label_id bigint, label_name text, action text, actor_id bigint, actor_login text,
		at timestamptz, delivery_id text`)

func queueInsertSightings(b *pgx.Batch, sightings []on[timeline.Sighting]) {
	if len(sightings) == 0 {
		return
	}
	type S = timeline.Sighting
	b.Queue(insertSightings,
		targetsOf(sightings),
		field(sightings, func(s *S) int64 { return s.ID }),
		field(sightings, func(s *S) int64 { return int64(s.Label.ID) }),
		field(sightings, func(s *S) string { return s.Label.Name }),
		field(sightings, func(s *S) string { return string(s.Action) }),
		field(sightings, func(s *S) int64 { return s.Actor.ID }),
		field(sightings, func(s *S) string { return s.Actor.Login }),
		field(sightings, func(s *S) time.Time { return s.At }),
		field(sightings, func(s *S) string { return s.DeliveryID }))
}

func queueLoadEvents(b *pgx.Batch, ids []TargetID, fn func(TargetID, timeline.Event)) {
	var id TargetID
	var e timeline.Event
	pg.Each(b, `
		SELECT target_id, id, node_id, ord, label_id, label_name, action, actor_id, actor_login, at
		FROM lt_events WHERE target_id = ANY($1)`, []any{ids},
		[]any{&id, &e.ID, pg.NullText(&e.NodeID), &e.Order, (*int64)(&e.Label.ID), &e.Label.Name, (*string)(&e.Action), pg.NullInt(&e.Actor.ID), pg.NullText(&e.Actor.Login), &e.At},
		func() { fn(id, e) })
}

var insertEvents = `
	INSERT INTO lt_events (target_id, id, node_id, ord, label_id, label_name, action, actor_id, actor_login, at)
	SELECT target_id, id, nullif(node_id, ''), ord, label_id, label_name, action, nullif(actor_id, 0), nullif(actor_login, ''), at
	FROM ` + pg.Arrays(`target_id bigint, id bigint, node_id text, ord bigint, label_id bigint, label_name text, action text,
		actor_id bigint, actor_login text, at timestamptz`)

var replaceEvents = insertEvents + `
	ON CONFLICT (target_id, id) DO UPDATE SET
		node_id = EXCLUDED.node_id, label_id = EXCLUDED.label_id, label_name = EXCLUDED.label_name, action = EXCLUDED.action,
		actor_id = EXCLUDED.actor_id, actor_login = EXCLUDED.actor_login, at = EXCLUDED.at`

func queueEvents(b *pgx.Batch, sql string, events []on[timeline.Event]) {
	if len(events) == 0 {
		return
	}
	type E = timeline.Event
	b.Queue(sql,
		targetsOf(events),
		field(events, func(e *E) int64 { return e.ID }),
		field(events, func(e *E) string { return e.NodeID }),
		field(events, func(e *E) int64 { return e.Order }),
		field(events, func(e *E) int64 { return int64(e.Label.ID) }),
		field(events, func(e *E) string { return e.Label.Name }),
		field(events, func(e *E) string { return string(e.Action) }),
		field(events, func(e *E) int64 { return e.Actor.ID }),
		field(events, func(e *E) string { return e.Actor.Login }),
		field(events, func(e *E) time.Time { return e.At }))
}

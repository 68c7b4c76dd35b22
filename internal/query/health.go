package query

import (
	"context"

	"labeltrail/internal/pg"
)

// Writable is pg.DB.Writable: the part of the status that needs no table.
func (a *Answers) Writable(ctx context.Context) error { return a.db.Writable(ctx) }

// HasDeliveries reports whether any webhook has been taken.
func (a *Answers) HasDeliveries(ctx context.Context) (bool, error) {
	return pg.One[bool](ctx, a.db, `SELECT EXISTS (SELECT FROM processed_events) OR EXISTS (SELECT FROM lt_sightings)`)
}

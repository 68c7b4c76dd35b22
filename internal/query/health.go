package query

import "context"

// Writable is pg.DB.Writable: the part of the status that needs no table.
func (a *Answers) Writable(ctx context.Context) error { return a.db.Writable(ctx) }

package dedup

import (
	"context"
	"fmt"

	"labeltrail/internal/pg"
	"labeltrail/internal/store"
)

// Adopting is what to say before a mirror's table is adopted.
const Adopting = "adopting label_events: its readers and writers wait until it has been rewritten"

// Adopt migrates a database, and takes over a mirror's tables and views if they have a known
// shape. It calls adopting before it takes them over.
func Adopt(ctx context.Context, s *store.Store, adopting func()) error {
	return s.DB.WithSchemaLock(ctx, func(ctx context.Context, schema pg.Schema) error {
		if !schema.Foreign {
			return s.MigrateFrom(ctx, schema)
		}
		if err := checkShape(ctx, s.DB); err != nil {
			return err
		}
		if err := checkOwner(ctx, s.DB); err != nil {
			return err
		}
		adopting()
		if err := s.MigrateFrom(ctx, schema); err != nil {
			return err
		}
		// Without statistics on the new columns, the views could be planned badly.
		_, err := s.DB.Exec(ctx, `ANALYZE label_events (id, target_id, repo_id, state, natural_key)`)
		return err
	})
}

func checkOwner(ctx context.Context, q pg.Querier) error {
	owner, err := pg.One[string](ctx, q, `
		SELECT coalesce(min(pg_get_userbyid(relowner)::text), '') FROM pg_class
		WHERE oid IN ('label_events'::regclass, to_regclass('pr_labels_by_actor'), to_regclass('issue_labels_by_actor'))
		  AND NOT pg_has_role(relowner, 'USAGE')`)
	if err == nil && owner != "" {
		return fmt.Errorf("only the owner of label_events and its views can adopt them: set DATABASE_URL to connect as %s, or as a superuser", owner)
	}
	return err
}

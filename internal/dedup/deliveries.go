package dedup

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/pg"
)

// claimChunk is how many delivery ids one transaction copies.
const claimChunk = 10_000

// claimDeliveries claims the deliveries that the mirror has processed, and returns how many were new.
func (m *mirrorDB) claimDeliveries(ctx context.Context) (claimed int, err error) {
	if found, err := hasColumns(ctx, m.store.DB, "webhook_deliveries", "delivery_id", "processed_at"); err != nil || !found {
		return 0, err
	}
	unclaimed := `true`
	if m.adopted {
		unclaimed = `NOT EXISTS (SELECT FROM processed_events WHERE event_id = delivery_id COLLATE "C" AND platform = 'github')`
	}
	for after := ""; ; {
		ids, err := pg.List(ctx, m.store.DB, pgx.RowTo[string], `
			SELECT delivery_id FROM webhook_deliveries WHERE delivery_id > $1 AND processed_at IS NOT NULL AND `+unclaimed+` ORDER BY 1 LIMIT $2`, after, claimChunk)
		n := len(ids)
		if n > 0 && !m.DryRun {
			n, err = m.store.ClaimProcessed(ctx, ids)
		}
		if err != nil {
			return claimed, fmt.Errorf("copy webhook_deliveries: %w", err)
		}
		if claimed += n; len(ids) < claimChunk {
			return claimed, nil
		}
		after = ids[len(ids)-1]
	}
}

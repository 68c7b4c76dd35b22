package dedup

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// claimChunk is how many delivery ids one transaction copies.
const claimChunk = 10_000

// claimDeliveries claims the deliveries that the mirror has processed, so that a
// redelivery is a repeat to us too. It returns how many were new.
func (m *mirrorDB) claimDeliveries(ctx context.Context) (claimed int, err error) {
	if found, err := hasColumns(ctx, m.store.DB, "webhook_deliveries", "delivery_id", "processed_at"); err != nil || !found {
		return 0, err
	}
	unclaimed := `SELECT delivery_id FROM chunk`
	if m.adopted {
		unclaimed += ` WHERE NOT EXISTS (SELECT FROM processed_events WHERE event_id = delivery_id COLLATE "C" AND platform = 'github')`
	}
	if !m.DryRun {
		unclaimed = `INSERT INTO processed_events (event_id, platform)
			SELECT delivery_id, 'github' FROM chunk ORDER BY delivery_id COLLATE "C" ON CONFLICT DO NOTHING RETURNING 1`
	}
	for after := new(""); after != nil; {
		var n int
		from := *after
		err := m.store.DB.Transact(ctx, func(tx pgx.Tx) error {
			return tx.QueryRow(ctx, `
				WITH chunk AS (SELECT delivery_id FROM webhook_deliveries WHERE delivery_id > $1 AND processed_at IS NOT NULL ORDER BY 1 LIMIT $2),
				unclaimed AS (`+unclaimed+`)
				SELECT (SELECT max(delivery_id) FROM chunk), (SELECT count(*) FROM unclaimed)`, from, claimChunk).Scan(&after, &n)
		})
		if err != nil {
			return claimed, fmt.Errorf("copy webhook_deliveries: %w", err)
		}
		claimed += n
	}
	return claimed, nil
}

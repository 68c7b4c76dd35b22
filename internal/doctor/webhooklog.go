package doctor

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"labeltrail/internal/pg"
	"labeltrail/internal/timeline"
)

// flushEvery bounds the writes that requests can cause, signed or not.
const flushEvery = 5 * time.Second

// WebhookLog keeps when each platform's deliveries last had each outcome, for every replica
// and for the doctor to see. A delivery only counts itself in memory.
type WebhookLog struct {
	db  *pg.DB
	log *slog.Logger

	mu      sync.Mutex
	unsaved map[platformOutcome]tally
}

type platformOutcome struct {
	platform timeline.Platform
	outcome  string
}

type tally struct {
	deliveries int64
	last       time.Time
}

// NewWebhookLog returns a log that Run saves.
func NewWebhookLog(db *pg.DB, log *slog.Logger) *WebhookLog {
	return &WebhookLog{db: db, log: log, unsaved: map[platformOutcome]tally{}}
}

// Count notes a delivery. outcome is one of those of the metrics.
func (l *WebhookLog) Count(platform timeline.Platform, outcome string) {
	l.add(platformOutcome{platform, outcome}, tally{1, time.Now()})
}

func (l *WebhookLog) add(key platformOutcome, more tally) {
	l.mu.Lock()
	defer l.mu.Unlock()
	t := l.unsaved[key]
	if t.deliveries += more.deliveries; more.last.After(t.last) {
		t.last = more.last
	}
	l.unsaved[key] = t
}

// Run saves the counts from time to time, and once more when ctx ends.
func (l *WebhookLog) Run(ctx context.Context) {
	for ctx.Err() == nil {
		select {
		case <-time.After(flushEvery):
		case <-ctx.Done():
		}
		if err := l.flush(context.WithoutCancel(ctx)); err != nil && !pg.Unavailable(err) {
			l.log.Warn("save the count of deliveries", "error", err)
		}
	}
}

// flush keeps what it cannot save, so that an outage's own refusals are told afterwards.
func (l *WebhookLog) flush(ctx context.Context) (err error) {
	l.mu.Lock()
	unsaved := l.unsaved
	l.unsaved = map[platformOutcome]tally{}
	l.mu.Unlock()

	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	for key, t := range unsaved {
		if err == nil {
			_, err = l.db.Exec(ctx, `
				INSERT INTO lt_webhook_outcomes AS o (platform, outcome, deliveries, last_at) VALUES ($1, $2, $3, now() - $4::interval)
				ON CONFLICT (platform, outcome) DO UPDATE SET last_at = greatest(o.last_at, EXCLUDED.last_at),
					deliveries = EXCLUDED.deliveries + CASE WHEN o.last_at > now() - $5::interval THEN o.deliveries ELSE 0 END`,
				key.platform, key.outcome, t.deliveries, time.Since(t.last), recent)
		}
		if err != nil {
			l.add(key, t)
		}
	}
	return err
}

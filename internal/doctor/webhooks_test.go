package doctor

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/pg"
	"labeltrail/internal/timeline"
)

func TestWebhooksAreJudgedByWhatCameLast(t *testing.T) {
	db, url := migrated(t)
	b, log := newBed(t, url), NewWebhookLog(db.DB, slog.New(slog.DiscardHandler))
	b.withToken()
	came := func(platform timeline.Platform, outcome string, n int64, ago time.Duration) {
		log.add(platformOutcome{platform, outcome}, tally{n, time.Now().Add(-ago)})
		if err := log.flush(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	came(timeline.GitHub, "bad_signature", 9, 25*time.Hour)
	if r := b.want(""); !strings.Contains(text(r), "none has come yet") {
		t.Error(text(r))
	}
	came(timeline.GitLab, "bad_signature", 1, time.Hour)
	b.want("warning GitLab: 1 refused") // no secret is set for it, so it may be a stray

	came(timeline.GitHub, "bad_signature", 2, 5*time.Hour)
	came(timeline.GitHub, "bad_signature", 1, 6*time.Hour) // from another replica
	b.want("broken GitHub: 3 refused for a missing or wrong signature, the last 5 h ago, and none was ever accepted")
	came(timeline.GitHub, "stored", 1, 72*time.Hour)
	b.want("warning GitHub: 5 h ago, and none accepted since")
	came(timeline.GitHub, "ignored", 1, 10*time.Minute)
	if r := b.want("warning GitHub: 5 h ago / "); !strings.Contains(text(r), "the last was accepted 10 min ago") {
		t.Error(text(r))
	}
}

func TestAFloodOfRefusalsIsOneWriteAndOutlastsAFailedOne(t *testing.T) {
	db, _ := migrated(t)
	log := NewWebhookLog(db.DB, slog.New(slog.DiscardHandler))
	for range 10_000 {
		log.Count(timeline.GitHub, "bad_signature")
	}
	must(db.DB.Exec(t.Context(), `ALTER TABLE lt_webhook_outcomes RENAME TO away`))
	if log.flush(t.Context()) == nil {
		t.Fatal("the write did not fail")
	}
	must(db.DB.Exec(t.Context(), `ALTER TABLE away RENAME TO lt_webhook_outcomes`))
	for range 2 {
		if err := log.flush(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	// The first tuple of the first page has never been rewritten.
	if got := must(pg.One[string](t.Context(), db.DB, `SELECT string_agg(ctid || ' ' || deliveries, '; ') FROM lt_webhook_outcomes`)); got != "(0,1) 10000" {
		t.Errorf("got %s", got)
	}
}

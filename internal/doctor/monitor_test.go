package doctor

import (
	"log/slog"
	"strings"
	"testing"

	"labeltrail/internal/backfill"
	"labeltrail/internal/fake/fakegithub"
)

func TestMonitorLogsAFailureOnceAndSeesItMended(t *testing.T) {
	db, url := migrated(t)
	b := newBed(t, url)
	b.withToken()
	var log strings.Builder
	m := NewMonitor(must(backfill.New(b.settings(), db, slog.New(slog.NewTextHandler(&log, nil)))), b.settings())
	check := func(fault fakegithub.Fault) []Check {
		b.hub.Before(func(fakegithub.Request) fakegithub.Fault { return fault })
		m.check(t.Context(), 0)
		return m.FailedChecks(t.Context())
	}
	check(fakegithub.BadToken)
	if got := check(fakegithub.BadToken); len(got) != 1 || !got[0].Broken() || strings.Count(log.String(), "level=ERROR") != 1 {
		t.Errorf("got %v, and the log\n%s", got, &log)
	}
	if got := check(fakegithub.NoFault); len(got) > 0 || !strings.Contains(log.String(), "pass again") {
		t.Errorf("got %v, and the log\n%s", got, &log)
	}
	check(fakegithub.SecondaryBlind)
	if got := check(fakegithub.NoFault); len(got) > 0 || b.hub.Stats().Early > 0 {
		t.Errorf("a rate limit gave %v, and %d requests during its wait", got, b.hub.Stats().Early)
	}
}

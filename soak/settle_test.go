package soak

import (
	"time"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/fake/forge"
	"labeltrail/internal/testrig"
	"labeltrail/internal/timeline"
)

// stalledAfter is how long the work that is left may fail to shrink. The last repository
// counts as one until it is read, which takes longer as the scenario grows.
func (s scenario) stalledAfter() time.Duration {
	return max(5*time.Minute, time.Duration(s.actions)*time.Millisecond)
}

// awaitReads waits until every repository has had a read of a kind that began after
// since, and no target waits to be read.
func (s *sim) awaitReads(kind string, since time.Time) {
	least, shrank := -1, time.Now()
	for {
		// A short run leaves out the second looks that are due a minute after a delivery.
		left := query(s.fleet, pgx.RowTo[string], `
			SELECT concat_ws(' ', r.full_name, y.last_error) FROM lt_repos r JOIN lt_syncs y ON y.repo_id = r.id
			WHERE r.relabel_from IS NOT NULL OR NOT EXISTS (
				SELECT FROM lt_runs u WHERE u.repo_id = r.id AND u.kind = $1 AND u.phase = 'done' AND u.started_at > $2)
			UNION ALL
			SELECT concat_ws(' ', r.full_name, t.type, t.number) FROM lt_targets t JOIN lt_repos r ON r.id = t.repo_id
			WHERE t.read_due_at IS NOT NULL AND (NOT $3 OR t.read_failures > 0 OR t.read_due_at < now() + interval '3 seconds')`,
			kind, since, s.short)
		if len(left) == 0 {
			return
		}
		if least < 0 || len(left) < least {
			least, shrank = len(left), time.Now()
		}
		if time.Since(shrank) > s.stalledAfter() {
			s.Fatalf("the replicas have stalled, with %d left to read, such as %q", len(left), left[:min(len(left), 10)])
		}
		time.Sleep(max(200*time.Millisecond, time.Duration(s.actions)*2*time.Microsecond))
	}
}

// passLag lets the minute go by after which the store believes that something is absent.
func (s *sim) passLag(lastDelivery time.Time) {
	if !s.short {
		time.Sleep(time.Until(lastDelivery.Add(timeline.Lag + time.Second)))
		return
	}
	conn, done := s.connect()
	defer done()
	for _, sql := range []string{
		`UPDATE lt_targets SET marked_at = marked_at - $1::interval`,
		`UPDATE lt_labels SET listed_by = listed_by - $1::interval`,
	} {
		testrig.Eventually(s, time.Minute, "a turn at the locks", func() bool {
			_, err := conn.Exec(s.Context(), sql, timeline.Lag)
			return err == nil
		})
	}
}

// readInFull brings the daily full read forward, and waits for it.
func (s *sim) readInFull() {
	testrig.Eventually(s, s.stalledAfter(), "earlier full reads to end", func() bool {
		return len(query(s.fleet, pgx.RowTo[int64], `SELECT id FROM lt_runs WHERE kind = 'full' AND finished_at IS NULL`)) == 0
	})
	since := time.Now()
	for _, h := range s.hosts {
		for _, name := range h.repos(func(*forge.Repo) bool { return true }) {
			s.requestRead(name, true)
		}
	}
	s.awaitReads("full", since)
}

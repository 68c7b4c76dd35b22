package soak

import (
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"labeltrail/internal/fake/mirror"
	"labeltrail/internal/testrig"
)

// mirrorWriter is a mirror that stays up, and writes to label_events beside the replicas.
type mirrorWriter struct {
	*mirror.Live
	host    *host
	queue   []mirror.Row // not yet written
	written map[mirror.Kind]int
}

func newMirror(h *host) *mirrorWriter {
	live := mirror.NewLive(h.world, h.seed)
	// A mirror's row has only a name to say whose it is, and a round's rows are all written after its renames.
	h.options.Reserved = live.Has
	return &mirrorWriter{Live: live, host: h, written: map[mirror.Kind]int{}}
}

// adoptMirrorsSchema makes the database a mirror's, and converts it.
func (f *fleet) adoptMirrorsSchema() {
	conn, done := f.connect()
	defer done()
	_, err := conn.Exec(f.t.Context(), mirror.Schema)
	must(f.t, err)
	if _, stderr, code := testrig.Run(f.t, append(slices.Clip(f.env), "DATABASE_URL="+f.postgres.URL()), "dedup"); code != 0 {
		f.t.Fatalf("dedup ended with code %d: %s", code, stderr)
	}
}

// writeAsMirror inserts the rows that are due, one to a transaction. While the database is down or
// read-only they wait; any other error, and any long wait for a lock, fails the run.
func (s *sim) writeAsMirror(names []string) {
	m := s.mirror
	conn, err := pgx.Connect(s.Context(), s.postgres.URL())
	if err != nil {
		return
	}
	defer conn.Close(s.Context())
	_, err = conn.Exec(s.Context(), `SET lock_timeout = '3s'`)
	if err == nil {
		_, err = conn.Exec(s.Context(), `INSERT INTO repos SELECT unnest($1::text[]), NULL, true ON CONFLICT DO NOTHING`, names)
	}
	for err == nil && len(m.queue) > 0 {
		if _, err = conn.Exec(s.Context(), mirror.Insert, m.queue[0].Values()...); err == nil {
			m.written[m.queue[0].Kind]++
			m.queue = m.queue[1:]
		}
	}
	const readOnly, shutDown, crashed = "25006", "57P01", "57P02"
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && !slices.Contains([]string{readOnly, shutDown, crashed}, refusal.Code) {
		s.Errorf("the mirror could not write: %v", err)
	}
}

// finishMirror writes the mirror's last rows, and waits until all have been taken in.
func (s *sim) finishMirror() {
	m := s.mirror
	m.queue = append(m.queue, m.Take(m.host.world.Clock.Now().Add(time.Hour))...)
	testrig.Eventually(s, s.stalledAfter(), "the mirror's rows to be taken in", func() bool {
		s.writeAsMirror(m.Names())
		return len(m.queue) == 0 && len(query(s.fleet, pgx.RowTo[int64], `SELECT id FROM label_events WHERE target_id IS NULL LIMIT 1`)) == 0
	})
	if s.say("the mirror's inserts, under %d names: %v", len(m.Names()), m.written); m.written[mirror.Hook] == 0 || m.written[mirror.Copied] == 0 {
		s.Error("the mirror wrote no webhook's row, or no copy")
	}
}

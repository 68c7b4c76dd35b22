package store

import (
	"math/rand/v2"
	"testing"

	"github.com/jackc/pgx/v5"

	"labeltrail/internal/testrig"
)

// Whichever columns the rows of one statement need, what is loaded is what was wanted.
func TestWritesLeaveOutNoNeededColumn(t *testing.T) {
	t.Parallel()
	type row struct {
		a, c, d int64
		b       bool
	}
	rows := newTable(tableSpec[row]{name: "narrow", target: "id", rest: []column[row]{
		nullBigint("a", func(r *row) *int64 { return &r.a }), boolean("b", func(r *row) *bool { return &r.b }),
		nullBigint("c", func(r *row) *int64 { return &r.c }), nullBigint("d", func(r *row) *int64 { return &r.d }),
	}})
	conn, err := pgx.Connect(t.Context(), testrig.Database(t))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	testrig.SQL{TB: t, DB: conn}.Exec(`CREATE TABLE narrow (id bigint PRIMARY KEY, a bigint, b boolean NOT NULL, c bigint, d bigint)`)

	random, stored := rand.New(rand.NewPCG(1, 1)), map[TargetID]*row{}
	for round := range 200 {
		// Two new rows, and two that the last round made.
		ids, wanted := []TargetID{TargetID(2 * round), TargetID(2*round + 1), TargetID(2*round + 2), TargetID(2*round + 3)}, map[TargetID]row{}
		var w writes[row]
		for _, id := range ids {
			wanted[id] = row{a: random.Int64N(2), b: random.IntN(2) == 0, c: random.Int64N(2), d: random.Int64N(2)}
			rows.put(&w, id, stored[id], new(wanted[id]))
		}
		batch := &pgx.Batch{}
		rows.queue(batch, w)
		rows.queueLoad(batch, ids, "", func(id TargetID, r row) { stored[id] = &r })
		if err := conn.SendBatch(t.Context(), batch).Close(); err != nil {
			t.Fatal(err)
		}
		for _, id := range ids {
			if *stored[id] != wanted[id] {
				t.Fatalf("round %d stored %+v, want %+v", round, *stored[id], wanted[id])
			}
		}
	}
}

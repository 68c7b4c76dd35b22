package pg

import (
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
)

// Another program's row may be dated infinity, or in a year that JSON cannot spell. Such a
// time is read as the nearer of these, so that it spoils no answer.
var (
	Earliest = time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)
	Latest   = time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC)
)

var timeType = &pgtype.Type{Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: &boundedTimeCodec{}}

type boundedTimeCodec struct{ pgtype.TimestamptzCodec }

func (c *boundedTimeCodec) PlanScan(m *pgtype.Map, oid uint32, format int16, target any) pgtype.ScanPlan {
	if _, ok := target.(*time.Time); !ok {
		return c.TimestamptzCodec.PlanScan(m, oid, format, target)
	}
	return boundedTimePlan{c.TimestamptzCodec.PlanScan(m, oid, format, (*boundedTime)(nil))}
}

type boundedTimePlan struct{ next pgtype.ScanPlan }

func (p boundedTimePlan) Scan(src []byte, target any) error {
	return p.next.Scan(src, (*boundedTime)(target.(*time.Time)))
}

type boundedTime time.Time

func (b *boundedTime) ScanTimestamptz(t pgtype.Timestamptz) error {
	switch {
	case !t.Valid:
		return errors.New("cannot scan NULL into *time.Time")
	case t.InfinityModifier == pgtype.Infinity || t.Time.After(Latest):
		t.Time = Latest
	case t.InfinityModifier == pgtype.NegativeInfinity || t.Time.Before(Earliest):
		t.Time = Earliest
	}
	*b = boundedTime(t.Time)
	return nil
}

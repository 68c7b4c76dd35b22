package query

import (
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"strings"
	"time"

	"labeltrail/internal/timeline"
)

// cursorKind keeps one listing's cursor from being read as another's.
type cursorKind byte

const (
	historyCursor cursorKind = iota + 1
	targetCursor
	signCursor
	feedCursor
	wideTargetCursor
	newerSignCursor
	lengthCursor
)

// maxCursorYear keeps a cursor's time within PostgreSQL's.
const maxCursorYear = 200_000

var errCursor = timeline.Errorf(timeline.ErrInvalid, "the cursor is not one that this listing gave: pass next_cursor unchanged, or leave it out to begin")

// spell writes a cursor with a checksum, so that a mangled one is refused and not misread.
func (k cursorKind) spell(fields ...int64) string {
	b := []byte{byte(k)}
	for _, n := range fields {
		b = binary.AppendVarint(b, n)
	}
	return base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint32(b, crc32.ChecksumIEEE(b)))
}

// parse reads a cursor of count fields. It returns nil for an empty one.
func (k cursorKind) parse(cursor string, count int) ([]int64, error) {
	if cursor = strings.TrimSpace(cursor); cursor == "" {
		return nil, nil
	}
	b, _ := base64.RawURLEncoding.DecodeString(cursor) // whatever is wrong, it is not spelt back alike
	b = b[min(len(b), 1):]
	fields := make([]int64, count)
	for i := range fields {
		var size int
		fields[i], size = binary.Varint(b)
		b = b[max(size, 0):]
	}
	if k.spell(fields...) != cursor {
		return nil, errCursor
	}
	return fields, nil
}

// position is a place in an order of time, with two numbers to break ties.
type position struct {
	at      time.Time
	seq, id int64
}

func (k cursorKind) spellPosition(p position) *string {
	return new(k.spell(p.at.UnixMicro(), p.seq, p.id))
}

// parsePosition returns nil for an empty cursor.
func (k cursorKind) parsePosition(cursor string) (*position, error) {
	n, err := k.parse(cursor, 3)
	if n == nil {
		return nil, err
	}
	p := &position{time.UnixMicro(n[0]).UTC(), n[1], n[2]}
	if p.at.Year() < 0 || p.at.Year() > maxCursorYear {
		return nil, errCursor
	}
	return p, nil
}

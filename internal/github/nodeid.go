package github

import (
	"bytes"
	"encoding/base64"
	"strconv"
	"strings"

	"labeltrail/internal/timeline"
)

// nodeNumber returns the database id inside a node id. Events and labels have no other
// key that is the same in both of GitHub's spellings, and in its webhooks. The encodings
// are undocumented, so an id in neither gets a stand-in.
func nodeNumber(id string) int64 {
	var n int64
	if _, packed, ok := strings.Cut(id, "_"); ok {
		n = nextNumber(packed)
	} else {
		n = legacyNumber(id)
	}
	if n <= 0 {
		return timeline.StandInID(id)
	}
	return n
}

// legacyNumber reads base64 of "0<length>:<type><number>".
func legacyNumber(id string) int64 {
	text, err := base64.StdEncoding.DecodeString(id)
	length, rest, ok := bytes.Cut(text, []byte(":"))
	size, _ := strconv.Atoi(string(length))
	if err != nil || !ok || size <= 0 || size >= len(rest) {
		return 0
	}
	n, err := strconv.ParseInt(string(rest[size:]), 10, 64)
	if err != nil {
		return 0
	}
	return n
}

// nextNumber reads the last of a MessagePack array of unsigned integers.
func nextNumber(packed string) int64 {
	var buf [48]byte
	b, err := base64.RawURLEncoding.AppendDecode(buf[:0], []byte(strings.TrimRight(packed, "=")))
	if err != nil || len(b) == 0 || b[0]&0xf0 != 0x90 {
		return 0
	}
	count, b := b[0]&0x0f, b[1:]
	var n uint64
	for range count {
		if len(b) == 0 {
			return 0
		}
		tag, size := b[0], 0
		switch b = b[1:]; {
		case tag < 0x80:
			n = uint64(tag)
		case 0xcc <= tag && tag <= 0xcf:
			n, size = 0, 1<<(tag-0xcc)
		default:
			return 0
		}
		if len(b) < size {
			return 0
		}
		for _, c := range b[:size] {
			n = n<<8 | uint64(c)
		}
		b = b[size:]
	}
	if len(b) > 0 {
		return 0
	}
	return int64(n)
}

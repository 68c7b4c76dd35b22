package timeline

import (
	"crypto/sha256"
	"encoding/binary"
	"strconv"
	"strings"
	"unicode/utf8"
)

// MaxText is the most characters kept of a name, login or title.
const MaxText = 255

// Text makes a provider's string storable: PostgreSQL takes no NUL and no broken
// UTF-8, and the name columns hold MaxText characters.
func Text(s string) string {
	s = s[:min(len(s), utf8.UTFMax*(MaxText+1))] // or a huge one would be copied four times over
	s = strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
	if len(s) > MaxText && utf8.RuneCountInString(s) > MaxText {
		return string([]rune(s)[:MaxText])
	}
	return s
}

// Color returns a label colour as six lower-case hex digits, or "" if it is not one.
func Color(s string) string {
	s = strings.ToLower(strings.TrimPrefix(s, "#"))
	if len(s) == 3 {
		s = string([]byte{s[0], s[0], s[1], s[1], s[2], s[2]})
	}
	if len(s) != 6 || strings.Trim(s, "0123456789abcdef") != "" {
		return ""
	}
	return s
}

// StandInID returns a stable negative id for something that has no number. The
// hash is cryptographic because users choose label names.
func StandInID(text string) int64 {
	sum := sha256.Sum256([]byte(text))
	return -1 - int64(binary.BigEndian.Uint64(sum[:])>>1)
}

// SightingID identifies a sighting within its target, whenever it arrives.
func SightingID(deliveryID string, label LabelID, action Action) int64 {
	return StandInID(string(action) + " " + strconv.FormatInt(int64(label), 10) + " " + deliveryID)
}

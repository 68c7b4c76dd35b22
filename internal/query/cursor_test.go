package query

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"labeltrail/internal/timeline"
)

func FuzzCursor(f *testing.F) {
	f.Add(historyCursor.spell(1772633106000000, 1<<62, 7), int64(1), int64(-1), int64(0))
	f.Add(historyCursor.spell(math.MaxInt64, 0, 0), int64(math.MinInt64), int64(math.MaxInt64), int64(5))
	f.Add(feedCursor.spell(1, 2, 0, 900, 4), int64(0), int64(0), int64(0))
	f.Add(feedCursor.spell(1, 2, 0, -1, 4), int64(0), int64(0), int64(0))
	f.Add("_____________________w", int64(3), int64(2), int64(1))
	f.Fuzz(func(t *testing.T, text string, a, b, c int64) {
		p, err := historyCursor.parsePosition(text)
		if p != nil && *historyCursor.spellPosition(*p) != strings.TrimSpace(text) || err != nil && !errors.Is(err, timeline.ErrInvalid) {
			t.Fatalf("history: %v, %v", p, err)
		}
		at, err := parseFeedPlace(text)
		if at != nil && at.xid < 0 || err != nil && !errors.Is(err, timeline.ErrInvalid) {
			t.Fatalf("feed: %v, %v", at, err)
		}
		if at != nil { // one with no mark is spelt anew, so it is the place that must come back
			if again, err := parseFeedPlace(at.cursor()); err != nil || *again != *at {
				t.Fatalf("feed: %v reads back as %v, %v", at, again, err)
			}
		}

		cursor := signCursor.spell(a, b, c)
		if got, err := signCursor.parse(cursor, 3); err != nil || !slices.Equal(got, []int64{a, b, c}) {
			t.Fatalf("%s reads back as %v, %v", cursor, got, err)
		}
		if _, err := historyCursor.parse(cursor, 3); err == nil {
			t.Fatal("another listing took the cursor")
		}
		if _, err := signCursor.parse(cursor[:len(cursor)-1], 3); err == nil {
			t.Fatal("a cut cursor was taken")
		}
	})
}

func TestAFeedCursorWithNoMarkIsStillRead(t *testing.T) {
	place, err := parseFeedPlace(feedCursor.spell(1, 2, 0, 740, 9))
	if err != nil || *place != (feedPlace{database: 1, scope: 2, xid: 740, id: 9}) {
		t.Errorf("got %+v, %v", place, err)
	}
}

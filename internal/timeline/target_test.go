package timeline

import (
	"testing"
	"time"
)

func TestLateDescriptionOnlyFillsGaps(t *testing.T) {
	at := time.Unix(1000, 0)
	closed := Target{Status: Closed, Confidential: true, UpdatedAt: at, ClosedAt: at}
	late := Target{Status: Open, Title: "t", Author: Actor{1, "a"}, UpdatedAt: at.Add(-time.Second)}
	want := closed
	want.Title, want.Author = "t", Actor{1, "a"}
	if a, b := closed.Updated(late), late.Updated(closed); a != want || b != want {
		t.Errorf("got %+v and %+v, want %+v in either order", a, b, want)
	}
}

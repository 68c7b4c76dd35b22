package gitlab

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"labeltrail/internal/fake/fakegitlab"
	"labeltrail/internal/fake/forge"
	"labeltrail/internal/timeline"
)

func TestStateEventsAreAskedForOnlyWhereThereMayBeAny(t *testing.T) {
	b := newBed(t, fakegitlab.Options{Behaviour: fakegitlab.Behaviour{MaxPerPage: 2, NewGhost: true}})
	untouched, reopened, merged := b.OpenDraft(b.repo, b.ann, "x", b.bug), b.issue(), b.OpenDraft(b.repo, b.ann, "y")
	b.Close(reopened, b.ann)
	b.Reopen(reopened, b.ann)
	b.Clock.Advance(time.Hour)
	b.Close(merged, b.bob)
	b.Reopen(merged, b.ann)
	b.SetDraft(merged, false, b.ann)
	b.Merge(merged, b.ann)
	b.DeleteAccount(b.bob)
	for _, c := range []struct {
		target   *forge.Target
		want     string
		requests int
	}{
		{untouched, "", 0},
		{reopened, "closed/ann 12:00, reopened/ann 12:00", 1},
		{merged, "closed/ 13:00, reopened/ann 13:00, merged/ann 13:00", 2},
	} {
		before, snap := b.fake.Stats().States, b.snapshot(c.target)
		var got []string
		for _, s := range snap.States {
			got = append(got, fmt.Sprintf("%s/%s %s", s.Action, s.Actor.Login, s.At.Format("15:04")))
		}
		requests := b.fake.Stats().States - before
		if strings.Join(got, ", ") != c.want || requests != c.requests || snap.StateHistory != timeline.ClosesOnly || snap.Draft != (c.target == untouched) {
			t.Errorf("want %q in %d requests, got %q in %d: %+v", c.want, c.requests, got, requests, snap)
		}
	}
}

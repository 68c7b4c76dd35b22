package reconcile

import (
	"fmt"
	"testing"
	"time"
)

func TestARunningMirrorsRowWaitsForALaterRead(t *testing.T) {
	for rows, want := range map[string]string{"+500.5A": "c c 1 on:A true", "+500A": "c c 1 on:A true", "+0A": "1c c false"} {
		ev := evidence("+0A -5A", "", 20000, false)
		ev.Imports = imported(rows)
		ev.Imports[0].ReceivedAt = ev.Read.BeganAt.Add(time.Second)
		res := Target(ev, window)
		if got := fmt.Sprint(describeImports(res), " ", !res.NextRead.IsZero()); got != want {
			t.Errorf("%s: got %s, want %s", rows, got, want)
		}
	}
}

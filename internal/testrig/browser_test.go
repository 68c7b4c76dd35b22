package testrig

import (
	"os"
	"testing"
)

func TestChromiumIsFoundUnlessThereIsSaidToBeNone(t *testing.T) {
	for said, wantSkip := range map[string]bool{"": false, "1": true} {
		t.Setenv("LABELTRAIL_CHROMIUM", os.Args[0])
		t.Setenv("LABELTRAIL_NO_BROWSER", said)
		var inner *testing.T
		t.Run("asking", func(t *testing.T) {
			inner = t
			Chromium(t)
		})
		if inner.Skipped() != wantSkip {
			t.Errorf("with LABELTRAIL_NO_BROWSER=%q, skipped is %t", said, inner.Skipped())
		}
	}
}

package github

import (
	"math"
	"testing"

	"labeltrail/internal/fake/fakegithub"
	"labeltrail/internal/timeline"
)

// publicIDs were seen on github.com, beside their numbers.
var publicIDs = map[string]int64{
	"MDEyOkxhYmVsZWRFdmVudDMyMjYzMjU2NTg=": 3226325658,
	"MDU6TGFiZWwyNTEwMzMzNzcy":             2510333772,
	"LE_lADOCNXcUc6GaFiazwAAAALsE-a9":      12550661821,
	"UNLE_lADOCNXcUc6GaFiazwAAAALsE-dV":    12550661973,
	"LA_kwDOAIy5dc7O7IS5":                  3471606969,
	"MDQ6VXNlcjM0MDczMDM=":                 3407303,
	"U_kgDOADP9xw":                         3407303,
}

func TestNodeNumberOfRealIDs(t *testing.T) {
	for id, want := range publicIDs {
		if got := nodeNumber(id); got != want {
			t.Errorf("%s holds %d, want %d", id, got, want)
		}
	}
}

func TestAnIDWithNoNumberGetsAStandIn(t *testing.T) {
	for why, id := range map[string]string{
		"empty":              "",
		"not base64":         "LE_!!!",
		"cut short":          "LE_lADOCNXcUc6GaFiazwAAAALs",
		"bytes left over":    "U_kgDOADP9xwAA",
		"ends in a string":   "LE_kgChYQ",
		"past 63 bits":       "LE_kgDP__________8",
		"legacy, no number":  "MDU6TGFiZWw=",
		"legacy, with words": "MDU6TGFiZWxhYmM=",
	} {
		if got := nodeNumber(id); got != timeline.StandInID(id) {
			t.Errorf("%s: %q holds %d", why, id, got)
		}
	}
}

func FuzzNodeID(f *testing.F) {
	for id := range publicIDs {
		f.Add(id)
	}
	f.Fuzz(func(t *testing.T, id string) {
		if n := nodeNumber(id); n <= 0 && n != timeline.StandInID(id) {
			t.Errorf("%q gives %d, which is neither a number nor its stand-in", id, n)
		}
	})
}

func FuzzBothSpellingsHoldOneNumber(f *testing.F) {
	for _, n := range []int64{1, 127, 128, 255, 256, 1 << 16, 1<<32 - 1, 1 << 32, math.MaxInt64} {
		f.Add(uint32(n), n)
	}
	f.Fuzz(func(t *testing.T, parent uint32, n int64) {
		n = max(n&math.MaxInt64, 1)
		for _, id := range []string{fakegithub.LegacyNodeID("LabeledEvent", n), fakegithub.NextNodeID("LabeledEvent", int64(parent), int64(parent)<<8, n)} {
			if got := nodeNumber(id); got != n {
				t.Errorf("%s holds %d, want %d", id, got, n)
			}
		}
	})
}

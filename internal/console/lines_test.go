package console

import (
	"strings"
	"testing"
)

func TestLinesEscapesAcrossWrites(t *testing.T) {
	var out strings.Builder
	lines := NewLines(&out)
	for _, b := range []byte("a\x1b[2J,é\n\u202eb\n") {
		if _, err := lines.Write([]byte{b}); err != nil {
			t.Fatal(err)
		}
	}
	if want := `a\x1b[2J,é` + "\n" + `\u202eb` + "\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

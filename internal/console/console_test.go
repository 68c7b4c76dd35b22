package console

import (
	"math"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

func TestText(t *testing.T) {
	for text, want := range map[string]string{
		"größe/日本語 🐛":        "größe/日本語 🐛",
		"\x1b[31mred":        `\x1b[31mred`,
		"a\tb\r\nc":          `a\tb\r\nc`,
		"\u009b2J":           `\u009b2J`,
		"\x9b2J":             "\uFFFD2J",
		"abc\u202edef\u2028": `abc\u202edef\u2028`,
	} {
		if got := Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
}

func table(rows ...[]string) string {
	var out strings.Builder
	t := NewTable(&out, "LABEL", "BY", "NOTE")
	for _, row := range rows {
		t.Row(row...)
	}
	_ = t.Flush()
	return out.String()
}

func TestTable(t *testing.T) {
	got := table([]string{"a\tb", "", "x"}, []string{"größer", "ann", "y"})
	if want := "LABEL   BY   NOTE\na\\tb    -    x\ngrößer  ann  y\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func FuzzACellStaysInItsRow(f *testing.F) {
	for _, cell := range []string{"bug", "a\nb", "\x1b]0;title\a", "\xff", "\f\v"} {
		f.Add(cell)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		got := table([]string{cell, "ann", "end"})
		if !utf8.ValidString(got) || strings.Count(got, "\n") != 2 || strings.ContainsAny(got, "\x1b\r\t\f\u009b\u202e") || !strings.HasSuffix(got, "  ann  end\n") {
			t.Errorf("%q gives %q", cell, got)
		}
	})
}

func TestCount(t *testing.T) {
	for n, want := range map[int64]string{0: "0", 999: "999", 1000: "1,000", -100: "-100", -123456: "-123,456", math.MinInt64: "-9,223,372,036,854,775,808"} {
		if got := Count(n); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestProgressOffATerminalIsPlainLinesNowAndThen(t *testing.T) {
	var out strings.Builder
	p := NewProgress(&out)
	p.Show("targets", 500, 2000)
	p.shownAt = time.Now().Add(time.Hour)
	p.Show("targets", 501, 2000)
	p.shownAt = time.Time{}
	p.Show("targets", 2001, 2000)
	p.Say("waiting\x1b")
	p.Clear()
	if want := "[#####---------------] 500 of 2,000 targets\n[####################] 2,000 of 2,000 targets\nwaiting\\x1b\n"; out.String() != want {
		t.Errorf("got\n%swant\n%s", &out, want)
	}
}

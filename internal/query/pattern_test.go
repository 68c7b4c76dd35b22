package query

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func TestAPatternFitsWhatItsRegularExpressionDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(letters []rune) string {
		text := make([]rune, random.IntN(7))
		for i := range text {
			text[i] = letters[random.IntN(len(letters))]
		}
		return string(text)
	}
	fitted := 0
	for range 5000 {
		typed, name := draw([]rune("aé**?")), draw([]rune("aaé*"))
		want := regexp.MustCompile("^" + strings.NewReplacer("*", ".*", "?", ".").Replace(typed) + "$").MatchString(name)
		if got := newPattern(typed).fits([]rune(name)); got != want {
			t.Fatalf("%q fits %q: got %t", typed, name, got)
		} else if got {
			fitted++
		}
	}
	if fitted < 500 {
		t.Errorf("only %d fitted", fitted)
	}
}

func BenchmarkPattern(b *testing.B) {
	name := []rune("area: the name of a label")
	for kind, typed := range map[string]string{"one asterisk": "*x", "250 asterisks": strings.Repeat("*", 250) + "x", "125 asterisks apart": strings.Repeat("*a", 125)} {
		b.Run(kind, func(b *testing.B) {
			for p := newPattern(typed); b.Loop(); {
				p.fits(name)
			}
		})
	}
}

package query

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// pattern is a folded name in which * stands for any characters, and ? for one.
type pattern []rune

func newPattern(typed string) pattern {
	return slices.CompactFunc([]rune(fold(typed)), func(a, b rune) bool { return a == '*' && b == '*' })
}

// fits goes back only to the last *, so it passes over the pattern at most once for each character of the name.
func (p pattern) fits(name []rune) bool {
	i, afterStar, starEnd := 0, -1, 0
	for j := 0; j < len(name); {
		switch {
		case i < len(p) && p[i] == '*':
			i++
			afterStar, starEnd = i, j
		case i < len(p) && (p[i] == '?' || p[i] == name[j]):
			i, j = i+1, j+1
		case afterStar >= 0:
			starEnd++
			i, j = afterStar, starEnd
		default:
			return false
		}
	}
	return i == len(p) || (i == len(p)-1 && p[i] == '*')
}

var emojiCode = regexp.MustCompile(`:[a-z0-9_+-]+:`)

// withoutEmoji makes one name of ":sparkles: feature", as GitHub stores it, and "✨ feature", as it shows it.
func withoutEmoji(folded string) string {
	return strings.Join(strings.FieldsFunc(emojiCode.ReplaceAllString(folded, " "), func(r rune) bool {
		return unicode.In(r, unicode.Space, unicode.So, unicode.Sk, unicode.Cf, unicode.Variation_Selector)
	}), " ")
}

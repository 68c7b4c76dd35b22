package provider

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestDecodeBoundsDepthAndMembers(t *testing.T) {
	list := func(n int) string { return "[" + strings.Repeat("{},", n-1) + "{}]" }
	nested := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	for name, c := range map[string]struct {
		value        string
		ok, tooLarge bool
	}{
		"the longest list":       {value: list(maxMembers), ok: true},
		"two of them":            {value: "[" + list(maxMembers) + "," + list(maxMembers) + "]", ok: true},
		"one more":               {value: list(maxMembers + 1), tooLarge: true},
		"an object":              {value: "{" + strings.Repeat(`"a":1,`, maxMembers) + `"a":1}`, tooLarge: true},
		"text that looks so":     {value: `"\"` + list(maxMembers+1) + nested(2*maxDepth) + `"`, ok: true},
		"after a backslash":      {value: `["\\",` + list(maxMembers+1) + "]", tooLarge: true},
		"the deepest":            {value: nested(maxDepth - 1), ok: true},
		"deeper":                 {value: nested(maxDepth)},
		"closed before it opens": {value: "]]]]" + list(maxMembers)},
	} {
		err := Decode([]byte(`{"unused":`+c.value+`}`), &struct{}{})
		if (err == nil) != c.ok || errors.Is(err, ErrTooLarge) != c.tooLarge {
			t.Errorf("%s: %.100v", name, err)
		}
	}
}

func TestDecodeCutsLongStringsBetweenEscapes(t *testing.T) {
	for spelt, meant := range map[string]string{"x": "x", `\"`: `"`, `\\`: `\`, `\u00e9`: "é"} {
		for offset := range 6 {
			lead := strings.Repeat("-", offset)
			long := `"` + lead + strings.Repeat(spelt, 2*maxString) + `"`
			var got []string
			if err := Decode([]byte(`[`+long+`,"between",`+long+`]`), &got); err != nil {
				t.Fatalf("%s after %d bytes: %.100v", spelt, offset, err)
			}
			want := lead + strings.Repeat(meant, (maxString-offset+len(spelt)-1)/len(spelt))
			if !slices.Equal(got, []string{want, "between", want}) {
				t.Errorf("%s after %d bytes: got %.20q", spelt, offset, got)
			}
		}
	}
	for _, end := range []string{"", `\`, `\u0`} {
		if Decode([]byte(`"`+strings.Repeat("x", 2*maxString)+end), new(string)) == nil {
			t.Errorf("a string that ends in %q was taken", end)
		}
	}
}

package timeline

import (
	"errors"
	"strings"
	"testing"
	"time"
)

var refCases = map[string]Ref{
	"Acme/Widgets":                            {GitHub, "Acme/Widgets", TargetKey{}},
	" acme/widgets.js #7\r\n":                 {GitHub, "acme/widgets.js", TargetKey{"", 7}},
	"<https://GitHub.com/acme/w/>":            {GitHub, "acme/w", TargetKey{}},
	"www.github.com/acme/w/tree/main":         {GitHub, "acme/w", TargetKey{}},
	"https://github.com/acme/w#readme":        {GitHub, "acme/w", TargetKey{}},
	"git@github.com:acme/w.git":               {GitHub, "acme/w", TargetKey{}},
	"https://github.com/a/w/pull/7/files?w=1": {GitHub, "a/w", TargetKey{PR, 7}},
	"https://github.com/a/w/issues/7#event-1": {GitHub, "a/w", TargetKey{Issue, 7}},
	"https://ghe.example/a/w/pull/7":          {GitHub, "a/w", TargetKey{PR, 7}},
	"gitlab.com/g/s/p":                        {GitLab, "gitlab.com/g/s/p", TargetKey{}},
	"gitlab.com/g/p#7":                        {GitLab, "gitlab.com/g/p", TargetKey{Issue, 7}},
	"gitlab.com/g/p!7":                        {GitLab, "gitlab.com/g/p", TargetKey{PR, 7}},
	"https://gitlab.com/g/p/issues/7":         {GitLab, "gitlab.com/g/p", TargetKey{Issue, 7}},
	"http://lab:81/g/s/p/-/merge_requests/7":  {GitLab, "lab:81/g/s/p", TargetKey{PR, 7}},
	"https://gitlab.com/g/p/-/work_items/7#n": {GitLab, "gitlab.com/g/p", TargetKey{Issue, 7}},
}

func TestParseRef(t *testing.T) {
	for input, want := range refCases {
		if got, err := ParseRef(input, "ghe.example"); err != nil || got != want {
			t.Errorf("ParseRef(%q) = %+v, %v; want %+v", input, got, err, want)
		}
	}
	for _, input := range []string{"", "acme", "a/b/c", "a/b#", "a/b#0", "a/b#x", "a/b#2147483648", "a/b c", "a/..", "a/b\x00", "https://github.com/a", "a/" + strings.Repeat("b", 300)} {
		if got, err := ParseRef(input, ""); !errors.Is(err, ErrInvalid) {
			t.Errorf("ParseRef(%q) = %+v, %v; want it refused", input, got, err)
		}
	}
}

func FuzzParseRef(f *testing.F) {
	for input := range refCases {
		f.Add(input)
	}
	f.Fuzz(func(t *testing.T, input string) {
		ref, err := ParseRef(input, "ghe.example")
		if err == nil && (Text(ref.FullName) != ref.FullName || !strings.Contains(ref.FullName, "/") || ref.Target.Number > MaxNumber) {
			t.Errorf("ParseRef(%q) = %+v, which cannot be stored", input, ref)
		}
	})
}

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

package layout

import (
	"slices"
	"strings"
	"testing"

	"labeltrail/internal/query"
)

func TestUsersTextIsCode(t *testing.T) {
	for text, want := range map[string]string{
		"": "", "1,484": "1,484", "3d 4h": "3d 4h", "2026-03-04T14:05:06Z": "2026-03-04T14:05:06Z",
		"@ann fixes #7 :tada:": "`@ann fixes #7 :tada:`", "1 @ann": "`1 @ann`", "a|@b": "`a\\|@b`", `a\|@b`: "`a\\\u200b\\|@b`",
		"` @ann ``": "``` ` @ann `` ```", "a\n/close": "`a\\n/close`",
	} {
		if got := cell(text); got != want {
			t.Errorf("%q is written %q, want %q", text, got, want)
		}
	}
}

func TestMarkdownFitsAnIssueAndSaysWhatItLacks(t *testing.T) {
	for title, want := range map[string]string{"short": "These are the first 60 of 2,000.", strings.Repeat("long", 250): "These are the first 14 of 2,000."} {
		m := NewMarkdown(query.Filter{}, Layout{}.Targets())
		var out strings.Builder
		for range 2 {
			items := slices.Repeat([]query.LabelledTarget{{Subject: query.Subject{Title: &title}}}, 1000)
			if err := m.Add(query.Notes{Warnings: []string{`no label is named "@ann"`}}, items); err != nil {
				t.Fatal(err)
			}
		}
		if err := m.Write(&out); err != nil || out.Len() > 65536/4 || !strings.Contains(out.String(), want) ||
			!strings.HasPrefix(out.String(), "> **Warning:** `no label is named \"@ann\"`\n\n| Repository | Type | Number |") {
			t.Errorf("%v, %d bytes:\n%s", err, out.Len(), &out)
		}
	}
}

package web

import (
	"hash/crc32"
	"html/template"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"labeltrail/internal/console"
	"labeltrail/internal/judge"
	"labeltrail/internal/query"
	"labeltrail/internal/timeline"
	"labeltrail/internal/when"
)

var functions = template.FuncMap{
	"text":       console.Text, // shows what could hide or reverse text
	"chip":       newChip,
	"figure":     func(count int64, path string) figure { return figure{Count: count, Path: path} },
	"eventName":  eventName,
	"eventClass": eventClass,
	"who":        who,
	"count":      console.Count[int],
	"count64":    console.Count[int64],
	"exact":      when.Format,
	"share":      func(part, whole int) percent { return 100 * percent(part) / percent(max(whole, part, 1)) },
	"money":      judge.Money,
	"kind":       func(k query.SignKind) string { return signNames[k] },
	"deref":      console.Cell[string],
	"repo":       func(name string) repoName { return repoName(name) },
}

// inZone returns the functions that write times.
func inZone(zone *time.Location) template.FuncMap {
	return template.FuncMap{
		"stamp": func(t time.Time) string { return stamp(t, zone) },
		"day":   func(t time.Time) string { return t.In(zone).Format(dayLayout) },
		"ago":   func(t time.Time) string { return ago(t.In(zone)) },
		"zone":  zone.String,

		"prose":    func(text string) template.HTML { return prose(text, zone) },
		"sentence": func(text string) template.HTML { return prose(sentence(text), zone) },
	}
}

// byClock returns the functions that write lengths.
func byClock(clock query.Clock) template.FuncMap {
	return template.FuncMap{
		"length": clock.Length,
		// A length is nil when nothing certain stands behind it.
		"lengthOrDash": func(seconds *float64) string {
			if seconds == nil {
				return "–"
			}
			return clock.Length(*seconds)
		},
	}
}

const dayLayout = "2 Jan 2006"

// chip is a label as it is drawn.
type chip struct{ Name, Color string }

// standInColors are for labels whose own is unknown.
var standInColors = []string{"4c8dff", "e8833a", "2fb380", "c65bd6", "d9b310", "e5534b", "27b1c4", "8b93a7"}

func newChip(name, color string) chip {
	if color = timeline.Color(color); color == "" {
		color = standInColors[crc32.ChecksumIEEE([]byte(name))%uint32(len(standInColors))]
	}
	return chip{name, "#" + color}
}

func who(login *string) string {
	if login == nil || *login == "" {
		return "someone unknown"
	}
	return console.Text(*login)
}

// stamp writes a time as the boxes read it.
func stamp(t time.Time, zone *time.Location) string {
	return t.In(zone).Format(dayLayout + ", 15:04:05")
}

func (v visit) date(t time.Time) string { return t.In(v.now.Location()).Format(time.DateOnly) }

// ago is a time's age, or its date once the age would say little.
func ago(t time.Time) string {
	age := time.Since(t)
	if age < time.Minute {
		return "just now"
	}
	if age > 30*day {
		return t.Format(dayLayout)
	}
	largest, _, _ := strings.Cut(when.Length(age.Seconds()), " ")
	return largest + " ago"
}

// sentence gives an error's text a capital and a full stop.
func sentence(text string) string {
	if word, _, _ := strings.Cut(text, " "); !strings.Contains(word, "/") { // a repository keeps its case
		text = capital(text)
	}
	if !strings.HasSuffix(text, "?") {
		text = strings.TrimSuffix(text, ".") + "."
	}
	return text
}

// messagePart is what a message quotes, a command, a time, or any other character.
var messagePart = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\x60([^\x60]+)\x60|(\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d))|.`)

// prose sets a message that was written for a terminal. What it quotes stays as it was typed.
func prose(text string, zone *time.Location) template.HTML {
	var html strings.Builder
	for _, m := range messagePart.FindAllStringSubmatch(console.Text(text), -1) {
		if t, err := time.Parse(time.RFC3339, m[2]); err == nil {
			html.WriteString(stamp(t, zone))
		} else if m[1] != "" {
			html.WriteString("<code>" + template.HTMLEscapeString(m[1]) + "</code>")
		} else {
			html.WriteString(template.HTMLEscapeString(m[0]))
		}
	}
	return template.HTML(html.String())
}

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}
